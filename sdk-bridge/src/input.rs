//! The arguments of a call, and how a row's parameters are read from them.

use std::vec;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, de::DeserializeOwned};
use serde_json::value::RawValue;
use webhooks_cc::{Error, Result, json::cause_of};

use crate::{AnyHandle, Handle, handle::Class};

/// The arguments of one call. Both lists follow the order of the row's parameters.
pub struct Input {
    /// The parameters that are handles, starting with `this`.
    pub handles: Vec<AnyHandle>,
    /// A JSON array of all the others. Missing ones are `null`, and missing options `{}`.
    pub json: Vec<u8>,
}

impl Input {
    /// Arguments with no handle among them.
    pub fn json(json: impl Into<Vec<u8>>) -> Self {
        Self { handles: Vec::new(), json: json.into() }
    }
}

/// The arguments that a row has not read yet.
pub(crate) struct Arguments<'a> {
    handles: vec::IntoIter<AnyHandle>,
    values: vec::IntoIter<&'a RawValue>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(handles: Vec<AnyHandle>, json: &'a [u8]) -> Result<Self> {
        let values: Vec<&RawValue> = serde_json::from_slice(json).map_err(|error| {
            Error::invalid_input(format!("The arguments are not valid JSON: {}", cause_of(&error)))
        })?;
        Ok(Self { handles: handles.into_iter(), values: values.into_iter() })
    }

    fn next_value(&mut self, name: &str) -> &'a str {
        match self.values.next().map_or("null", RawValue::get) {
            "null" if name == OPTIONS => "{}",
            json => json,
        }
    }
}

/// The name of the parameter whose fields a host spells as keywords or as an options object.
const OPTIONS: &str = "options";

/// A type that a row may have as a parameter.
pub(crate) trait Argument: Sized {
    fn take(arguments: &mut Arguments<'_>, name: &str) -> Result<Self>;
}

impl<T: DeserializeOwned> Argument for T {
    fn take(arguments: &mut Arguments<'_>, name: &str) -> Result<Self> {
        parse(arguments.next_value(name), name)
    }
}

impl<T: Class> Argument for Handle<T> {
    fn take(arguments: &mut Arguments<'_>, _: &str) -> Result<Self> {
        let missing = || Error::invalid_input(format!("Expected a {}, but got none", T::PATH));
        arguments.handles.next().ok_or_else(missing)?.typed()
    }
}

/// In a row: the core's options `T`, and more fields `Extra` that only hosts have, such as
/// callbacks. Hosts see one struct with the name of `T`.
pub struct With<T, Extra>(pub T, pub Extra);

impl<T: DeserializeOwned, Extra: DeserializeOwned> Argument for With<T, Extra> {
    fn take(arguments: &mut Arguments<'_>, name: &str) -> Result<Self> {
        let json = arguments.next_value(name);
        Ok(Self(parse(json, name)?, parse(json, name)?))
    }
}

fn parse<T: DeserializeOwned>(json: &str, name: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|e| {
        let place = match e.path().to_string() {
            path if path == "." => name.to_owned(),
            path if name == OPTIONS => path,
            path if path.starts_with('[') => format!("{name}{path}"),
            path => format!("{name}.{path}"),
        };
        Error::invalid_input(format!("Invalid {place}: {}", cause_of(e.inner())))
    })
}

/// Bytes, as a parameter, a result or a field. In JSON they are base64.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Binary(pub Vec<u8>);

impl Serialize for Binary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Binary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Self).map_err(de::Error::custom)
    }
}
