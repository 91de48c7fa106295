//! The checks that the service makes on mock responses, rules and filters.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    CONDITION_FIELDS, Condition, ConditionField, MockResponse, ResponseRule,
    fields::find_field,
    pattern::{compile_re2, is_large_re2},
};
use crate::{Error, Result, json};

/// The lowest status of a mock response.
pub const MOCK_RESPONSE_STATUS_MIN: u16 = 100;
/// The highest status of a mock response.
pub const MOCK_RESPONSE_STATUS_MAX: u16 = 599;
/// The shortest delay of a mock response, in milliseconds.
pub const MOCK_RESPONSE_DELAY_MIN: u64 = 0;
/// The longest delay of a mock response, in milliseconds.
pub const MOCK_RESPONSE_DELAY_MAX: u64 = 30_000;
/// The most rules on one endpoint.
pub const MAX_RESPONSE_RULES: usize = 50;
/// The most conditions in one rule or filter.
pub const MAX_CONDITIONS: usize = 10;
/// The most characters in a condition's `value`.
pub const MAX_CONDITION_VALUE_LEN: usize = 4096;
/// The most characters in a condition's `name`.
pub const MAX_CONDITION_NAME_LEN: usize = 256;
/// The most characters in a condition's `path`.
pub const MAX_CONDITION_PATH_LEN: usize = 256;
/// The most characters in a rule's name.
pub const MAX_RULE_NAME_LEN: usize = 200;
/// The most characters in a glob or a regular expression.
pub const MAX_PATTERN_CHARS: usize = 500;
/// Each may take 10 MiB, which every condition of every rule would make gigabytes.
const MAX_LARGE_PATTERNS: usize = 10;

/// Where a condition is used. Some fields work only in filters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ConditionUse {
    /// In a response rule.
    #[default]
    Response,
    /// In a destination's filter.
    Filter,
}

/// Refuses a mock response that the service would refuse.
pub fn validate_mock_response(response: &MockResponse) -> Result<()> {
    refuse(response_issue(response).map(|issue| format!("mockResponse.{issue}")))
}

/// Refuses rules that the service would refuse, naming the first problem and where it is.
pub fn validate_response_rules(rules: &[ResponseRule]) -> Result<()> {
    if rules.len() > MAX_RESPONSE_RULES {
        return refuse(Some(format!("responseRules takes at most {MAX_RESPONSE_RULES} rules")));
    }
    let conditions = rules.iter().flat_map(|rule| rule.conditions.iter().take(MAX_CONDITIONS));
    let patterns = conditions.filter(|it| it.op == "regex").filter_map(|it| it.value.as_deref());
    let mut large =
        patterns.filter(|it| it.chars().count() <= MAX_PATTERN_CHARS && is_large_re2(it));
    if large.nth(MAX_LARGE_PATTERNS).is_some() {
        return refuse(Some(format!(
            "responseRules takes at most {MAX_LARGE_PATTERNS} patterns that compile to over 256 KiB; use smaller counts than {{1000}}"
        )));
    }
    refuse(rules.iter().enumerate().find_map(|(index, rule)| {
        rule_issue(rule).map(|issue| format!("responseRules[{index}].{issue}"))
    }))
}

fn refuse(issue: Option<String>) -> Result<()> {
    issue.map_or(Ok(()), |issue| Err(Error::invalid_input(issue)))
}

fn response_issue(response: &MockResponse) -> Option<String> {
    let (low, high) = (MOCK_RESPONSE_STATUS_MIN, MOCK_RESPONSE_STATUS_MAX);
    if !(low..=high).contains(&response.status) {
        return Some(format!("status must be from {low} to {high}, not {}", response.status));
    }
    (response.delay > Some(Duration::from_millis(MOCK_RESPONSE_DELAY_MAX))).then(|| {
        format!("delay must be from {MOCK_RESPONSE_DELAY_MIN} to {MOCK_RESPONSE_DELAY_MAX} ms")
    })
}

