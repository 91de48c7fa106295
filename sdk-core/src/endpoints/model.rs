use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    MockResponse, ResponseRule, Timestamp, email::EmailField, forwarding::DestinationHeader,
    wire::lenient,
};

/// A capture URL and its settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// The endpoint's id.
    pub id: String,
    /// The last part of its URL, by which calls name it.
    pub slug: String,
    /// Where to send webhooks.
    #[serde(default, deserialize_with = "lenient")]
    pub url: String,
    /// When it was created.
    #[serde(default)]
    pub created_at: Timestamp,
    /// Its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where to send mail; null without an owner.
    pub email_address: Option<String>,
    /// Whether it expires.
    #[serde(default, deserialize_with = "lenient")]
    pub is_ephemeral: bool,
    /// When it expires.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// Its answer when no rule matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mock_response: Option<MockResponse>,
    /// Its conditional answers; the first match wins.
    #[serde(default, deserialize_with = "lenient")]
    pub response_rules: Vec<ResponseRule>,
    /// Where a short notice of each capture goes.
    pub notification_url: Option<String>,
    /// The provider whose signature the server checks.
    pub signing_provider: Option<String>,
    /// The header that holds the signature, for `generic-hmac`.
    pub signing_header: Option<String>,
    /// Whether a signing secret is saved. The secret never comes back.
    #[serde(default, deserialize_with = "lenient")]
    pub has_signing_secret: bool,
    /// Whether mails carry their codes and links; true when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub show_email_extracts: Option<bool>,
    /// The named values that the server reads from each mail.
    #[serde(default, deserialize_with = "lenient")]
    pub email_fields: Vec<EmailField>,
    /// Whether captures are forwarded.
    #[serde(default, deserialize_with = "lenient")]
    pub forward_enabled: bool,
    /// Where captures are forwarded.
    pub forward_url: Option<String>,
    /// Whether there is a secret that signs what is forwarded.
    #[serde(default, deserialize_with = "lenient")]
    pub has_forward_secret: bool,
    /// Whether webhooks are forwarded.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_http: Option<bool>,
    /// Whether mail is forwarded.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_email: Option<bool>,
    /// The form in which captures are forwarded.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_format: Option<String>,
    /// The headers added to what is forwarded, with their values masked.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub forward_headers: Vec<DestinationHeader>,
    /// Whether a webhook that is forwarded as received keeps its path.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_append_path: Option<bool>,
    /// How long a failed delivery is tried again.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_retry_seconds: Option<u32>,
    /// Whether each delivery waits for the one before it.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_keep_order: Option<bool>,
    /// The path of the sender's own timestamp in the body.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub forward_sent_field: Option<String>,
    /// The teams that the owner shares it with.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub shared_with: Vec<TeamShare>,
    /// The teams through which the caller sees it.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub from_teams: Vec<TeamShare>,
    /// The first of `from_teams`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_team: Option<TeamShare>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

/// A team that an endpoint is shared with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TeamShare {
    /// The team's id.
    pub team_id: String,
    /// The team's name.
    pub team_name: String,
}
