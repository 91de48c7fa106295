//! JSON Schema, draft 2020-12.

use serde_json::{Map, Value, json};

use super::shape::{Shape, Variant};

pub(super) fn declare(shape: &Shape, name: &str) -> String {
    let mut schema = Map::new();
    schema.insert("$schema".into(), "https://json-schema.org/draft/2020-12/schema".into());
    schema.insert("title".into(), name.into());
    schema.extend(describe(shape));
    format!("{:#}\n", Value::Object(schema))
}

fn describe(shape: &Shape) -> Map<String, Value> {
    let mut schema = Map::new();
    let type_name = |variant| match variant {
        Variant::Object(properties) => {
            let described = properties.iter().map(|it| (it.key, describe(it.shape)));
            let required = properties.iter().filter(|it| !it.optional).map(|it| it.key);
            schema.insert("properties".into(), described.collect());
            schema.insert("required".into(), required.collect());
            "object"
        }
        Variant::Array(items) => {
            schema.insert("items".into(), describe(items).into());
            "array"
        }
        Variant::String => "string",
        Variant::Integer => "integer",
        Variant::Number => "number",
        Variant::Boolean => "boolean",
        Variant::Null => "null",
    };
    let types: Vec<_> = shape.variants().into_iter().map(type_name).collect();
    match types.as_slice() {
        [] => None,
        [only] => schema.shift_insert(0, "type".into(), json!(only)),
        several => schema.shift_insert(0, "type".into(), json!(several)),
    };
    schema
}