fn rule_issue(rule: &ResponseRule) -> Option<String> {
    if rule.conditions.is_empty() {
        return Some("conditions needs at least one; use mockResponse to answer everything".into());
    }
    too_long("name", rule.name.as_deref(), MAX_RULE_NAME_LEN)
        .or_else(|| conditions_issues(&rule.conditions, ConditionUse::Response).into_iter().next())
        .or_else(|| response_issue(&rule.response).map(|issue| format!("response.{issue}")))
}

/// Every problem in a list of conditions, each starting with its place in the list.
pub fn conditions_issues(conditions: &[Condition], usage: ConditionUse) -> Vec<String> {
    if conditions.len() > MAX_CONDITIONS {
        return vec![format!("conditions takes at most {MAX_CONDITIONS} conditions")];
    }
    let placed = |(index, condition)| {
        let issues = condition_issues(condition, usage).into_iter();
        issues.map(move |issue| format!("conditions[{index}].{issue}"))
    };
    conditions.iter().enumerate().flat_map(placed).collect()
}

/// Every problem in one condition.
pub fn condition_issues(condition: &Condition, usage: ConditionUse) -> Vec<String> {
    let usable = |field: &&ConditionField| usage == ConditionUse::Filter || !field.filter_only;
    let Some(field) = find_field(&condition.field) else {
        let known: Vec<_> = CONDITION_FIELDS.iter().filter(usable).map(|it| it.field).collect();
        return not_among("field", &condition.field, &known).into_iter().collect();
    };
    let issues = [
        (!usable(&field)).then(|| format!("field {:?} is for destination filters", field.field)),
        not_among("op", &condition.op, field.ops),
        key_issue(condition, field),
        too_long("name", condition.name.as_deref(), MAX_CONDITION_NAME_LEN),
        too_long("path", condition.path.as_deref(), MAX_CONDITION_PATH_LEN),
        value_issue(condition, field),
    ];
    issues.into_iter().flatten().collect()
}

fn key_issue(condition: &Condition, field: &ConditionField) -> Option<String> {
    let key = field.key?;
    let given = if key == "path" { &condition.path } else { &condition.name };
    match given.as_deref().unwrap_or_default() {
        "" => Some(format!("{key} is required for the field {:?}", field.field)),
        given => not_among(key, given, field.names),
    }
}

fn value_issue(condition: &Condition, field: &ConditionField) -> Option<String> {
    let op = condition.op.as_str();
    let limit = match op {
        "matches" | "regex" => MAX_PATTERN_CHARS,
        _ => MAX_CONDITION_VALUE_LEN,
    };
    let value = condition.value.as_deref();
    too_long("value", value, limit).or_else(|| match (op, value) {
        ("exists" | "not_exists", _) => None,
        (_, None) => Some(format!("value is required for the op {op:?}")),
        ("regex", Some(value)) => compile_re2(value).err().map(|error| format!("value is {error}")),
        ("gt" | "gte" | "lt" | "lte", Some(value)) => json::parse_number(value)
            .is_none()
            .then(|| format!("value must be a number for the op {op:?}")),
        (_, Some(value)) if field.field == "kind" => {
            not_among("value", &value.to_lowercase(), field.values)
        }
        (_, Some(value)) => not_among("value", value, field.values),
    })
}

pub(crate) fn too_long(member: &str, text: Option<&str>, limit: usize) -> Option<String> {
    (text?.chars().count() > limit).then(|| format!("{member} takes at most {limit} characters"))
}

/// An empty `allowed` allows everything.
pub(crate) fn not_among(member: &str, given: &str, allowed: &[&str]) -> Option<String> {
    (!allowed.is_empty() && !allowed.contains(&given))
        .then(|| format!("{member} must be one of {}, not \"{given:.40}\"", allowed.join(", ")))
}
