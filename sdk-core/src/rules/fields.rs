//! Which fields a condition can name, and what each allows.

use serde::Serialize;

/// Every operator.
pub const CONDITION_OPS: &[&str] = &[
    "eq",
    "neq",
    "contains",
    "not_contains",
    "starts_with",
    "ends_with",
    "matches",
    "regex",
    "exists",
    "not_exists",
    "gt",
    "gte",
    "lt",
    "lte",
];

/// The values of the `signature` field.
pub const SIGNATURE_STATES: &[&str] = &["verified", "failed", "missing"];

const EQUALITY: &[&str] = CONDITION_OPS.split_at(2).0;
const TEXT: &[&str] = CONDITION_OPS.split_at(8).0;
const TEXT_AND_PRESENCE: &[&str] = CONDITION_OPS.split_at(10).0;
const PRESENCE_AND_NUMBER: &[&str] = CONDITION_OPS.split_at(8).1;

/// What a condition on one field may say.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConditionField {
    /// The field's name.
    pub field: &'static str,
    /// Its operators.
    pub ops: &'static [&'static str],
    /// The member that says which part to read: `name` or `path`.
    pub key: Option<&'static str>,
    /// The names allowed; empty when any is.
    pub names: &'static [&'static str],
    /// The values allowed; empty when any is.
    pub values: &'static [&'static str],
    /// Whether only destination filters may use it.
    pub filter_only: bool,
}

const fn field(field: &'static str, ops: &'static [&'static str]) -> ConditionField {
    ConditionField { field, ops, key: None, names: &[], values: &[], filter_only: false }
}

const fn filter(name: &'static str, ops: &'static [&'static str]) -> ConditionField {
    ConditionField { filter_only: true, ..field(name, ops) }
}

const NAME: Option<&str> = Some("name");

/// Every field.
pub const CONDITION_FIELDS: &[ConditionField] = &[
    field("method", EQUALITY),
    field("path", TEXT),
    ConditionField { key: NAME, ..field("header", CONDITION_OPS) },
    ConditionField { key: NAME, ..field("query", CONDITION_OPS) },
    field("body", &["contains", "not_contains", "regex"]),
    field("body_contains", &["contains"]),
    ConditionField { key: Some("path"), ..field("body_path", CONDITION_OPS) },
    field("content_type", &["eq", "neq", "contains", "not_contains", "starts_with", "regex"]),
    field("size", &["eq", "neq", "gt", "gte", "lt", "lte"]),
    ConditionField { values: &["http", "email"], ..filter("kind", EQUALITY) },
    ConditionField {
        key: NAME,
        names: &["subject", "from", "to", "text", "tag"],
        ..filter("email", TEXT_AND_PRESENCE)
    },
    ConditionField { key: NAME, ..filter("email_field", CONDITION_OPS) },
    filter("spam_score", PRESENCE_AND_NUMBER),
    ConditionField {
        key: NAME,
        names: &["spf", "dkim", "dmarc"],
        ..filter("email_auth", EQUALITY)
    },
    ConditionField { values: SIGNATURE_STATES, ..filter("signature", EQUALITY) },
];

pub(super) fn find_field(name: &str) -> Option<&'static ConditionField> {
    CONDITION_FIELDS.iter().find(|known| known.field == name)
}
