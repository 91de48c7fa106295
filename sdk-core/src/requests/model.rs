use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    Error, Result, Timestamp,
    email::{EmailCapture, EmailExtracts},
    wire::lenient,
};

/// Headers or query parameters: one value for each name, in the order given.
pub type StringMap = IndexMap<String, String>;

/// How a capture arrived.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RequestKind {
    /// An HTTP request to the capture URL.
    Http,
    /// A mail to the endpoint's address.
    Email,
}

impl RequestKind {
    /// The name on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Email => "email",
        }
    }
}

/// One captured webhook or email.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The capture's id.
    #[serde(alias = "_id")]
    pub id: String,
    /// The id of the endpoint that captured it. Search results have `slug` in its place.
    #[serde(default, deserialize_with = "lenient")]
    pub endpoint_id: String,
    /// The endpoint's slug, in search results only.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    /// The HTTP method, or `EMAIL`.
    #[serde(default, deserialize_with = "lenient")]
    pub method: String,
    /// The path after the slug; for mail, the recipient.
    #[serde(default = "root_path")]
    pub path: String,
    /// The headers, with names in lower case.
    #[serde(default, deserialize_with = "lenient")]
    pub headers: StringMap,
    /// The body as text. Bytes that are not UTF-8 show as U+FFFD.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The exact body in base64, present only when `body` lost something.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub body_raw: Option<String>,
    /// The decoded query.
    #[serde(default, deserialize_with = "lenient")]
    pub query_params: StringMap,
    /// The `Content-Type` header.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// The sender's address.
    #[serde(default = "unknown_ip")]
    pub ip: String,
    /// The size of the body in bytes.
    #[serde(default, deserialize_with = "lenient")]
    pub size: u64,
    /// When it arrived, by the server's clock.
    #[serde(default, deserialize_with = "lenient")]
    pub received_at: Timestamp,
    /// Whether it is a webhook or a mail.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub kind: Option<RequestKind>,
    /// The parsed message, for mail.
    #[serde(default, deserialize_with = "lenient")]
    pub email: Option<Box<EmailCapture>>,
    /// The server's verdict on the signature; null until checked, or when nothing is checked.
    #[serde(default, deserialize_with = "lenient")]
    pub signature_verified: Option<bool>,
    /// Why the signature check failed, as JSON text with `code` and `message`.
    #[serde(default, deserialize_with = "lenient")]
    pub signature_error: Option<String>,
    /// The provider whose signature was checked.
    #[serde(default, deserialize_with = "lenient")]
    pub signing_provider: Option<String>,
    /// The provider that the request looks like.
    #[serde(default, deserialize_with = "lenient")]
    pub detected_provider: Option<String>,
    /// That provider's name for the event.
    #[serde(default, deserialize_with = "lenient")]
    pub detected_event: Option<String>,
    /// The codes and links in a mail.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub extracts: Option<EmailExtracts>,
    /// The values of the endpoint's named email fields.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub email_fields: Option<IndexMap<String, Option<String>>>,
    /// The new text of a reply, without the quote and the signature.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub reply_text: Option<String>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

fn root_path() -> String {
    "/".into()
}

fn unknown_ip() -> String {
    "unknown".into()
}

impl Request {
    /// The value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The body as text; empty when there is none.
    pub fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    /// The body exactly as it was sent.
    pub fn body_bytes(&self) -> Cow<'_, [u8]> {
        let exact = self.body_raw.as_ref().and_then(|raw| BASE64_STANDARD.decode(raw).ok());
        exact.map_or(Cow::Borrowed(self.text().as_bytes()), Cow::Owned)
    }

    /// The body parsed as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(crate::json::without_bom(self.text()))
            .map_err(|error| Error::invalid_input(format!("The body is not that JSON: {error}")))
    }

    /// Whether this is a mail. Old captures have no `kind`.
    pub fn is_email(&self) -> bool {
        match self.kind {
            Some(kind) => kind == RequestKind::Email,
            None => self.method == "EMAIL" && !self.path.starts_with('/'),
        }
    }
}
