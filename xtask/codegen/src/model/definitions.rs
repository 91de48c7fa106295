//! The named types: structs, enums and the rest.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use webhooks_cc_bridge::signature::Table;

use super::{Type, plain_doc};

/// A named type.
#[derive(Debug, Serialize)]
pub struct Definition {
    pub name: String,
    pub doc: String,
    pub shape: Shape,
    /// Whether a parameter reaches it. So does the argument of a callback, which hosts receive.
    pub is_input: bool,
    /// Whether a result reaches it.
    pub is_output: bool,
}

/// What a named type is made of.
#[derive(Debug, Serialize)]
#[serde(tag = "is", content = "of", rename_all = "snake_case")]
pub enum Shape {
    Struct(Vec<Field>),
    /// One of several strings.
    Enum(Vec<Variant>),
    /// Another name for a type, such as a union of plain types.
    Alias(Type),
    /// An enum with data, or a type whose schema says `"x-native": true`. Each language writes it
    /// by hand, and its generator fails on a name that it does not know.
    Native,
}

/// A member of a struct.
#[derive(Debug, Serialize)]
pub struct Field {
    /// Its key in JSON.
    pub name: String,
    pub doc: String,
    #[serde(rename = "type")]
    pub kind: Type,
    /// Whether a host must send it.
    pub is_required: bool,
    /// Whether the core always writes it. A server's own JSON may still lack it.
    pub is_always_written: bool,
    /// What its absence means, where Rust says.
    pub default: Option<Value>,
}

/// A value of an enum.
#[derive(Debug, Serialize)]
pub struct Variant {
    pub value: String,
    pub doc: String,
}

pub(super) fn read_definitions(table: &Table) -> Result<IndexMap<String, Definition>> {
    let (inputs, outputs) = (table.inputs.definitions(), table.outputs.definitions());
    let mut definitions = IndexMap::new();
    for name in outputs.keys().chain(inputs.keys()) {
        // Schemars numbers the second of two types with one name.
        let is_clash = |name: &str| outputs.contains_key(name) || inputs.contains_key(name);
        ensure!(!name.strip_suffix('2').is_some_and(is_clash), "two types make {name}; rename one");
        let definition = Definition::read(name, inputs.get(name), outputs.get(name));
        definitions
            .insert(name.clone(), definition.with_context(|| format!("in the type {name}"))?);
    }
    Ok(definitions)
}

impl Definition {
    fn read(name: &str, input: Option<&Value>, output: Option<&Value>) -> Result<Self> {
        let schema = output.or(input).context("no schema")?;
        ensure!(input.is_none_or(|input| doc(input) == doc(schema)), "two types have this name");
        let choices = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
        let has_data =
            choices.is_some_and(|all| all.iter().any(|one| one["properties"].is_object()));
        let shape = if has_data || schema.get("x-native").is_some() {
            Shape::Native
        } else if schema["type"] == "object" && !schema["additionalProperties"].is_object() {
            Shape::Struct(fields(input.unwrap_or(schema), schema)?)
        } else if let Some(variants) = variants(schema) {
            Shape::Enum(variants)
        } else {
            Shape::Alias(Type::read(schema)?)
        };
        let (is_input, is_output) = (input.is_some(), output.is_some());
        Ok(Self { name: name.to_owned(), doc: doc(schema), shape, is_input, is_output })
    }
}

fn fields(input: &Value, output: &Value) -> Result<Vec<Field>> {
    let requires = |schema: &Value, name: &str| {
        schema["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name))
    };
    let members = [output, input].into_iter().filter_map(|schema| schema["properties"].as_object());
    let members: IndexMap<&String, &Value> = members.flatten().collect();
    let field = |(name, schema): (&String, &Value)| {
        let kind = Type::read(schema).with_context(|| format!("in the field {name}"))?;
        Ok(Field {
            name: name.clone(),
            doc: doc(schema),
            is_required: requires(input, name) && kind == *kind.present(),
            is_always_written: requires(output, name),
            default: schema.get("default").filter(|value| !value.is_null()).cloned(),
            kind,
        })
    };
    members.into_iter().map(field).collect()
}

/// The values of an enum of strings. Schemars groups those that have no doc comment.
fn variants(schema: &Value) -> Option<Vec<Variant>> {
    let variant = |value: &Value, doc| Some(Variant { value: value.as_str()?.to_owned(), doc });
    if let Some(choices) = schema["oneOf"].as_array() {
        let groups = choices.iter().map(variants).collect::<Option<Vec<_>>>()?;
        Some(groups.into_iter().flatten().collect())
    } else if let Some(values) = schema["enum"].as_array() {
        values.iter().map(|value| variant(value, String::new())).collect()
    } else {
        Some(vec![variant(&schema["const"], doc(schema))?])
    }
}

fn doc(schema: &Value) -> String {
    plain_doc(schema["description"].as_str().unwrap_or_default())
}
