//! Matching JSON bodies.

use serde_json::Value;

use super::{
    Mismatch,
    check::{Check, combine},
    mismatch::show_value,
};
use crate::json;

/// The value under `keys` in a body that is an object or an array, or what the body is instead.
pub(super) fn pick(body: &str, keys: &[&str]) -> Result<Option<Value>, &'static str> {
    match json::pick(body, keys) {
        Ok(found) if body.trim_ascii_start().starts_with(['{', '[']) => Ok(found),
        Ok(_) => Err("a body that is neither an object nor an array"),
        Err(_) if body.is_empty() => Err("no body"),
        Err(_) if body.starts_with('\u{feff}') => Err("a body that starts with a byte order mark"),
        Err(_) => Err("a body that is not JSON"),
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

pub(super) fn check_subset(subset: &Value, body: Option<&Value>) -> Check {
    check_within("", subset, body)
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
