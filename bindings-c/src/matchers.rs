//! The built-in matchers. A bad argument shows when the matcher is used, so they can be nested.

use std::mem::MaybeUninit;

use serde_json::{Value, json};
use webhooks_cc::{self as core, Matcher, Result};
use webhooks_cc_bridge::guarded;

use crate::{
    captures::request,
    error::{attempt, whk_error},
    generated::models::whk_request,
    pointers::{Array, Text, invalid, required},
};

/// A test on a capture, which can say why it failed.
pub struct whk_matcher(Result<Matcher>);

type Matchers<'a> = Array<Option<&'a whk_matcher>>;

fn matcher(build: impl FnOnce() -> Result<Matcher>) -> Box<whk_matcher> {
    Box::new(whk_matcher(guarded(build)))
}

pub(crate) fn matcher_json(matcher: Option<&whk_matcher>) -> Result<Value> {
    Ok(json!(matcher.map(|matcher| matcher.0.clone()).transpose()?))
}

fn copies(matchers: &Matchers, count: usize) -> Result<Vec<Matcher>> {
    let all = matchers.first(count, "matchers")?;
    all.iter().map(|one| required("matcher", *one)?.0.clone()).collect()
}

/// The method, in any case.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_method(method: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_method(method.required("method")?)))
}

/// A header with this name in any case and, unless `value` is NULL, exactly this value.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_header(name: Text, value: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_header(name.required("name")?, value.optional("value")?)))
}

/// A query parameter with exactly this key and, unless `value` is NULL, this value.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_query_param(key: Text, value: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_query_param(key.required("key")?, value.optional("value")?)))
}

/// The whole path, against a glob.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_path(pattern: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_path(pattern.required("pattern")?)))
}

/// A string, number, boolean or null at a dotted path in the JSON body. Types are strict.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_body_path(path: Text, value_json: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_body_path(path.required("path")?, value_json.json("value_json")?)))
}

/// Like `whk_match_body_path` for one top-level key, which may hold dots.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_json_field(field: Text, value_json: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_json_field(field.required("field")?, value_json.json("value_json")?)))
}

/// A JSON body that holds the subset: its objects may have more keys and its arrays more items.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_body_subset(subset_json: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_body_subset(subset_json.json("subset_json")?)))
}

/// The content type, in any case and with any parameters after it.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_content_type(content_type: Text) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_content_type(content_type.required("content_type")?)))
}

/// A capture whose signature the server found valid.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_verified() -> Box<whk_matcher> {
    matcher(|| Ok(core::match_verified()))
}

/// A capture whose signature the server found invalid. An unchecked one does not match.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_unverified() -> Box<whk_matcher> {
    matcher(|| Ok(core::match_unverified()))
}

/// A mail with the `tag`, `subject`, `from` and `to` in a JSON object; any mail for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_email(criteria_json: Text) -> Box<whk_matcher> {
    matcher(|| {
        let criteria = serde_json::from_value::<Option<_>>(criteria_json.json("criteria_json")?);
        let criteria = criteria.map_err(|error| invalid("criteria_json", &error.to_string()))?;
        Ok(core::match_email(criteria.unwrap_or_default()))
    })
}

/// Every one of `count` matchers, which stay yours.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_all(matchers: Matchers, count: usize) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_all(copies(&matchers, count)?)))
}

/// At least one of `count` matchers, which stay yours.
#[unsafe(no_mangle)]
pub extern "C" fn whk_match_any(matchers: Matchers, count: usize) -> Box<whk_matcher> {
    matcher(|| Ok(core::match_any(copies(&matchers, count)?)))
}

/// Tells whether a capture passes.
#[unsafe(no_mangle)]
pub extern "C" fn whk_matcher_matches(
    matcher: Option<&whk_matcher>,
    capture: Option<&whk_request>,
    out: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<whk_error>> {
    let mut passes = false;
    let error = attempt(|| {
        passes = required("matcher", matcher)?.0.clone()?.matches(&request(capture)?);
        Ok(())
    });
    if let Some(out) = out {
        out.write(passes);
    }
    error
}

/// Frees a matcher.
#[unsafe(no_mangle)]
pub extern "C" fn whk_matcher_free(matcher: Option<Box<whk_matcher>>) {
    drop(matcher);
}
