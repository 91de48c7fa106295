//! Why a capture did not match, in words that are safe to log.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::{Kind, Matcher};
use crate::{json, placeholders::shorten};

/// What stands in a message for the value of a credential.
const HIDDEN: &str = "<hidden>";

const SHOWN_CHARS: usize = 80;

/// The condition that a capture failed, and what it had instead.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mismatch {
    /// The condition that failed.
    pub expected: String,
    /// What the capture had instead.
    pub found: String,
    /// How near the capture came, from 0 up to but not including 1.
    pub closeness: f32,
}

impl Mismatch {
    pub(super) fn new(expected: impl fmt::Display, found: impl Into<String>) -> Self {
        Self { expected: expected.to_string(), found: found.into(), closeness: 0.0 }
    }

    /// A miss in which the part exists but has another value.
    pub(super) fn near(self, wanted: &str, found: &str) -> Self {
        let (wanted, found) = (wanted.bytes(), found.bytes());
        let longest = wanted.len().max(found.len()).max(1);
        let shared = wanted.zip(found).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        Self { closeness: 0.25 + 0.5 * shared as f32 / longest as f32, ..self }
    }

    /// How near the capture came, from 0 up to but not including 1, for ranking misses.
    pub fn closeness(&self) -> f32 {
        self.closeness
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}, found {}", self.expected, self.found)
    }
}

/// Whether a header, query parameter or JSON path with this name may hold a secret.
fn is_credential(name: &str) -> bool {
    const PARTS: [&str; 11] = [
        "authoriz",
        "authentic",
        "cookie",
        "token",
        "secret",
        "passw",
        "signature",
        "credential",
        "hmac",
        "apikey",
        "jwt",
    ];
    let name = name.to_ascii_lowercase();
    // Bitbucket names its event in `x-event-key`.
    let words = name.trim_end_matches("x-event-key").split(['-', '_', '.']);
    PARTS.iter().any(|part| name.contains(part))
        || words.into_iter().any(|word| matches!(word, "key" | "auth" | "sig" | "verification"))
}

pub(super) fn quote(text: &str) -> String {
    Value::from(shorten(text, SHOWN_CHARS)).to_string()
}

/// The text under `name`, quoted unless it is a credential.
pub(crate) fn show_text(name: &str, text: &str) -> String {
    if is_credential(name) { HIDDEN.to_owned() } else { quote(text) }
}

/// The JSON value under `name`. Containers are only named, as they may hold anything.
pub(crate) fn show_value(name: &str, value: &Value) -> String {
    match value {
        Value::Object(_) => "an object".to_owned(),
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::String(text) => show_text(name, text),
        Value::Number(_) if is_credential(name) => HIDDEN.to_owned(),
        scalar => json::compact(scalar),
    }
}

/// Describes the condition, without the value of any credential.
impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |name: &str, value: &Option<String>| match value {
            Some(value) => format!("{} = {}", quote(name), show_text(name, value)),
            None => quote(name),
        };
        let list = |matchers: &[Matcher], word| {
            matchers.iter().map(Matcher::to_string).collect::<Vec<_>>().join(word)
        };
        match &*self.0 {
            Kind::Method { method } => write!(f, "method {}", quote(method)),
            Kind::Header { name, value } => write!(f, "header {}", named(name, value)),
            Kind::QueryParam { key, value } => write!(f, "query parameter {}", named(key, value)),
            Kind::Path { pattern } => write!(f, "a path like {}", quote(&pattern.source)),
            Kind::BodyPath { path, value } | Kind::JsonField { field: path, value } => {
                write!(f, "body {path} = {}", show_value(path, value))
            }
            Kind::BodySubset { .. } => write!(f, "a JSON body that holds the subset"),
            Kind::ContentType { content_type } => write!(f, "content type {}", quote(content_type)),
            Kind::Verified => write!(f, "a valid signature"),
            Kind::Unverified => write!(f, "an invalid signature"),
            Kind::Email(criteria) => criteria.fmt(f),
            Kind::All { matchers } => write!(f, "({})", list(matchers, " and ")),
            Kind::Any { matchers } => write!(f, "({})", list(matchers, " or ")),
            Kind::Function(_) => write!(f, "the function to return true"),
        }
    }
}
