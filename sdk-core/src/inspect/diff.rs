//! What differs between two captures.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::body::json_text;
use crate::{Request, json, placeholders::shorten};

/// The most changed values that a JSON diff lists. The rest are counted.
pub const MAX_DIFF_CHANGES: usize = 10_000;

const MAX_PATH_CHARS: usize = 1000;

/// Settings of a comparison.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DiffRequestsOptions {
    /// Headers to leave out, named in any case.
    pub ignore_headers: Vec<String>,
}

/// The result of a comparison.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DiffResult {
    /// Whether nothing differs.
    pub matches: bool,
    /// The parts that differ.
    pub differences: RequestDifferences,
}

/// The parts of two captures that differ. The others are absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestDifferences {
    /// The methods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<TextChange>,
    /// The paths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<TextChange>,
    /// The query parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<MapDiff>,
    /// The headers, with names in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<MapDiff>,
    /// The bodies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyDiff>,
}

/// Two texts that differ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TextChange {
    /// The first capture's.
    pub left: String,
    /// The second capture's.
    pub right: String,
}

/// How headers or query parameters differ, sorted by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MapDiff {
    /// The names that only the second capture has.
    pub added: Vec<String>,
    /// The names that only the first has.
    pub removed: Vec<String>,
    /// The names that both have, with different values.
    pub changed: IndexMap<String, TextChange>,
}

/// How two bodies differ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BodyDiff {
    /// How they were compared.
    #[serde(rename = "type")]
    pub compared_as: BodyDiffType,
    /// For JSON, the values that differ by path; `$` is the whole body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<IndexMap<String, ValueChange>>,
    /// The differences in words, one a line.
    pub diff: String,
}

/// How two bodies were compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum BodyDiffType {
    /// By value, as both are JSON.
    Json,
    /// Line by line, or byte by byte when one is not text.
    Text,
}

/// Two JSON values that differ. A side that lacks the value is absent.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ValueChange {
    /// The first capture's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<Value>,
    /// The second capture's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<Value>,
}

/// Compares method, path, query, headers and body. JSON bodies are compared by value.
pub fn diff_requests(left: &Request, right: &Request, options: &DiffRequestsOptions) -> DiffResult {
    let [left_headers, right_headers] = [left, right].map(|request| {
        let ignored =
            |name: &str| options.ignore_headers.iter().any(|it| it.eq_ignore_ascii_case(name));
        let kept = request.headers.iter().filter(|(name, _)| !ignored(name));
        kept.map(|(name, value)| (name.to_ascii_lowercase(), value)).collect()
    });
    let [left_query, right_query] = [left, right]
        .map(|it| it.query_params.iter().map(|(name, value)| (name.clone(), value)).collect());
    let differences = RequestDifferences {
        method: text_change(&left.method, &right.method),
        path: text_change(&left.path, &right.path),
        query: diff_maps(&left_query, &right_query),
        headers: diff_maps(&left_headers, &right_headers),
        body: diff_bodies(left, right),
    };
    DiffResult { matches: differences == RequestDifferences::default(), differences }
}

fn text_change(left: &str, right: &str) -> Option<TextChange> {
    (left != right).then(|| TextChange { left: left.to_owned(), right: right.to_owned() })
}

fn diff_maps(
    left: &BTreeMap<String, &String>,
    right: &BTreeMap<String, &String>,
) -> Option<MapDiff> {
    let change = |name: &String| Some((name.clone(), text_change(left[name], right.get(name)?)?));
    let diff = MapDiff {
        added: right.keys().filter(|name| !left.contains_key(*name)).cloned().collect(),
        removed: left.keys().filter(|name| !right.contains_key(*name)).cloned().collect(),
        changed: left.keys().filter_map(change).collect(),
    };
    (diff != MapDiff::default()).then_some(diff)
}

fn diff_bodies(left: &Request, right: &Request) -> Option<BodyDiff> {
    let (left_bytes, right_bytes) = (left.body_bytes(), right.body_bytes());
    if left_bytes == right_bytes {
        return None;
    }
    if left.body_raw.is_some() || right.body_raw.is_some() {
        let shared = left_bytes.iter().zip(&*right_bytes).take_while(|(a, b)| a == b).count();
        let (left, right) = (left_bytes.len(), right_bytes.len());
        return Some(as_text(format!(
            "{left} and {right} bytes, which differ from offset {shared}"
        )));
    }
    match (json_text(left), json_text(right)) {
        (Some(left), Some(right)) => diff_json(json::trim(left), json::trim(right)),
        _ => Some(diff_lines(left.text(), right.text())),
    }
}

