//! A destination, as the server reports it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Condition, Timestamp, rules::Logic, wire::lenient};

/// A URL to which an endpoint's captures are delivered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Destination {
    /// The destination's id.
    pub id: String,
    /// Its place among the endpoint's destinations, from 0.
    pub position: u32,
    /// Its name.
    pub name: Option<String>,
    /// Whether anything is delivered to it.
    pub enabled: bool,
    /// Where deliveries go.
    #[serde(deserialize_with = "lenient")]
    pub url: String,
    /// Whether it has a signing secret.
    pub has_secret: bool,
    /// Whether it takes webhooks.
    pub http: bool,
    /// Whether it takes mail.
    pub email: bool,
    /// The form in which captures are sent, such as `auto` or `json`.
    pub format: String,
    /// Which captures it takes; all when null.
    pub filter: Option<DestinationFilter>,
    /// The JSON that the format `template` fills in.
    pub body_template: Option<Value>,
    /// The text that the format `chat` fills in.
    pub message_template: Option<String>,
    /// The headers added to each delivery, with their values masked.
    #[serde(deserialize_with = "lenient")]
    pub headers: Vec<DestinationHeader>,
    /// Whether a webhook that goes as received keeps its path.
    pub append_path: bool,
    /// How long a failed delivery is tried again.
    pub retry_seconds: u32,
    /// Whether each delivery waits for the one before it.
    pub keep_order: bool,
    /// The path of the sender's own timestamp in the body.
    pub sent_field: Option<String>,
    /// The least time between deliveries. Captures in between are skipped.
    pub throttle_seconds: u32,
    /// The pause between a capture and its delivery.
    pub delay_seconds: u32,
    /// `forward` for the endpoint's forwarding URL, `notify` for its notification URL.
    pub role: Option<String>,
    /// When it was created.
    pub created_at: Timestamp,
    /// When it was last changed.
    pub updated_at: Timestamp,
    /// Whether a key to sign the format `mailgun` is saved.
    pub has_mailgun_signing_key: bool,
    /// Its recent deliveries, when the list was asked for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<DestinationSummary>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

/// The form in which a destination gets captures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DestinationFormat {
    /// A chat message for Slack and Discord; elsewhere webhooks as received and mail as JSON.
    #[default]
    Auto,
    /// A webhook's own method, headers and bytes. Mail goes as JSON.
    AsReceived,
    /// A signed `request.received` or `email.received` event.
    Json,
    /// The body template, filled in and signed.
    Template,
    /// A message for Slack or Discord.
    Chat,
    /// Mail as Postmark posts it. Webhooks go as received.
    Postmark,
    /// Mail as SendGrid posts it. Webhooks go as received.
    Sendgrid,
    /// Mail as Mailgun posts it. Webhooks go as received.
    Mailgun,
    /// Mail as CloudMailin posts it. Webhooks go as received.
    Cloudmailin,
}

impl DestinationFormat {
    /// The name on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::AsReceived => "as_received",
            Self::Json => "json",
            Self::Template => "template",
            Self::Chat => "chat",
            Self::Postmark => "postmark",
            Self::Sendgrid => "sendgrid",
            Self::Mailgun => "mailgun",
            Self::Cloudmailin => "cloudmailin",
        }
    }
}

/// The conditions that a capture must meet to be delivered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DestinationFilter {
    /// At most 10 conditions. With none, everything passes.
    pub conditions: Vec<Condition>,
    /// Whether all must hold (the default) or any.
    #[serde(default)]
    pub logic: Logic,
}

/// A header that is added to deliveries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DestinationHeader {
    /// The header's name.
    pub name: String,
    /// A mask, with the last four characters of a long value.
    pub value: String,
}

/// How a destination has fared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DestinationSummary {
    /// The deliveries that ended in the last 24 hours.
    pub last24h: DeliveryCounts,
    /// The deliveries that are waiting.
    pub pending: u32,
}

/// Deliveries, by how they ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DeliveryCounts {
    /// Those that got a 2xx.
    pub delivered: u32,
    /// Those that were given up.
    pub failed: u32,
    /// Those that were never sent.
    pub skipped: u32,
}
