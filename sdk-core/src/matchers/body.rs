//! Matching JSON bodies.

use serde_json::Value;

use super::{
    Mismatch,
    check::{Check, combine},
    mismatch::show_value,
};
use crate::json;

/// The object or array in a body, or what the body is instead.
pub(super) fn parse(body: &str) -> Result<Value, &'static str> {
    match json::parse(body) {
        Some(value @ (Value::Object(_) | Value::Array(_))) => Ok(value),
        Some(_) => Err("a body that is neither an object nor an array"),
        None if body.is_empty() => Err("no body"),
        None if body.starts_with('\u{feff}') => Err("a body that starts with a byte order mark"),
        None => Err("a body that is not JSON"),
    }
}

/// Strict equality of strings, booleans, null and numbers, where 1 equals 1.0.
fn scalars_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Object(_) | Value::Array(_), _) => false,
        _ => left == right,
    }
}

pub(super) fn check_scalar(path: &str, wanted: &Value, found: Option<&Value>) -> Check {
    match found {
        Some(found) if scalars_equal(wanted, found) => Ok(()),
        _ if wanted.is_object() || wanted.is_array() => Err(Mismatch {
            found: "that objects and arrays match only as a body subset".to_owned(),
            ..miss(path, wanted, None)
        }),
        _ => Err(miss(path, wanted, found)),
    }
}

pub(super) fn check_subset(subset: &Value, body: &Value) -> Check {
    check_within("", subset, Some(body))
}

fn check_within(path: &str, wanted: &Value, found: Option<&Value>) -> Check {
    let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    match (wanted, found) {
        (Value::Object(wanted), Some(Value::Object(found))) => combine(
            wanted.iter().map(|(key, part)| check_within(&below(key), part, found.get(key))),
        ),
        (Value::Array(wanted), Some(Value::Array(found))) => {
            let item =
                |(at, part): (usize, _)| check_within(&below(&at.to_string()), part, found.get(at));
            combine(wanted.iter().enumerate().map(item))
        }
        (_, Some(found)) if scalars_equal(wanted, found) => Ok(()),
        _ => Err(miss(if path.is_empty() { "$" } else { path }, wanted, found)),
    }
}

fn miss(path: &str, wanted: &Value, found: Option<&Value>) -> Mismatch {
    let shown = show_value(path, wanted);
    let expected = format!("body {path} = {shown}");
    match found.map(|found| show_value(path, found)) {
        Some(found) => {
            Mismatch::new(expected, &found).near(shown.trim_matches('"'), found.trim_matches('"'))
        }
        None => Mismatch { closeness: 0.1, ..Mismatch::new(expected, "nothing there") },
    }
}
