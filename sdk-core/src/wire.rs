//! How values look in JSON, where a derive is not enough.

use std::{fmt, marker::PhantomData};

use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

/// Describes a type as one JSON scalar whose `format` tells the generator what it means.
macro_rules! scalar_schema {
    ($type:ident, $json_type:literal, $format:literal) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": $json_type, "format": $format })
            }
        }
    };
}
pub(crate) use scalar_schema;

/// Reads a wrongly typed member as a missing one, so that one odd field does not lose a page.
pub(crate) fn lenient<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}

/// One setting in an update: leave it, clear it or set it.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Field<T> {
    /// Keep the saved value.
    #[default]
    Leave,
    /// Remove the saved value.
    Clear,
    /// Replace the saved value.
    Set(T),
}

impl<T> Field<T> {
    /// Whether the update leaves this setting out.
    pub fn is_leave(&self) -> bool {
        matches!(self, Self::Leave)
    }

    /// The new value, if there is one.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Leave | Self::Clear => None,
        }
    }

    /// Applies the update to a saved value.
    pub fn apply(self, saved: &mut Option<T>) {
        match self {
            Self::Leave => {}
            Self::Clear => *saved = None,
            Self::Set(value) => *saved = Some(value),
        }
    }
}

impl<T> From<T> for Field<T> {
    fn from(value: T) -> Self {
        Self::Set(value)
    }
}

impl<T: Serialize> Serialize for Field<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Clear, Self::Set))
    }
}

#[cfg(feature = "schema")]
impl<T: schemars::JsonSchema> schemars::JsonSchema for Field<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Field_{}", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut schema = generator.subschema_for::<Option<T>>();
        schema.insert("x-clearable".into(), true.into());
        schema
    }
}

/// The server's JSON for a `T`, not parsed yet, so that a binding parses a large page only once.
pub struct Unparsed<T> {
    json: Bytes,
    parses_as: PhantomData<fn() -> T>,
}

impl<T> Unparsed<T> {
    pub(crate) fn new(json: Bytes) -> Self {
        Self { json, parses_as: PhantomData }
    }

    /// The JSON text, as the server sent it.
    pub fn into_bytes(self) -> Bytes {
        self.json
    }
}

impl<T: DeserializeOwned> Unparsed<T> {
    /// Parses the answer.
    pub fn parse(&self) -> Result<T> {
        // Checking the whole text at once is quicker than checking each string in it.
        let text = str::from_utf8(&self.json).map_err(|_| invalid_response("not JSON"))?;
        serde_json::from_str(text).map_err(|error| unexpected_answer(&error))
    }
}

impl<T> fmt::Debug for Unparsed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unparsed({} bytes)", self.json.len())
    }
}

/// Serde quotes the offending value, which may be a token, so only a missing field is repeated.
pub(crate) fn unexpected_answer(error: &serde_json::Error) -> Error {
    let text = error.to_string();
    let cause = match error.classify() {
        _ if text.starts_with("missing field") || text.starts_with("recursion limit") => text,
        serde_json::error::Category::Data => {
            format!("a value of the wrong type at column {}", error.column())
        }
        _ => "not JSON".to_owned(),
    };
    invalid_response(&cause)
}

pub(crate) fn invalid_response(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidResponse, format!("Unexpected answer from the server: {cause}"))
        .with_code("invalid_response")
        .with_hint("Check that the base URL names a webhooks.cc server")
}
