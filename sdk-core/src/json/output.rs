//! JSON text.

use std::borrow::Cow;

use serde_json::Value;

use super::number_text;

/// The text that `JSON.stringify` gives, in which keys that are array indexes come first.
/// Integers of up to 64 bits keep every digit.
pub fn stringify(value: &Value) -> String {
    let mut text = String::new();
    write(&mut text, value, true);
    text
}

/// Like [`stringify()`], but every key stays in its source order.
pub fn compact(value: &Value) -> String {
    let mut text = String::new();
    write(&mut text, value, false);
    text
}

/// The text by which rules compare a value: a string as it is, anything else as compact JSON.
pub fn value_to_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(compact(other)),
    }
}

fn write(out: &mut String, value: &Value, indexes_first: bool) {
    match value {
        Value::Number(number) if number.is_f64() => out.extend(number.as_f64().map(number_text)),
        Value::Array(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    out.push(',');
                }
                write(out, item, indexes_first);
            }
            out.push(']');
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            if indexes_first {
                fields.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
            }
            out.push('{');
            for (position, (key, item)) in fields.into_iter().enumerate() {
                if position > 0 {
                    out.push(',');
                }
                out.push_str(&Value::from(key.as_str()).to_string());
                out.push(':');
                write(out, item, indexes_first);
            }
            out.push('}');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}

fn array_index(key: &str) -> Option<u32> {
    let canonical = key == "0" || key.starts_with(|first| matches!(first, '1'..='9'));
    key.parse().ok().filter(|_| canonical)
}
