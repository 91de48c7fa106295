//! The types of parameters, results and fields, read from JSON Schemas.

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::Value;

/// A type, with its form in JSON where that is not obvious.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "is", content = "of", rename_all = "snake_case")]
pub enum Type {
    /// No value: `null`.
    Unit,
    Bool,
    Integer,
    Number,
    String,
    /// Text that must stay out of a `repr`, a log or an error.
    Secret,
    /// Base64 text.
    Bytes,
    /// Milliseconds since the epoch.
    Timestamp,
    /// Seconds since the epoch. The core also reads ISO text.
    EpochSeconds,
    /// ISO 8601 text, which hosts show as their own date type.
    IsoTime,
    /// Milliseconds. The core also reads text such as `30s`.
    Duration,
    /// A duration that the protocol counts in seconds.
    Seconds,
    /// Epoch milliseconds, or text: an ISO time, or how long ago, such as `1h`.
    TimeBound,
    /// Any JSON.
    Json,
    /// Exactly this value.
    Literal(Value),
    List(Box<Type>),
    /// An object with any keys.
    Map(Box<Type>),
    /// The type or `null`.
    Optional(Box<Type>),
    /// A field of an update: absent leaves it, `null` clears it, and a value sets it.
    Clearable(Box<Type>),
    /// Any one of these, with no tag.
    Union(Vec<Type>),
    /// A key of `Api::definitions`.
    Named(String),
    /// An object of the class with this name. It travels beside the JSON.
    Handle(String),
    /// A host function, sent as a number. `Unit` means no argument, or that the result is ignored.
    Callback {
        argument: Box<Type>,
        result: Box<Type>,
    },
}

impl Type {
    pub(super) fn read(schema: &Value) -> Result<Self> {
        let kind = Self::read_bare(schema)?;
        Ok(match kind {
            Self::Optional(inner) if schema.get("x-clearable").is_some() => Self::Clearable(inner),
            Self::Json if schema.get("x-clearable").is_some() => Self::Clearable(kind.into()),
            kind => kind,
        })
    }

    fn read_bare(schema: &Value) -> Result<Self> {
        if let Some(reference) = schema["$ref"].as_str() {
            return Ok(Self::Named(reference.trim_start_matches("#/$defs/").to_owned()));
        }
        if let Some((_, class)) = schema["x-handle"].as_str().and_then(|path| path.split_once('.'))
        {
            return Ok(Self::Handle(class.to_owned()));
        }
        if let Some(value) = schema.get("const") {
            return Ok(Self::Literal(value.clone()));
        }
        if let Some(values) = schema["enum"].as_array() {
            let literal = |value: &Value| match value {
                Value::Null => Ok(Self::Unit),
                value => Ok(Self::Literal(value.clone())),
            };
            return Self::union(values.iter().map(literal));
        }
        if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return Self::union(choices.iter().map(Self::read));
        }
        match &schema["type"] {
            Value::Array(names) => Self::union(names.iter().map(|name| Self::typed(name, schema))),
            Value::Null if schema != false && schema.get("allOf").is_none() => Ok(Self::Json),
            name => Self::typed(name, schema),
        }
    }

    fn typed(name: &Value, schema: &Value) -> Result<Self> {
        let nested = |schema: &Value| Self::read(schema).map(Box::new);
        let name = name.as_str().with_context(|| format!("unknown shape {schema}"))?;
        Ok(match (name, schema["format"].as_str()) {
            ("null", _) => Self::Unit,
            ("boolean", _) => Self::Bool,
            ("integer", _) if schema.get("x-callback").is_some() => Self::Callback {
                argument: nested(&schema["x-callback"][0])?,
                result: nested(&schema["x-callback"][1])?,
            },
            ("integer", Some("epoch-ms")) => Self::Timestamp,
            ("integer", Some("epoch-s")) => Self::EpochSeconds,
            ("integer", _) => Self::Integer,
            ("number", Some("duration-ms")) => Self::Duration,
            ("number", Some("duration-s")) => Self::Seconds,
            ("number", Some("time-bound")) => Self::TimeBound,
            ("number", None | Some("float" | "double")) => Self::Number,
            ("string", None | Some("ip")) => Self::String,
            ("string", Some("secret")) => Self::Secret,
            ("string", Some("base64")) => Self::Bytes,
            ("string", Some("date-time")) => Self::IsoTime,
            ("array", _) if schema.get("prefixItems").is_none() => {
                Self::List(nested(&schema["items"])?)
            }
            ("object", _) if schema.get("properties").is_none() => {
                Self::Map(nested(&schema["additionalProperties"])?)
            }
            _ => bail!("unknown shape {schema}; give it a named struct, or teach model/types.rs"),
        })
    }

    fn union(choices: impl Iterator<Item = Result<Self>>) -> Result<Self> {
        let mut choices = choices.collect::<Result<Vec<_>>>()?;
        let is_optional = choices.contains(&Self::Unit);
        choices.retain(|choice| *choice != Self::Unit);
        let inner = if choices.len() == 1 { choices.remove(0) } else { Self::Union(choices) };
        Ok(if is_optional { Self::Optional(Box::new(inner)) } else { inner })
    }

    /// The type of the value when there is one.
    pub fn present(&self) -> &Self {
        match self {
            Self::Optional(inner) | Self::Clearable(inner) => inner,
            _ => self,
        }
    }
}
