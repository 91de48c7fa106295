//! The settings of destinations, as callers give them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{DestinationFilter, DestinationFormat};
use crate::{Error, Field, Result, Secret, UpdateEndpointOptions};

/// A destination's settings. Those left out get their default, or stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct DestinationInput {
    /// Where deliveries go; a new destination needs it. The hosted service takes public https URLs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// A name of at most 100 characters.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub name: Field<String>,
    /// Whether anything is delivered. Turning it off fails what is waiting. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Whether it takes webhooks. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<bool>,
    /// Whether it takes mail. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<bool>,
    /// The form in which captures are sent. Default: `auto`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<DestinationFormat>,
    /// Which captures it takes. Default: all.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub filter: Field<DestinationFilter>,
    /// The JSON value, with placeholders in its strings, that the format `template` sends. An
    /// object or array may be given as its JSON text.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub body_template: Field<Value>,
    /// The text, with placeholders, that the format `chat` sends; at most 4000 characters.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub message_template: Field<String>,
    /// The key that signs the format `mailgun`. It never comes back.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub mailgun_signing_key: Field<Secret>,
    /// At most 10 headers to add to each delivery. They replace the saved list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Vec<DestinationHeaderInput>>,
    /// Whether a webhook that goes as received keeps its path. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub append_path: Option<bool>,
    /// How long a failed delivery is tried again: 0, 3600 or 86400 seconds (the default).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_seconds: Option<u32>,
    /// Whether each delivery waits for the one before it. Default: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_order: Option<bool>,
    /// The path of the sender's own timestamp in the body, such as `data.created`.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub sent_field: Field<String>,
    /// The least time between deliveries, at most 3600 seconds. Captures in between are skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throttle_seconds: Option<u32>,
    /// The pause between a capture and its delivery, at most 3600 seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_seconds: Option<u32>,
    /// Its place among the endpoint's destinations, from 0. Default: last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<u32>,
}

impl DestinationInput {
    /// A destination at `url` with no other setting.
    pub fn to(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    /// Reads JSON members. A refusal names the one that is unknown or of the wrong type.
    pub fn from_members(members: Map<String, Value>) -> Result<Self> {
        for (name, value) in &members {
            let problem = match Self::deserialize(json!({ name: value })) {
                Ok(alone) if value.is_null() || alone != Self::default() => continue,
                Ok(_) => format!("A destination has no setting {name:.100}"),
                // Serde quotes the value, which here may be a secret.
                Err(_) if name == "headers" => "headers must be a list of {name, value}".into(),
                Err(_) if name == "mailgunSigningKey" => format!("{name} must be text"),
                Err(error) => format!("Invalid {name}: {:.300}", error.to_string()),
            };
            return Err(Error::invalid_input(problem));
        }
        Self::deserialize(Value::Object(members)).map_err(|it| Error::invalid_input(it.to_string()))
    }

    /// Reads a `bodyTemplate` that is the text of a JSON object or array.
    pub(super) fn with_template_read(mut self) -> Result<Self> {
        let Some(Value::String(text)) = self.body_template.value() else { return Ok(self) };
        let text = text.trim_start_matches('\u{feff}').trim();
        let opens_object =
            text.strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'));
        match serde_json::from_str::<Value>(text) {
            Ok(value @ (Value::Object(_) | Value::Array(_))) => self.body_template = value.into(),
            Err(error) if opens_object => {
                return Err(Error::invalid_input(format!("bodyTemplate is not JSON: {error}"))
                    .with_hint("Put each placeholder in quotes; alone there, it keeps its type"));
            }
            _ => {}
        }
        Ok(self)
    }

    /// What must not show in an error.
    pub(super) fn secrets(&self) -> impl Iterator<Item = &Secret> {
        header_secrets(&self.headers).chain(self.mailgun_signing_key.value())
    }
}

pub(crate) fn header_secrets(
    headers: &Option<Vec<DestinationHeaderInput>>,
) -> impl Iterator<Item = &Secret> {
    headers.iter().flatten().filter_map(|header| header.value.as_ref())
}

/// A header to add to deliveries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DestinationHeaderInput {
    /// The header's name, of at most 64 characters.
    pub name: String,
    /// Its value, of at most 1024 characters. Without one, the saved value stays.
    pub value: Option<Secret>,
}

/// What a list of destinations includes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ListDestinationsOptions {
    /// Whether each has the counts of its recent deliveries.
    pub summary: Option<bool>,
}

/// The settings of an endpoint's forwarding URL. Those left out stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigureForwardingOptions {
    /// Where captures are forwarded. It can be cleared only while forwarding is off.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub url: Field<String>,
    /// Whether captures are forwarded. A URL alone does not turn it on.
    pub enabled: Option<bool>,
    /// Whether webhooks are forwarded.
    pub http: Option<bool>,
    /// Whether mail is forwarded.
    pub email: Option<bool>,
    /// One of `auto`, `as_received`, `json` and `chat`.
    pub format: Option<DestinationFormat>,
    /// At most 10 headers to add to each delivery. They replace the saved list.
    pub headers: Option<Vec<DestinationHeaderInput>>,
    /// Whether a webhook that goes as received keeps its path.
    pub append_path: Option<bool>,
    /// How long a failed delivery is tried again: 0, 3600 or 86400 seconds.
    pub retry_seconds: Option<u32>,
    /// Whether each delivery waits for the one before it.
    pub keep_order: Option<bool>,
    /// The path of the sender's own timestamp in the body.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub sent_field: Field<String>,
}

impl From<ConfigureForwardingOptions> for UpdateEndpointOptions {
    fn from(options: ConfigureForwardingOptions) -> Self {
        Self {
            forward_url: options.url,
            forward_enabled: options.enabled,
            forward_http: options.http,
            forward_email: options.email,
            forward_format: options.format,
            forward_headers: options.headers,
            forward_append_path: options.append_path,
            forward_retry_seconds: options.retry_seconds,
            forward_keep_order: options.keep_order,
            forward_sent_field: options.sent_field,
            ..Self::default()
        }
    }
}
