//! `types.ts` and `conversions.ts`: the named types, and their way to and from JSON.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    doc_comment,
    scope::{Scope, Side, value_file},
};
use crate::model::{Api, Definition, Field, Shape, Type};

/// A struct that the official SDK shapes differently.
///
/// Its file in `values/` exports `<Name>Extras`, which the interface extends, and `adjust<Name>`,
/// which runs on the user's side of the generated conversion.
pub struct Adjustment {
    name: &'static str,
    pub side: Side,
    /// Fields that users do not see.
    hidden: &'static [&'static str],
}

const ADJUSTMENTS: &[Adjustment] = &[
    Adjustment { name: "ClientOptions", side: Side::Write, hidden: &[] },
    Adjustment { name: "AgentOptions", side: Side::Write, hidden: &[] },
    Adjustment { name: "ClaimPoll", side: Side::Read, hidden: &[] },
    Adjustment { name: "SubscribeOptions", side: Side::Write, hidden: &["calledAt"] },
];

/// Official names of fields, which the core reads as aliases.
const RENAMED: &[(&str, &str, &str)] = &[
    ("RetryOptions", "backoff", "backoffMs"),
    ("SubscribeOptions", "reconnectBackoff", "reconnectBackoffMs"),
];

/// Records that come as the server wrote them, or that users write out in their tests. What may be
/// null in them may also be absent.
const SPARSE: &[&str] = &["Request", "Endpoint", "SandboxEndpoint"];

/// The field that carries a user's function, which users pass as `match` like any matcher.
const PREDICATE: &str = "predicate";

pub fn adjustment(name: &str) -> Option<&'static Adjustment> {
    ADJUSTMENTS.iter().find(|adjustment| adjustment.name == name)
}

pub fn has_hidden_fields(name: &str) -> bool {
    adjustment(name).is_some_and(|adjustment| !adjustment.hidden.is_empty())
}

/// Whether a struct is the options of async rows alone, and so can hold `signal` itself.
pub fn has_signal(api: &Api, name: &str) -> bool {
    let users = || api.operations.iter().filter(|row| row.options.as_deref() == Some(name));
    !api.definitions[name].is_output && users().count() > 0 && users().all(|row| row.is_async)
}

fn splits_match(fields: &[Field]) -> bool {
    ["match", PREDICATE].iter().all(|name| fields.iter().any(|field| field.name == *name))
}

pub fn types(api: &Api) -> Result<Value> {
    let mut scope = Scope::new(api, "types");
    let mut types = Vec::new();
    for definition in api.definitions.values() {
        let Definition { name, doc, .. } = definition;
        let side = sides(api, definition)[0];
        let mut entry = match &definition.shape {
            Shape::Native => continue,
            Shape::Struct(fields) => interface(&mut scope, definition, fields, side)
                .with_context(|| format!("in the type {name}"))?,
            Shape::Alias(kind) => json!({ "alias": scope.spell(kind, side)? }),
            Shape::Enum(variants) => {
                let values: Vec<_> =
                    variants.iter().map(|it| json!(it.value).to_string()).collect();
                json!({ "alias": values.join(" | ") })
            }
        };
        entry["name"] = json!(name);
        entry["doc"] = json!(doc_comment(doc));
        types.push(entry);
    }
    Ok(json!({ "types": types, "imports": scope.imports() }))
}

fn interface(scope: &mut Scope, owner: &Definition, fields: &[Field], side: Side) -> Result<Value> {
    let name = owner.name.as_str();
    let mut bases = Vec::new();
    if has_signal(scope.api, name) {
        bases.push(scope.type_name("../bridge/call", "CallOptions"));
    }
    if adjustment(name).is_some() {
        bases.push(scope.type_name(&value_file(name)?, &format!("{name}Extras")));
    }
    let hidden = adjustment(name).map_or(&[][..], |adjustment| adjustment.hidden);
    let is_split = splits_match(fields);
    let is_options = owner.is_input && ["Options", "Input"].iter().any(|end| name.ends_with(end));

    let mut members = Vec::new();
    for field in fields {
        if hidden.contains(&field.name.as_str()) || (is_split && field.name == PREDICATE) {
            continue;
        }
        let is_nullable = field.kind != *field.kind.present();
        let is_required = if side == Side::Write || is_options {
            field.is_required
        } else {
            field.is_always_written && !(is_nullable && SPARSE.contains(&name))
        };
        let shows_null = side == Side::Read && field.is_always_written && !is_options;
        let kind = match &field.kind {
            _ if is_split && field.name == "match" => {
                scope.type_name("../values/matcher", "Predicate")
            }
            Type::Optional(inner) if !shows_null => scope.spell(inner, side)?,
            kind => scope.spell(kind, side)?,
        };
        let renamed = RENAMED.iter().find(|(owner, from, _)| *owner == name && *from == field.name);
        members.push(json!({
            "name": renamed.map_or(field.name.as_str(), |(.., to)| to),
            "doc": doc_comment(&field.doc),
            "is_required": is_required,
            "type": kind,
        }));
    }
    Ok(json!({ "bases": bases, "members": members }))
}

