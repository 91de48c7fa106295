//! Checking a capture against what a test expects.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    BodyDiff, DiffRequestsOptions, DiffResult, RequestDifferences, diff::diff_lines, diff_requests,
    parse_json_body,
};
use crate::{
    Error, Request, Result, StringMap,
    matchers::{show_text, show_value},
};

const MAX_REPORTED: usize = 20;

/// The parts of a capture that a test cares about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
// A misspelt key would otherwise pass every capture.
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExpectedRequest {
    /// The method, in any case.
    pub method: Option<String>,
    /// The exact path.
    pub path: Option<String>,
    /// Some of the query parameters.
    pub query: StringMap,
    /// Some of the headers, named in any case.
    pub headers: StringMap,
    /// The exact body.
    pub body: Option<String>,
    /// The JSON body, whose objects may have more keys. Arrays must have the same length.
    #[serde(alias = "body_json")]
    pub body_json: Option<Value>,
}

/// Settings of an assertion.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct AssertRequestOptions {
    /// Headers to leave out, named in any case.
    pub ignore_headers: Vec<String>,
    /// Whether a difference is the error `assertion_failed`. Default: false.
    pub throw_on_failure: bool,
}

/// The outcome of an assertion.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AssertRequestResult {
    /// Whether the capture is as expected.
    pub pass: bool,
    /// What differs, with the capture on the left.
    pub diff: DiffResult,
}

/// Compares a capture with the parts that `expected` names.
pub fn assert_request(
    request: &Request,
    expected: &ExpectedRequest,
    options: &AssertRequestOptions,
) -> Result<AssertRequestResult> {
    if expected.body.is_some() && expected.body_json.is_some() {
        return Err(Error::invalid_input("Expect either body or bodyJson, not both"));
    }
    let mut wanted = request.clone();
    if let Some(method) =
        expected.method.as_ref().filter(|it| !it.eq_ignore_ascii_case(&request.method))
    {
        wanted.method.clone_from(method);
    }
    wanted.path = expected.path.clone().unwrap_or(wanted.path);
    wanted.query_params.extend(expected.query.clone());
    wanted
        .headers
        .retain(|name, _| !expected.headers.keys().any(|it| it.eq_ignore_ascii_case(name)));
    wanted.headers.extend(expected.headers.clone());
    if let Some(subset) = &expected.body_json {
        wanted.body =
            Some(overlay(parse_json_body(request).unwrap_or_default(), subset).to_string());
        wanted.body_raw = None;
    }
    let ignore_headers = options.ignore_headers.clone();
    let mut diff = diff_requests(request, &wanted, &DiffRequestsOptions { ignore_headers });
    if let Some(body) = expected.body.as_ref().filter(|body| *body != request.text()) {
        diff.differences.body = Some(diff_lines(request.text(), body));
        diff.matches = false;
    }
    if options.throw_on_failure && !diff.matches {
        let message = format!("The request is not as expected:\n{}", report(&diff.differences));
        return Err(Error::invalid_input(message).with_code("assertion_failed"));
    }
    Ok(AssertRequestResult { pass: diff.matches, diff })
}

/// `actual` as it would be if it held `subset`.
fn overlay(actual: Value, subset: &Value) -> Value {
    match (actual, subset) {
        (Value::Object(mut fields), Value::Object(wanted)) => {
            for (key, part) in wanted {
                let slot = fields.entry(key).or_insert(Value::Null);
                *slot = overlay(slot.take(), part);
            }
            fields.into()
        }
        (Value::Array(items), Value::Array(wanted)) => {
            let mut items = items.into_iter();
            wanted.iter().map(|part| overlay(items.next().unwrap_or_default(), part)).collect()
        }
        _ => subset.clone(),
    }
}

/// One line for each difference, without the value of any credential.
fn report(differences: &RequestDifferences) -> String {
    let line = |part: &str, wanted: String, found: String| {
        format!("  {part}: expected {wanted}, found {found}")
    };
    let mut lines = Vec::new();
    for (part, change) in [("method", &differences.method), ("path", &differences.path)] {
        let show = |text: &str| show_text(part, text);
        lines.extend(change.as_ref().map(|it| line(part, show(&it.right), show(&it.left))));
    }
    for (part, diff) in [("query", &differences.query), ("header", &differences.headers)] {
        let Some(diff) = diff else { continue };
        lines.extend(diff.added.iter().map(|name| format!("  {part} {name}: missing")));
        lines.extend(diff.changed.iter().map(|(name, it)| {
            line(&format!("{part} {name}"), show_text(name, &it.right), show_text(name, &it.left))
        }));
    }
    match &differences.body {
        Some(BodyDiff { changed: Some(changed), .. }) => {
            lines.extend(changed.iter().map(|(path, change)| {
                let [wanted, found] = [&change.right, &change.left].map(|side| {
                    side.as_ref().map_or("nothing".to_owned(), |value| show_value(path, value))
                });
                line(&format!("body {path}"), wanted, found)
            }));
        }
        Some(BodyDiff { diff, .. }) => {
            lines.extend(diff.lines().map(|text| format!("  body {}", show_text(text, text))));
        }
        None => {}
    }
    if lines.len() > MAX_REPORTED {
        let more = lines.split_off(MAX_REPORTED).len();
        lines.push(format!("  and {more} more"));
    }
    lines.join("\n")
}
