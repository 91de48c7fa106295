//! Trying a destination out: tests, which send once, and previews, which send nothing.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::DestinationInput;
use crate::{RequestKind, StringMap, Timestamp, wire::lenient};

/// What to send in a test of a destination.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TestDestinationOptions {
    /// Whether to send the newest webhook or the newest mail. Without one, a sample is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RequestKind>,
    /// The capture to send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

/// What to send in a test of the forwarding URL.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TestForwardingOptions {
    /// Whether to send the newest webhook or the newest mail. Without one, a sample is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RequestKind>,
}

/// How a test delivery went.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DestinationTestResult {
    /// The HTTP status; null without an answer.
    pub status: Option<u16>,
    /// How long it took, in milliseconds.
    #[serde(deserialize_with = "lenient")]
    pub duration_ms: u32,
    /// The first kilobyte of the answer.
    pub excerpt: Option<String>,
    /// Why it failed.
    pub error: Option<String>,
    /// Whether the answer was 2xx.
    pub delivered: bool,
    /// Whether a sample was sent, for lack of a capture.
    pub sample: bool,
    /// Whether the destination's filter takes the capture. A test sends it either way.
    pub filter_passes: bool,
    /// Whether a webhook or a mail was sent.
    #[serde(deserialize_with = "lenient")]
    pub kind: Option<RequestKind>,
    /// The form in which it was sent.
    pub format: Option<String>,
    /// The destination's URL.
    pub url: Option<String>,
    /// The URL that was called.
    pub target: Option<String>,
    /// The capture that was sent.
    pub request: Option<DestinationRequest>,
    /// When the sender says it sent the capture.
    #[serde(deserialize_with = "lenient")]
    pub sender: Option<SenderTime>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

impl DestinationTestResult {
    /// The server says of the result what a preview says of its capture.
    pub(super) fn completed(mut self) -> Self {
        if let Some(request) = &mut self.request {
            (request.kind, request.sample) = (self.kind, self.sample);
        }
        self
    }
}

/// The capture that a test or a preview used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DestinationRequest {
    /// Its id; null for a sample.
    pub id: Option<String>,
    /// Whether it is a webhook or a mail.
    #[serde(deserialize_with = "lenient")]
    pub kind: Option<RequestKind>,
    /// Its method.
    pub method: String,
    /// Its path.
    pub path: String,
    /// The subject, for mail.
    pub subject: Option<String>,
    /// When it arrived.
    pub received_at: Timestamp,
    /// Whether it is a sample.
    pub sample: bool,
}

/// When a sender says it sent a capture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SenderTime {
    /// The moment.
    pub at: Timestamp,
    /// Where in the capture it says so.
    pub source: String,
    /// Whether it gave no fraction of a second.
    pub whole_seconds: bool,
}

/// What to preview: a saved destination, a draft, or a draft's changes to a saved one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PreviewDestinationOptions {
    /// The saved destination.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination_id: Option<String>,
    /// Settings that are not saved. Without a saved destination, they need a `url`.
    #[serde(deserialize_with = "draft", skip_serializing_if = "Option::is_none")]
    pub destination: Option<DestinationInput>,
    /// The capture to build the delivery from. Default: the newest, or a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

/// Python writes the keys of a draft as it writes keyword arguments.
fn draft<'de, D: Deserializer<'de>>(from: D) -> Result<Option<DestinationInput>, D::Error> {
    let camel_case = |(name, value): (String, Value)| {
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        let capitalized = |word: &str| match word.split_at_checked(1) {
            Some((initial, rest)) => initial.to_uppercase() + rest,
            None => word.to_owned(),
        };
        (first + &words.map(capitalized).collect::<String>(), value)
    };
    let read = |members: Map<String, Value>| {
        DestinationInput::from_members(members.into_iter().map(camel_case).collect())
    };
    Option::deserialize(from)?.map(read).transpose().map_err(de::Error::custom)
}

/// What a destination would be sent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DestinationPreview {
    /// The capture that was used.
    pub request: DestinationRequest,
    /// What in its templates opens like a placeholder and is none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Whether the destination takes captures of its kind.
    pub takes_kind: bool,
    /// Whether the filter takes it.
    pub filter_passes: bool,
    /// The form in which it would be sent.
    pub format: String,
    /// The request that would go out; null when it cannot be built.
    pub delivery: Option<PreviewedDelivery>,
    /// Why it cannot be built.
    pub error: Option<String>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

/// The request that a delivery would be.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PreviewedDelivery {
    /// Its method.
    pub method: String,
    /// Its URL.
    pub url: String,
    /// Its headers, with the destination's own masked.
    pub headers: StringMap,
    /// Its body, when that is text.
    pub body: Option<String>,
    /// Its body in base64, when that is not text.
    pub body_base64: Option<String>,
}
