//! The log of deliveries.

use serde::{Deserialize, Serialize};

use super::DeliveryCounts;
use crate::{RequestKind, Timestamp, wire::lenient};

/// Where a delivery stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DeliveryStatus {
    /// It is waiting for a try.
    #[default]
    Pending,
    /// The destination answered 2xx.
    Succeeded,
    /// It was given up.
    Failed,
    /// It is never sent, as when it was throttled.
    Skipped,
}

impl DeliveryStatus {
    /// The name on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

/// What both views of a delivery have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DeliveryState {
    /// The delivery's id.
    pub id: String,
    /// The id of the capture that it carries.
    pub request_id: String,
    /// Whether that is a webhook or a mail.
    #[serde(deserialize_with = "lenient")]
    pub kind: Option<RequestKind>,
    /// Where it stands.
    pub status: DeliveryStatus,
    /// Where it goes; null once that is deleted.
    pub destination: Option<DeliveryDestination>,
    /// How often it was tried.
    pub attempts: u32,
    /// When it was queued.
    pub created_at: Timestamp,
    /// When it ended.
    pub finished_at: Option<Timestamp>,
    /// When it is tried next.
    pub next_attempt_at: Option<Timestamp>,
    /// The HTTP status of the last try.
    pub last_status: Option<u16>,
    /// Why the last try failed, or why there is no other.
    pub last_error: Option<String>,
    /// The form in which it is sent.
    pub format: Option<String>,
    /// When the sender says it sent the capture.
    #[serde(deserialize_with = "lenient")]
    pub sender_at: Option<Timestamp>,
    /// Where in the capture it says so.
    pub sender_source: Option<String>,
}

/// The destination of a delivery.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DeliveryDestination {
    /// The destination's id.
    pub id: String,
    /// Its name.
    pub name: Option<String>,
    /// Its URL, for the endpoint's owner.
    pub url: Option<String>,
}

/// One capture's way to one destination, with every try.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ForwardingDelivery {
    /// Where it stands.
    #[serde(flatten)]
    pub state: DeliveryState,
    /// The URL of the last try.
    pub target: Option<String>,
    /// The tries, newest first.
    pub attempt_log: Vec<DeliveryAttempt>,
}

/// One try of a delivery.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DeliveryAttempt {
    /// When it began.
    pub attempted_at: Timestamp,
    /// The HTTP status; null without an answer.
    pub status: Option<u16>,
    /// How long it took, in milliseconds.
    #[serde(deserialize_with = "lenient")]
    pub duration_ms: u32,
    /// Why it failed.
    pub error: Option<String>,
    /// The first kilobyte of the answer.
    pub response_excerpt: Option<String>,
}

/// One line of an endpoint's delivery log.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DeliveryLogEntry {
    /// Where it stands.
    #[serde(flatten)]
    pub state: DeliveryState,
    /// The subject, for mail.
    pub subject: Option<String>,
    /// How long the last try took, in milliseconds.
    #[serde(deserialize_with = "lenient")]
    pub last_duration_ms: Option<u32>,
    /// The capture's method.
    pub method: Option<String>,
    /// The capture's path.
    pub path: Option<String>,
    /// When the capture arrived.
    pub received_at: Option<Timestamp>,
    /// What lists the entries older than this one, when given as `before`.
    pub cursor: Option<String>,
}

/// The counts of an endpoint's deliveries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DeliverySummary {
    /// Those that ended in the last 24 hours.
    pub last24h: DeliveryCounts,
    /// Those that are waiting.
    pub pending: u32,
    /// Those that were given up, at any time.
    pub failed: u32,
    /// All that are in the log.
    pub total: u32,
}

/// Which deliveries to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ListDeliveriesOptions {
    /// How many, at most 100. Default: 5.
    pub limit: Option<u32>,
    /// One of `all` (the default), `pending`, `failed` and `skipped`.
    pub status: Option<String>,
    /// Only those older than the entry with this `cursor`.
    pub before: Option<String>,
    /// Only those to this destination.
    pub destination_id: Option<String>,
}

/// Where to deliver again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct RedeliverOptions {
    /// Only to this destination.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination_id: Option<String>,
}

/// A capture that is queued again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Redelivery {
    /// The id of the new delivery; of the first, when several destinations take it.
    pub id: String,
}

/// Failed deliveries that are queued again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Redeliveries {
    /// How many.
    pub queued: u32,
}
