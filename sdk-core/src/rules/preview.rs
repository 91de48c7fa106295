//! What an endpoint would answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{StringMap, Timestamp};

/// The answer that some settings give to one capture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ResponsePreview {
    /// The rule that matched, if one did.
    pub rule: Option<PreviewRule>,
    /// The rendered response; null for the plain 200.
    pub response: Option<PreviewedResponse>,
    /// The placeholders in that response that name nothing, as written.
    pub unknown_placeholders: Vec<String>,
    /// Whether the capture is a mail, to which no response applies.
    pub email: bool,
    /// The capture that was used.
    pub request: PreviewRequest,
}

/// The rule that gave an answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PreviewRule {
    /// Its place in the list, from 0.
    pub index: usize,
    /// Its name.
    pub name: Option<String>,
}

/// A response with its placeholders filled in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PreviewedResponse {
    /// The status.
    pub status: u16,
    /// The headers that would be sent.
    pub headers: StringMap,
    /// The body.
    pub body: String,
    /// The pause before answering.
    #[serde(with = "crate::time::millis")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::time::Millis"))]
    pub delay: Duration,
}

/// The capture behind a preview.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PreviewRequest {
    /// Its id; null for a sample.
    pub id: Option<String>,
    /// Its method.
    pub method: String,
    /// Its path.
    pub path: String,
    /// When it arrived.
    pub received_at: Timestamp,
    /// Whether it was made up because nothing has been captured.
    pub sample: bool,
}
