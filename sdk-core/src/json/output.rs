//! JSON text.

use std::{borrow::Cow, io};

use serde::{Serialize, Serializer};
use serde_json::{Value, ser::Formatter};

use super::number_text;

/// The text that `JSON.stringify` gives, in which keys that are array indexes come first.
/// Integers of up to 64 bits keep every digit.
pub fn stringify(value: &Value) -> String {
    text_of(Written { value, indexes_first: true })
}

/// Like [`stringify()`], but every key stays in its source order.
pub fn compact(value: &Value) -> String {
    text_of(Written { value, indexes_first: false })
}

/// The text by which rules compare a value: a string as it is, anything else as compact JSON.
pub fn value_to_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(compact(other)),
    }
}

fn text_of(written: Written<'_>) -> String {
    let mut writer = serde_json::Serializer::with_formatter(Vec::new(), Numbers);
    written.serialize(&mut writer).expect("a value can be written to memory");
    String::from_utf8(writer.into_inner()).expect("JSON is UTF-8")
}

struct Numbers;

impl Formatter for Numbers {
    fn write_f64<W: ?Sized + io::Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        out.write_all(number_text(number).as_bytes())
    }
}

struct Written<'a> {
    value: &'a Value,
    indexes_first: bool,
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Self { value, ..*self };
        match self.value {
            Value::Array(items) => out.collect_seq(items.iter().map(inner)),
            Value::Object(fields) if self.indexes_first => {
                let mut fields: Vec<_> = fields.iter().map(|(key, it)| (key, inner(it))).collect();
                fields.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
                out.collect_map(fields)
            }
            other => other.serialize(out),
        }
    }
}

fn array_index(key: &str) -> Option<u32> {
    let canonical = key == "0" || key.starts_with(|first| matches!(first, '1'..='9'));
    key.parse().ok().filter(|_| canonical)
}
