//! The arguments of a call, and how a row's parameters are read from them.

use std::vec;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned, IgnoredAny},
};
use webhooks_cc::{Body, Error, Result, json::cause_of};

use crate::{AnyHandle, Handle, handle::Class, option_names};

/// The arguments of one call. Both lists follow the order of the row's parameters.
pub struct Input {
    /// The parameters that are handles, starting with `this`.
    pub handles: Vec<AnyHandle>,
    /// A JSON array of all the others. Missing ones are `null`, and missing options `{}`.
    ///
    /// A NUL and raw bytes may follow, in which a body is `{"textAt": [start, end]}` or `bytesAt`.
    pub json: Vec<u8>,
}

impl Input {
    /// Arguments with no handle among them.
    pub fn json(json: impl Into<Vec<u8>>) -> Self {
        Self { handles: Vec::new(), json: json.into() }
    }

    /// Adds the raw bytes that the JSON refers to.
    pub fn with_attached(mut self, bytes: &[u8]) -> Self {
        if !bytes.is_empty() {
            self.json.push(0);
            self.json.extend_from_slice(bytes);
        }
        self
    }
}

/// The arguments that a row has not read yet.
pub(crate) struct Arguments<'a> {
    row: &'static str,
    handles: vec::IntoIter<AnyHandle>,
    /// The rest of the array. It is read in one pass, as an argument may be large.
    values: &'a str,
    attached: Bytes,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(
        row: &'static str,
        handles: Vec<AnyHandle>,
        input: &'a Bytes,
    ) -> Result<Self> {
        let (json, attached) = match memchr::memchr(0, input) {
            Some(end) => (&input[..end], input.slice(end + 1..)),
            None => (&input[..], Bytes::new()),
        };
        let values = str::from_utf8(json).ok().and_then(|it| it.trim_ascii().strip_prefix('['));
        let values = values.and_then(|it| it.strip_suffix(']')).map(str::trim_ascii_start);
        let values =
            values.ok_or_else(|| Error::invalid_input("The arguments are not a JSON array"))?;
        Ok(Self { row, handles: handles.into_iter(), values, attached })
    }

    /// The next value, and the values after it.
    fn peek<T: DeserializeOwned>(&self, name: &str) -> Result<(T, &'a str)> {
        let null = self.values.strip_prefix("null").or(self.values.is_empty().then_some(""));
        let (value, rest) = match null {
            Some(rest) => (parse(if name == OPTIONS { "{}" } else { "null" }, name)?.0, rest),
            None => Body::with_attached(&self.attached, || self.parse_checked(name))?,
        };
        let rest = rest.trim_ascii_start();
        Ok((value, rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start()))
    }

    fn parse_checked<T: DeserializeOwned>(&self, name: &str) -> Result<(T, &'a str)> {
        match option_names::check(self.row, name, self.values)? {
            Some((json, rest)) => Ok((parse(&json, name)?.0, rest)),
            None => parse(self.values, name),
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
        let (value, rest) = arguments.peek(name)?;
        arguments.values = rest;
        Ok(value)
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
        Ok(Self(arguments.peek(name)?.0, Argument::take(arguments, name)?))
    }
}

/// The value that `json` starts with, and the text after it.
fn parse<'a, T: DeserializeOwned>(json: &'a str, name: &str) -> Result<(T, &'a str)> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|e| {
        let place = match e.path().to_string() {
            path if path == "." => name.to_owned(),
            path if name == OPTIONS => path,
            path if path.starts_with('[') => format!("{name}{path}"),
            path => format!("{name}.{path}"),
        };
        let cause = cause_of(e.inner());
        let error = Error::invalid_input(format!("Invalid {place}: {cause}"));
        match cause.as_str() {
            "expected text, but got an object" if place == name => error
                .with_hint("Pass one of its members, such as an endpoint's slug or a capture's id"),
            cause if cause.ends_with("but got nothing") => error
                .with_hint("Check that it was passed, and that the call that gives it found one"),
            _ => error,
        }
    })?;
    Ok((value, &json[reader.into_iter::<IgnoredAny>().byte_offset()..]))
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
