//! Refusing a misspelt option, which serde would pass over.
//!
//! `deny_unknown_fields` cannot do it: it does not work with `flatten`, and the same types read the
//! server's answers. `cargo xtask gen` writes the names to `option_names.json`.

use std::{borrow::Cow, collections::HashMap, sync::LazyLock};

use heck::ToLowerCamelCase;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use webhooks_cc::{Error, Result};

/// A struct's names, each with the struct of settings that it holds, if any.
type Fields = IndexMap<&'static str, Option<&'static str>>;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Names {
    /// By row and parameter, its struct.
    rows: HashMap<&'static str, HashMap<&'static str, &'static str>>,
    /// By row, the parameters that Node takes among the options.
    beside: HashMap<&'static str, Vec<&'static str>>,
    types: HashMap<&'static str, Fields>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    serde_json::from_str(include_str!("option_names.json")).expect("the file is generated")
});

/// Options that a host deals with itself.
const HOSTS_OWN: [&str; 4] = ["signal", "solve", "fetch", "httpClient"];
/// Options that a binding fills in, and users do not write.
const UNLISTED: [&str; 2] = ["predicate", "calledAt"];
/// The official TypeScript names of two options.
const ALIASES: [(&str, &str); 2] =
    [("backoffMs", "backoff"), ("reconnectBackoffMs", "reconnectBackoff")];
/// Updates that may be a changed copy of the record, with its `id` and all its other members.
const UPDATES: [&str; 2] = ["UpdateEndpointOptions", "DestinationInput"];
/// Settings of the protocol's steps, which may be one object shared with a client.
const STEPS: [&str; 2] = ["AgentOptions", "WaitForClaimOptions"];

/// A value whose names are all known, with any in snake_case respelled, and the text after it.
/// It is `None` for what holds no settings, or has a wrong type that serde will name.
type Checked<'a> = Option<(String, &'a str)>;

/// Checks the argument that `json` starts with.
pub(crate) fn check<'a>(row: &str, parameter: &str, json: &'a str) -> Result<Checked<'a>> {
    let Some(kind) = NAMES.rows.get(row).and_then(|parameters| parameters.get(parameter)) else {
        return Ok(None);
    };
    check_value(json, kind, parameter, NAMES.beside.get(row).map_or(&[][..], Vec::as_slice))
}

fn leading<'a, T: Deserialize<'a>>(json: &'a str) -> Option<(T, &'a str)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<T>();
    let value = values.next()?.ok()?;
    Some((value, &json[values.byte_offset()..]))
}

fn check_inner<'a>(value: &'a RawValue, kind: &str, place: &str) -> Result<Cow<'a, str>> {
    let checked = check_value(value.get(), kind, place, &[])?;
    Ok(checked.map_or(Cow::Borrowed(value.get()), |(json, _)| Cow::Owned(json)))
}

fn check_value<'a>(json: &'a str, kind: &str, place: &str, beside: &[&str]) -> Result<Checked<'a>> {
    let Some(fields) = NAMES.types.get(kind) else { return Ok(None) };
    if json.starts_with('[') {
        let Some((items, rest)) = leading::<Vec<&RawValue>>(json) else { return Ok(None) };
        let items = items.iter().enumerate().map(|(index, item)| match item.get() {
            text if !text.starts_with('{') => Ok(Cow::Borrowed(text)),
            _ => check_inner(item, kind, &format!("{place}[{index}]")),
        });
        return Ok(Some((format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(",")), rest)));
    }
    if json.starts_with('"') {
        let message = format!("Invalid {place}: expected an object, but got text");
        return Err(Error::invalid_input(message).with_hint(valid_names(fields, beside)));
    }
    let Some((members, rest)) = leading::<IndexMap<String, &RawValue>>(json) else {
        return Ok(None);
    };
    let is_record = UPDATES.contains(&kind) && members.contains_key("id");
    let mut checked = Vec::with_capacity(members.len());
    for (name, value) in &members {
        let Some((known, inner)) = find(fields, name) else {
            let is_shared =
                STEPS.contains(&kind) && NAMES.types["ClientOptions"].contains_key(&**name);
            if is_record || is_shared || HOSTS_OWN.contains(&&**name) || beside.contains(&&**name) {
                continue;
            }
            let within = if place == "options" { String::new() } else { format!(" in {place}") };
            let name = Value::from(format!("{name:.60}"));
            return Err(Error::invalid_input(format!("Unknown option {name}{within}"))
                .with_code("unknown_option")
                .with_hint(valid_names(fields, beside)));
        };
        let value = match inner {
            Some(inner) if place == "options" => check_inner(value, inner, name)?,
            Some(inner) => check_inner(value, inner, &format!("{place}.{name}"))?,
            None => Cow::Borrowed(value.get()),
        };
        checked.push(format!("\"{known}\":{value}"));
    }
    Ok(Some((format!("{{{}}}", checked.join(",")), rest)))
}

fn find(fields: &Fields, name: &str) -> Option<(&'static str, Option<&'static str>)> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
    let respelled = || name.contains('_').then(|| name.to_lower_camel_case());
    let found = fields.get_key_value(name).or_else(|| fields.get_key_value(&*respelled()?));
    found.map(|(name, inner)| (*name, *inner))
}

fn valid_names(fields: &Fields, beside: &[&str]) -> String {
    let mut names = beside.to_vec();
    names.extend(fields.keys().copied().filter(|name| !UNLISTED.contains(name)));
    format!("The options are {}", names.join(", "))
}