fn as_text(diff: String) -> BodyDiff {
    BodyDiff { compared_as: BodyDiffType::Text, changed: None, diff }
}

pub(super) fn diff_lines(left: &str, right: &str) -> BodyDiff {
    let [mut left, mut right] =
        [left, right].map(|it| it.split('\n').filter(move |_| !it.is_empty()));
    let mut lines = Vec::new();
    loop {
        match (left.next(), right.next()) {
            (None, None) => return as_text(lines.join("\n")),
            (old, new) if old == new => {}
            (old, new) => {
                lines.extend(old.map(|line| format!("- {line}")));
                lines.extend(new.map(|line| format!("+ {line}")));
            }
        }
    }
}

fn diff_json(left: &str, right: &str) -> Option<BodyDiff> {
    let mut changes = Changes::default();
    changes.compare(Some(left), Some(right));
    let show = |side: &Option<Value>| side.as_ref().map_or("undefined".to_owned(), json::compact);
    let line = |(path, change): (&String, &ValueChange)| {
        format!("{path}: {} -> {}", show(&change.left), show(&change.right))
    };
    let unlisted = changes.count - changes.listed.len();
    let more = (unlisted > 0).then(|| format!("and {unlisted} more"));
    let diff = changes.listed.iter().map(line).chain(more).collect::<Vec<_>>().join("\n");
    let compared_as = BodyDiffType::Json;
    (changes.count > 0).then_some(BodyDiff { compared_as, changed: Some(changes.listed), diff })
}

#[derive(Default)]
struct Changes {
    path: String,
    listed: IndexMap<String, ValueChange>,
    count: usize,
}

impl Changes {
    /// Takes valid JSON, and parses only the parts whose text differs.
    fn compare(&mut self, left: Option<&str>, right: Option<&str>) {
        if left == right {
            return;
        }
        if let Some((left, right)) = split::<BTreeMap<String, &RawValue>>('{', left, right) {
            for key in left.keys().chain(right.keys()).collect::<BTreeSet<_>>() {
                self.compare_below(key, left.get(key), right.get(key));
            }
        } else if let Some((left, right)) = split::<Vec<&RawValue>>('[', left, right) {
            for at in 0..left.len().max(right.len()) {
                self.compare_below(&at.to_string(), left.get(at), right.get(at));
            }
        } else {
            self.note(ValueChange {
                left: left.and_then(json::parse),
                right: right.and_then(json::parse),
            });
        }
    }

    fn note(&mut self, change: ValueChange) {
        // As text, 1 equals 1.0 while ids beyond 2^53 stay apart.
        if change.left.as_ref().map(json::compact) == change.right.as_ref().map(json::compact) {
            return;
        }
        self.count += 1;
        if self.count <= MAX_DIFF_CHANGES {
            let path = if self.path.is_empty() { "$" } else { &self.path };
            self.listed.insert(shorten(path, MAX_PATH_CHARS).into_owned(), change);
        }
    }

    fn compare_below(&mut self, key: &str, left: Option<&&RawValue>, right: Option<&&RawValue>) {
        let parent = self.path.len();
        if key.is_empty() || key.contains(['.', '[']) {
            self.path += &format!("[{}]", Value::from(key));
        } else {
            self.path.extend([if parent == 0 { "" } else { "." }, key]);
        }
        self.compare(left.map(|it| it.get()), right.map(|it| it.get()));
        self.path.truncate(parent);
    }
}

/// The parts of two values, if both start with `opener`.
fn split<'a, Parts: Deserialize<'a>>(
    opener: char,
    left: Option<&'a str>,
    right: Option<&'a str>,
) -> Option<(Parts, Parts)> {
    let (left, right) =
        left.zip(right).filter(|it| it.0.starts_with(opener) && it.1.starts_with(opener))?;
    serde_json::from_str(left).ok().zip(serde_json::from_str(right).ok())
}
