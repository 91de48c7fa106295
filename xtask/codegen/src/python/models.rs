//! `models.py`: a class for each struct that users see, and a `Literal` for each enum.

use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::Serialize;

use super::{
    docstring,
    handwritten::Additions,
    types::{Direction, Flavor, Types, identifier, is_dict, literal},
};
use crate::model::{Api, Definition, Field, Shape, Type};

/// Models that hold all the fields of another, and are its subclass.
const EXTENDS: &[(&str, &str)] = &[("SandboxEndpoint", "Endpoint")];

#[derive(Serialize)]
pub struct Models {
    /// Each comes after the models that its fields hold.
    models: Vec<Model>,
    enums: Vec<Enum>,
    handwritten: Vec<String>,
    pub exports: Vec<String>,
}

#[derive(Serialize)]
struct Model {
    name: String,
    doc: String,
    mixin: Option<String>,
    base: &'static str,
    fields: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    doc: String,
    annotation: String,
    descriptor: String,
}

#[derive(Serialize)]
struct Enum {
    name: String,
    doc: String,
    values: Vec<String>,
}

impl Models {
    pub fn new(api: &Api) -> Result<Self> {
        let types = Types { api, flavor: Flavor::Blocking, hides_list: false };
        let additions = Additions::to("models");
        let (mut models, mut enums) = (Vec::new(), Vec::new());
        for definition in visible(api) {
            let name = definition.name.clone();
            match &definition.shape {
                Shape::Struct(fields) => {
                    let is_received = is_received(api, definition);
                    let base = base_of(&definition.name);
                    let inherited = base.map_or(&[][..], |base| fields_of(&api.definitions[base]));
                    let fields = (fields.iter())
                        .filter(|field| inherited.iter().all(|other| other.name != field.name))
                        .map(|field| Member::new(types, field, is_received));
                    models.push(Model {
                        doc: docstring(&definition.doc, 4),
                        mixin: additions.mixin(&name),
                        base: base.unwrap_or("Model"),
                        fields: fields
                            .collect::<Result<_>>()
                            .with_context(|| format!("in {name}"))?,
                        name,
                    });
                }
                Shape::Enum(variants) => {
                    let values = variants.iter().map(|one| format!("{:?}", one.value)).collect();
                    enums.push(Enum { name, doc: docstring(&definition.doc, 4), values });
                }
                Shape::Alias(_) | Shape::Native => {}
            }
        }
        let mut handwritten = additions.exports();
        let names = models.iter().map(|one| &one.name).chain(enums.iter().map(|one| &one.name));
        let exports = names.chain(&handwritten).cloned().collect();
        handwritten.extend(models.iter().filter_map(|model| model.mixin.clone()));
        Ok(Self { models, enums, handwritten, exports })
    }
}

impl Member {
    fn new(types: Types<'_>, field: &Field, is_received: bool) -> Result<Self> {
        let direction = if is_received { Direction::Result } else { Direction::Argument };
        // The official package has a tuple for the one list that is part of a constant.
        if field.name == "templates" {
            let (annotation, descriptor) =
                ("tuple[str, ...]".into(), r#"member("templates", to_tuple)"#.into());
            return Ok(Self {
                name: field.name.clone(),
                doc: docstring(&field.doc, 4),
                annotation,
                descriptor,
            });
        }
        let mut arguments = vec![format!("{:?}", field.name)];
        let is_optional = field.kind != *field.kind.present() || field.kind == Type::Json;
        let factory = match field.kind.present() {
            Type::Callback { argument, .. } => {
                arguments.push(types.kind(argument)?);
                "function"
            }
            kind => {
                arguments.extend(Some(types.kind(kind)?).filter(|kind| kind != "None"));
                if is_optional { "optional" } else { "member" }
            }
        };
        let default = field.default.as_ref().map(literal).filter(|_| !is_optional);
        let is_empty = |default: &String| ["\"\"", "0", "0.0", "False"].contains(&&**default);
        let default = default.filter(|text| !is_empty(text) && !text.starts_with(['[', '{']));
        arguments.extend(default.map(|default| format!("default={default}")));
        if *field.kind.present() == Type::Secret {
            arguments.push("secret=True".into());
        }
        Ok(Self {
            name: identifier(&field.name),
            doc: docstring(&field.doc, 4),
            annotation: types.annotation(&field.kind, direction)?,
            descriptor: format!("{factory}({})", arguments.join(", ")),
        })
    }
}

fn base_of(name: &str) -> Option<&'static str> {
    EXTENDS.iter().find(|(model, _)| *model == name).map(|(_, base)| *base)
}

fn fields_of(definition: &Definition) -> &[Field] {
    match &definition.shape {
        Shape::Struct(fields) => fields,
        _ => &[],
    }
}

/// Whether users get it from the core: as a result, or as the argument of their own function.
fn is_received(api: &Api, definition: &Definition) -> bool {
    let wanted = Type::Named(definition.name.clone());
    let takes_it = |field: &Field| matches!(field.kind.present(), Type::Callback { argument, .. } if **argument == wanted);
    let holds_it = |other| fields_of(other).iter().any(takes_it);
    definition.is_output || api.definitions.values().any(holds_it)
}

/// The definitions that Python names. Options structs are not among them: they become keywords.
fn visible(api: &Api) -> Vec<&Definition> {
    let mut names = IndexSet::new();
    let mut visit = |kind: &Type| visit(api, kind, &mut Vec::new(), &mut names);
    for definition in api.definitions.values().filter(|definition| definition.is_output) {
        visit(&Type::Named(definition.name.clone()));
    }
    for row in api.operations.iter().filter(|row| row.overrides.is_in("python")) {
        row.parameters.iter().for_each(|parameter| visit(&parameter.kind));
        api.option_fields(row).iter().for_each(|field| visit(&field.kind));
    }
    names.iter().map(|name| &api.definitions[name]).collect()
}

fn visit(api: &Api, kind: &Type, trail: &mut Vec<String>, names: &mut IndexSet<String>) {
    match kind {
        Type::List(inner) | Type::Map(inner) | Type::Optional(inner) | Type::Clearable(inner) => {
            visit(api, inner, trail, names);
        }
        Type::Union(choices) => choices.iter().for_each(|one| visit(api, one, trail, names)),
        Type::Callback { argument, result } => {
            visit(api, argument, trail, names);
            visit(api, result, trail, names);
        }
        Type::Named(name) if !is_dict(name) && !trail.contains(name) => {
            if let Some(base) = base_of(name) {
                visit(api, &Type::Named(base.into()), trail, names);
            }
            trail.push(name.clone());
            match &api.definitions[name].shape {
                Shape::Struct(fields) => {
                    fields.iter().for_each(|field| visit(api, &field.kind, trail, names));
                }
                Shape::Alias(kind) => visit(api, kind, trail, names),
                Shape::Enum(_) | Shape::Native => {}
            }
            names.extend(trail.pop());
        }
        _ => {}
    }
}
