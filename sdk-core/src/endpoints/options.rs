use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    Field, MockResponse, ResponseRule, Secret,
    email::EmailField,
    forwarding::{DestinationFormat, DestinationHeaderInput},
};

/// The settings of a new endpoint.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct CreateEndpointOptions {
    /// A name of at most 100 characters.
    pub name: Option<String>,
    /// Whether it expires; after 12 hours unless `expires_in` says otherwise.
    pub ephemeral: Option<bool>,
    /// How long it lasts.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub expires_in: Option<Duration>,
    /// Its answer when no rule matches.
    pub mock_response: Option<MockResponse>,
    /// Where a short notice of each capture goes.
    pub notification_url: Option<String>,
    /// Its conditional answers; the first match wins.
    pub response_rules: Option<Vec<ResponseRule>>,
}

impl CreateEndpointOptions {
    /// An endpoint with this name and no other setting.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }
}

/// Which endpoints to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ListEndpointsOptions {
    /// Only those shared with this team, given by its id or by its name in any case.
    pub team: Option<String>,
}

/// The settings to change. Those left out stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateEndpointOptions {
    /// A name of at most 100 characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its answer when no rule matches.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub mock_response: Field<MockResponse>,
    /// Where a short notice of each capture goes.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub notification_url: Field<String>,
    /// Its conditional answers; the first match wins.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub response_rules: Field<Vec<ResponseRule>>,
    /// The provider whose signature the server checks.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub signing_provider: Field<String>,
    /// The secret with which it checks.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub signing_secret: Field<Secret>,
    /// The header that holds the signature, for `generic-hmac`.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub signing_header: Field<String>,
    /// Whether mails carry their codes and links.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub show_email_extracts: Option<bool>,
    /// The named values that the server reads from each mail.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub email_fields: Field<Vec<EmailField>>,
    /// Whether captures are forwarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_enabled: Option<bool>,
    /// Where captures are forwarded.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub forward_url: Field<String>,
    /// Whether webhooks are forwarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_http: Option<bool>,
    /// Whether mail is forwarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_email: Option<bool>,
    /// The form in which they go: `auto`, `as_received`, `json` or `chat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_format: Option<DestinationFormat>,
    /// At most 10 headers to add to what is forwarded. They replace the saved list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_headers: Option<Vec<DestinationHeaderInput>>,
    /// Whether a webhook that is forwarded as received keeps its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_append_path: Option<bool>,
    /// How long a failed delivery is tried again: 0, 3600 or 86400 seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_retry_seconds: Option<u32>,
    /// Whether each delivery waits for the one before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_keep_order: Option<bool>,
    /// The path of the sender's own timestamp in the body.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub forward_sent_field: Field<String>,
}

/// What to preview. A setting that is left out means the saved one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PreviewResponseOptions {
    /// The capture to answer. Default: the newest, or a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// The answer when no rule matches.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub mock_response: Field<MockResponse>,
    /// The conditional answers.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub response_rules: Field<Vec<ResponseRule>>,
}