pub fn conversions(api: &Api) -> Result<Value> {
    let mut scope = Scope::new(api, "conversions");
    let mut functions = Vec::new();
    for definition in api.definitions.values().filter(|it| !matches!(it.shape, Shape::Native)) {
        let name = &definition.name;
        for &side in sides(api, definition) {
            if let Some(function) = scope.converter(&Type::Named(name.clone()), side)? {
                let body = conversion(&mut scope, definition, side);
                let body = body.with_context(|| format!("in the type {name}"))?;
                functions.push(json!({ "name": function, "body": body }));
            }
        }
    }
    Ok(json!({ "functions": functions, "imports": scope.imports() }))
}

/// The directions in which a type travels; the first is the one that its declaration describes.
fn sides(api: &Api, definition: &Definition) -> &'static [Side] {
    match (definition.is_output, definition.is_input) {
        (true, true) => &[Side::Read, Side::Write],
        // The model counts what a callback receives as an input.
        (false, true) if !is_callback_argument(api, &definition.name) => &[Side::Write],
        _ => &[Side::Read],
    }
}

fn is_callback_argument(api: &Api, name: &str) -> bool {
    let fields = api.definitions.values().flat_map(|definition| match &definition.shape {
        Shape::Struct(fields) => &fields[..],
        _ => &[],
    });
    let parameters = api.operations.iter().flat_map(|row| &row.parameters);
    let mut kinds = fields.map(|field| &field.kind).chain(parameters.map(|it| &it.kind));
    kinds.any(|kind| {
        matches!(kind.present(), Type::Callback { argument, .. }
            if **argument == Type::Named(name.to_owned()))
    })
}

fn conversion(scope: &mut Scope, definition: &Definition, side: Side) -> Result<String> {
    let fields = match &definition.shape {
        Shape::Struct(fields) => fields,
        Shape::Alias(kind) => return scope.converted("value", kind, side),
        Shape::Enum(_) | Shape::Native => unreachable!("these have no generated conversion"),
    };
    let name = &definition.name;
    let adjust = match adjustment(name).filter(|adjustment| adjustment.side == side) {
        Some(_) => Some(scope.value(&value_file(name)?, &format!("adjust{name}"))),
        None => None,
    };
    let mut changes = Vec::new();
    for field in fields {
        if let Some(change) = scope.converter(&field.kind, side)? {
            changes.push(format!("{:?}: {change}", field.name));
        }
    }

    let mut value = "value".to_owned();
    if let Some(adjust) = adjust.as_ref().filter(|_| side == Side::Write) {
        value = format!("{adjust}({value})");
    }
    if splits_match(fields) {
        value = format!("{}({value})", scope.value("../values/matcher", "splitMatch"));
    }
    if !changes.is_empty() {
        let with_fields = scope.value("../bridge/values", "withFields");
        value = format!("{with_fields}({value}, {{ {} }})", changes.join(", "));
    }
    let secrets =
        fields.iter().filter(|it| side == Side::Read && *it.kind.present() == Type::Secret);
    let secrets: Vec<_> = secrets.map(|field| &field.name).collect();
    if !secrets.is_empty() {
        value = format!("{}({value}, {secrets:?})", scope.value("../bridge/values", "hiding"));
    }
    if let Some(adjust) = adjust.filter(|_| side == Side::Read) {
        value = format!("{adjust}({value})");
    }
    Ok(value)
}
