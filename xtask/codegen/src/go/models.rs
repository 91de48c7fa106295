//! Structs and enums.

use anyhow::{Result, bail};
use heck::ToSnakeCase;
use serde::Serialize;
use serde_json::Value;

use super::{comments, names, package::Package, types};
use crate::model::{Api, Definition, Field, Shape, Type};

#[derive(Default, Serialize)]
pub struct Model {
    name: String,
    comment: String,
    /// The type that this is another name for.
    alias: Option<String>,
    constants: Vec<Member>,
    fields: Vec<Member>,
    keeps_source: bool,
    /// Whether it needs JSON methods, because encoding/json would not give the wire's shape.
    converts: bool,
    has_secret: bool,
}

/// A field or a constant.
#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub comment: String,
    /// What follows the name.
    pub rest: String,
}

impl Model {
    /// The name in another package for a type that lives in the root.
    pub fn alias(definition: &Definition) -> Self {
        let name = names::of_type(&definition.name);
        Self {
            comment: comments::noun(&name, &definition.doc),
            alias: Some(format!("webhookscc.{name}")),
            name,
            ..Self::default()
        }
    }

    pub fn read(package: &Package, definition: &Definition) -> Result<Self> {
        let (api, name) = (package.api, names::of_type(&definition.name));
        let comment = comments::noun(&name, &definition.doc);
        let model = Self { name, comment, ..Self::default() };
        Ok(match &definition.shape {
            Shape::Alias(kind) => Self { alias: Some(types::of(api, kind)?), ..model },
            Shape::Enum(variants) => {
                let constants = variants.iter().map(|variant| Member {
                    name: names::variant(&definition.name, &variant.value),
                    comment: comments::plain(&variant.doc),
                    rest: format!("= {:?}", variant.value),
                });
                let constants = constants.filter(|one| !package.has_by_hand(&one.name)).collect();
                Self { alias: Some("string".into()), constants, ..model }
            }
            Shape::Struct(fields) => {
                let members = fields.iter().map(|one| field(api, definition, fields, one));
                let members = members.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
                let keeps_source = types::keeps_source(api, &definition.name);
                let has_time = members.iter().any(|member| member.rest.starts_with("time."));
                let has_function = members.iter().any(|member| {
                    member.rest.starts_with("func") || member.rest.starts_with("Matcher")
                });
                Self {
                    keeps_source,
                    converts: (keeps_source || has_time) && definition.is_output && !has_function,
                    has_secret: fields
                        .iter()
                        .any(|one| holds_secret(api, &one.kind, &mut Vec::new())),
                    fields: members,
                    ..model
                }
            }
            Shape::Native => bail!(
                "write the type {0} by hand in {1}; `type {0} = any` passes it as plain JSON",
                model.name,
                package.path("").display()
            ),
        })
    }
}

fn field(api: &Api, owner: &Definition, all: &[Field], field: &Field) -> Result<Option<Member>> {
    let [name, kind, tag] = names::field(&owner.name, &field.name);
    // A `Matcher` is any function, and sends itself as `match`, `predicate` or both.
    let is_predicate = field.name == "predicate" && all.iter().any(|one| one.name == "match");
    if name == Some("-") || is_predicate {
        return Ok(None);
    }
    let is_update = ["Update", "Configure", "DestinationInput"]
        .iter()
        .any(|start| owner.name.starts_with(start));
    let kind = match (kind, &field.kind) {
        (Some(kind), _) => kind.to_owned(),
        (_, Type::Optional(inner)) if is_update => format!("Field[{}]", types::of(api, inner)?),
        (_, kind) => types::of(api, kind)?,
    };
    let mut settings: Vec<_> = tag.into_iter().chain(setting(field.kind.present())).collect();
    let default = field.default.as_ref().filter(|value| !is_zero(value));
    let fallback = default.and_then(Value::as_str).map(|text| format!("default={text}"));
    settings.extend(fallback.as_deref().filter(|_| owner.is_output));

    // A zero that is left out would be read back as the fallback.
    let is_always_there =
        owner.is_output && field.is_always_written && (default.is_none() || fallback.is_some());
    // No enum has the value "", so there a zero must ask for the default.
    let is_enum = matches!(&field.kind, Type::Named(name) if matches!(api.definitions[name].shape, Shape::Enum(_)));
    let is_kept =
        field.is_required || is_always_there && !is_enum && field.kind == *field.kind.present();
    let omission = if is_kept && kind != "time.Time" { "" } else { ",omitzero" };
    let wire = format!(" wire:\"{}\"", settings.join(","));
    let wire = if settings.is_empty() { "" } else { &wire };
    Ok(Some(Member {
        name: name.map_or_else(|| names::exported(&field.name), str::to_owned),
        comment: comments::plain(&with_go_names(&field.doc, all)),
        rest: format!("{kind} `json:\"{}{omission}\"{wire}`", field.name),
    }))
}

/// `doc` with the fields that it names in snake case spelled as Go does.
fn with_go_names(doc: &str, fields: &[Field]) -> String {
    let compound = fields.iter().map(|one| one.name.to_snake_case()).filter(|it| it.contains('_'));
    compound.fold(doc.to_owned(), |doc, name| {
        doc.replace(&format!("`{name}`"), &names::exported(&name))
    })
}

/// Whether a value has a secret at any depth. `seen` ends the walk through a recursive type.
fn holds_secret<'a>(api: &'a Api, kind: &'a Type, seen: &mut Vec<&'a str>) -> bool {
    match kind.present() {
        Type::Secret => true,
        Type::List(item) | Type::Map(item) => holds_secret(api, item, seen),
        Type::Union(choices) => choices.iter().any(|one| holds_secret(api, one, seen)),
        Type::Named(name) if !seen.contains(&name.as_str()) => {
            seen.push(name);
            match &api.definitions[name].shape {
                Shape::Struct(all) => all.iter().any(|one| holds_secret(api, &one.kind, seen)),
                Shape::Alias(kind) => holds_secret(api, kind, seen),
                Shape::Enum(_) | Shape::Native => false,
            }
        }
        _ => false,
    }
}

fn setting(kind: &Type) -> Option<&'static str> {
    match kind {
        Type::IsoTime => Some("iso"),
        Type::Seconds | Type::EpochSeconds => Some("seconds"),
        Type::Secret => Some("secret"),
        Type::Named(name) if name == "Body" => Some("body"),
        _ => None,
    }
}

fn is_zero(value: &Value) -> bool {
    ["\"\"", "0", "0.0", "false", "[]", "{}"].contains(&value.to_string().as_str())
}
