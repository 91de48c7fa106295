use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::StringMap;

/// What the capture URL answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct MockResponse {
    /// The status, from 100 to 599.
    pub status: u16,
    /// The body, which may hold placeholders.
    pub body: String,
    /// The headers, whose values may hold placeholders.
    pub headers: StringMap,
    /// The pause before answering, at most 30 s.
    #[serde(with = "crate::time::optional_millis", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub delay: Option<Duration>,
}

impl Default for MockResponse {
    fn default() -> Self {
        Self { status: 200, body: String::new(), headers: StringMap::new(), delay: None }
    }
}

/// A response for the captures that meet some conditions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResponseRule {
    /// An id of the caller's choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// A name of at most 200 characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the rule applies; true when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Whether all conditions must hold (the default) or any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logic: Option<Logic>,
    /// From 1 to 10 conditions.
    pub conditions: Vec<Condition>,
    /// The answer when the rule matches.
    pub response: MockResponse,
}

/// How conditions combine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Logic {
    /// All must hold.
    #[default]
    And,
    /// One is enough.
    Or,
}

/// One test on a capture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Condition {
    /// What to look at, such as `method`, `header` or `body_path`.
    pub field: String,
    /// How to compare, such as `eq`, `contains` or `exists`.
    pub op: String,
    /// What to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The header, query parameter or email part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The path into the body, for `body_path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}
