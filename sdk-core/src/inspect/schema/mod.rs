//! Types for payloads, inferred from samples.

mod json_schema;
mod pydantic;
mod shape;
mod typescript;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::shape::Shape;
use super::{body::json_text, payload_sample};
use crate::{Error, Request, Result};

/// The depth below which a schema accepts anything.
pub const MAX_SCHEMA_DEPTH: usize = 32;

const DEFAULT_NAME: &str = "WebhookPayload";

/// Names that the generated code, or its language, already uses.
const TAKEN_NAMES: [&str; 9] =
    ["Any", "Array", "BaseModel", "False", "Field", "None", "Record", "RootModel", "True"];

/// The language of a schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum PayloadSchemaFormat {
    /// A TypeScript interface or type.
    #[default]
    Typescript,
    /// A zod schema and its inferred type.
    Zod,
    /// Models for pydantic 2.
    Pydantic,
    /// JSON Schema, draft 2020-12.
    JsonSchema,
}

/// Every format.
pub const PAYLOAD_SCHEMA_FORMATS: [PayloadSchemaFormat; 4] = [
    PayloadSchemaFormat::Typescript,
    PayloadSchemaFormat::Zod,
    PayloadSchemaFormat::Pydantic,
    PayloadSchemaFormat::JsonSchema,
];

/// Settings of a schema.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PayloadSchemaOptions {
    /// The language. Default: `typescript`.
    pub format: Option<PayloadSchemaFormat>,
    /// The name of the root type, which is put in PascalCase. Default: `WebhookPayload`.
    pub name: Option<String>,
}

/// A schema inferred from captures.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestSchema {
    /// The source text.
    pub code: String,
    /// Its language.
    pub format: PayloadSchemaFormat,
    /// The name of its root type.
    pub name: String,
    /// How many captures it describes.
    pub samples: usize,
    /// How many had no JSON or form body.
    pub skipped: usize,
}

impl PayloadSchemaOptions {
    fn root_name(&self) -> String {
        match pascal_case(self.name.as_deref().unwrap_or_default()) {
            name if name.is_empty() => DEFAULT_NAME.to_owned(),
            name if name.starts_with(char::is_numeric) || TAKEN_NAMES.contains(&&*name) => {
                format!("Webhook{name}")
            }
            name => name,
        }
    }
}

/// Source text that accepts every sample. Keys that some samples lack are optional.
pub fn generate_payload_schema(
    samples: &[Value],
    options: &PayloadSchemaOptions,
) -> Result<String> {
    let mut shape = Shape::default();
    samples.iter().for_each(|sample| shape.add(sample));
    declare(&shape, samples.len(), options)
}

fn declare(shape: &Shape, samples: usize, options: &PayloadSchemaOptions) -> Result<String> {
    if samples == 0 {
        return Err(Error::invalid_input("There is no JSON or form body to infer a schema from")
            .with_code("no_samples")
            .with_hint("Capture at least one such request first"));
    }
    let name = options.root_name();
    Ok(match options.format.unwrap_or_default() {
        PayloadSchemaFormat::Typescript => typescript::declare(shape, &name),
        PayloadSchemaFormat::Zod => typescript::declare_zod(shape, &name),
        PayloadSchemaFormat::Pydantic => pydantic::declare(shape, &name),
        PayloadSchemaFormat::JsonSchema => json_schema::declare(shape, &name),
    })
}

/// A schema for the JSON and form bodies among `requests`.
pub fn generate_request_schema(
    requests: &[Request],
    options: &PayloadSchemaOptions,
) -> Result<RequestSchema> {
    let (mut shape, mut samples) = (Shape::default(), 0);
    for request in requests.iter().filter(|request| !request.is_email()) {
        if let Some(text) = json_text(request) {
            shape.add(&mut serde_json::Deserializer::from_str(text));
        } else if let Some(form) = payload_sample(request) {
            shape.add(&form);
        } else {
            continue;
        }
        samples += 1;
    }
    Ok(RequestSchema {
        code: declare(&shape, samples, options)?,
        format: options.format.unwrap_or_default(),
        name: options.root_name(),
        samples,
        skipped: requests.len() - samples,
    })
}

fn pascal_case(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// A string literal for TypeScript and Python alike.
fn literal(text: &str) -> String {
    Value::from(text).to_string().replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
}
