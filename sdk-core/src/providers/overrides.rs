//! Changing single fields of a payload.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::refuse;
use crate::{Result, json};

/// Sets the value at each path. Missing members are created, and an array grows by one item.
pub(super) fn apply(payload: &mut Value, overrides: &IndexMap<String, Value>) -> Result<()> {
    for (path, value) in overrides {
        let keys = json::parse_path(path);
        let target = match keys.len() {
            1..=json::MAX_DEPTH => {
                keys.iter().try_fold(&mut *payload, |parent, key| step(parent, key))
            }
            _ => Err(format!("a path has 1 to {} parts", json::MAX_DEPTH)),
        };
        *target.map_err(|cause| {
            refuse("invalid_override", format!("Cannot override \"{path}\": {cause}"))
                .with_hint("Write paths like data.object.amount or commits[0].message")
        })? = value.clone();
    }
    Ok(())
}

fn step<'a>(parent: &'a mut Value, key: &str) -> Result<&'a mut Value, String> {
    if parent.is_null() {
        *parent = if key == "0" { Value::Array(Vec::new()) } else { Map::new().into() };
    }
    match parent {
        Value::Object(members) => Ok(members.entry(key).or_insert(Value::Null)),
        Value::Array(items) => {
            let length = items.len();
            let index = key.parse().ok().filter(|index| *index <= length);
            let index: usize =
                index.ok_or_else(|| format!("\"{key}\" is not an index from 0 to {length}"))?;
            items.resize(length.max(index + 1), Value::Null);
            Ok(&mut items[index])
        }
        _ => Err(format!("what comes before \"{key}\" is neither an object nor an array")),
    }
}
