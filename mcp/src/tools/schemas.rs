//! The JSON Schemas of the tools. Every agent reads them, so they are kept plain and short.

use rmcp::model::JsonObject;
use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, transform::RecursiveTransform,
};
use serde_json::{Value, json};
use webhooks_cc::{Error, Result};

/// The schema of a tool's arguments, with no references, since some models cannot follow them.
pub(super) fn input<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.retain(|key, _| matches!(key.as_str(), "type" | "properties" | "required"));
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

fn simplify(schema: &mut Schema) {
    let schema = schema.ensure_object();
    let format = schema.shift_remove("format").unwrap_or_default();
    let forms = match format.as_str() {
        Some("duration-ms") => Some(r#" Milliseconds, or text such as "45s" or "2h"."#),
        Some("time-bound") => Some(r#" Epoch milliseconds, or how long ago, such as "1h"."#),
        _ => None,
    };
    if let Some(forms) = forms {
        schema.insert("type".into(), json!(["number", "string"]));
        if let Some(Value::String(description)) = schema.get_mut("description") {
            description.push_str(forms);
        }
    }
    if schema.get("default") == Some(&Value::Null) {
        schema.shift_remove("default");
    }
    // Null is offered only where it means something. Elsewhere it is taken as absence.
    if schema.shift_remove("x-clearable").is_none() {
        if let Some(Value::Array(choices)) = schema.get_mut("anyOf")
            && choices.pop_if(|last| last["type"] == "null").is_some()
            && let [Value::Object(only)] = &mut choices[..]
        {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            only.into_iter().for_each(|(key, value)| _ = schema.entry(key).or_insert(value));
        }
        if let Some(types @ Value::Array(_)) = schema.get_mut("type")
            && types[1] == "null"
        {
            *types = types[0].take();
        }
    }
    // An enum whose variants have comments comes as one schema for each.
    if let Some(Value::Array(variants)) = schema.get("oneOf")
        && let Some(names) =
            variants.iter().map(|it| it.get("const").cloned()).collect::<Option<Value>>()
    {
        schema.shift_remove("oneOf");
        schema.extend([("type".into(), "string".into()), ("enum".into(), names)]);
    }
}

/// Enforces what deserializing does not: the names of the arguments, and their bounds.
pub(super) fn check(schema: &JsonObject, arguments: &mut JsonObject) -> Result<()> {
    // Some clients cannot call a tool without an argument, and invent one.
    let Some(known) = schema["properties"].as_object().filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    arguments.retain(|name, value| !value.is_null() || known.get(name).is_some_and(offers_null));
    // The official tools use both names, and agents mix them up.
    for (given, meant) in [("slug", "endpointSlug"), ("endpointSlug", "slug")] {
        let is_mixed_up = !known.contains_key(given) && known.contains_key(meant);
        if is_mixed_up
            && !arguments.contains_key(meant)
            && let Some(value) = arguments.shift_remove(given)
        {
            arguments.insert(meant.into(), value);
        }
    }
    for (name, value) in arguments {
        let Some(rules) = known.get(name) else {
            let names: Vec<_> = known.keys().map(String::as_str).collect();
            return Err(Error::invalid_input(format!("There is no argument {name:.100}"))
                .with_hint(format!("This tool takes {}", names.join(", "))));
        };
        let (size, least, most, unit) = match value {
            Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
            Value::String(text) => {
                (text.chars().count() as f64, "minLength", "maxLength", " characters")
            }
            Value::Number(number) => {
                (number.as_f64().unwrap_or_default(), "minimum", "maximum", "")
            }
            _ => continue,
        };
        let refusal = match (rules[least].as_f64(), rules[most].as_f64()) {
            (Some(least), _) if size < least => format!("{name} must be at least {least}{unit}"),
            (_, Some(most)) if size > most => format!("{name} must be at most {most}{unit}"),
            _ => continue,
        };
        return Err(Error::invalid_input(refusal));
    }
    Ok(())
}

fn offers_null(rules: &Value) -> bool {
    rules["type"][1] == "null" || rules["anyOf"][1]["type"] == "null"
}

/// One generator for all results, so that a type that many share is described once.
pub(super) fn output_types() -> SchemaGenerator {
    SchemaSettings::default().for_serialize().into_generator()
}

/// The schema of a result's structured content: its members and their types, one level deep.
/// None is required and others may appear, because a result that was shortened differs.
pub(super) fn output(schema: &Value, types: &SchemaGenerator) -> JsonObject {
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|path| path.rsplit_once('/')) {
        return output(&types.definitions()[name], types);
    }
    let type_only = |(name, member): (&String, &Value)| {
        (name.clone(), member.get("type").map_or(json!({}), |kind| json!({ "type": kind })))
    };
    let properties = match schema["type"].as_str() {
        Some("array") => json!({ "items": { "type": "array" } }),
        Some("string") => json!({ "message": { "type": "string" } }),
        _ => schema["properties"].as_object().into_iter().flatten().map(type_only).collect(),
    };
    JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties)])
}
