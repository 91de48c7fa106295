use std::fmt;

use bytes::Bytes;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result, Secret, StringMap, json};

const PLAIN_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"];

/// What a request carries.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "super::attached::Written")]
pub enum Body {
    /// Text, sent unchanged.
    Text(String),
    /// Bytes, sent unchanged.
    #[serde(with = "super::response::base64_bytes")]
    Bytes(Bytes),
    /// A value, sent as JSON; or as a form, by the providers that send forms.
    Json(Value),
}

impl Body {
    /// Reads JSON text as a value, refusing an integer that would lose digits.
    pub fn parse_json(text: &str) -> Result<Self> {
        parse_exactly(text).map(Self::Json)
    }
}

fn parse_exactly(text: &str) -> Result<Value> {
    /// Beyond 64 bits an integer is read as a float, and then no longer appears in its source.
    fn is_rounded(value: &Value, text: &str) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| is_rounded(item, text)),
            Value::Object(members) => members.values().any(|member| is_rounded(member, text)),
            Value::Number(number) if number.is_f64() => number.as_f64().is_some_and(|float| {
                let spellings = || [json::number_text(float), number.to_string()];
                float.abs() >= 2f64.powi(63) && !spellings().iter().any(|one| text.contains(one))
            }),
            _ => false,
        }
    }
    let value = json::parse_document(text).filter(|value| !is_rounded(value, text));
    value.ok_or_else(|| {
        refuse(
            "invalid_body",
            "The body is not JSON of at most 127 levels whose integers fit 64 bits",
        )
        .with_hint("Pass it as text, which is sent unchanged")
    })
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Body {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Body".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let description = "Text or bytes, sent unchanged, or any other value, sent as JSON.";
        schemars::json_schema!({ "description": description, "x-native": true })
    }
}

impl Body {
    /// The bytes, for a signature over what someone else sends. A value has no exact bytes.
    pub fn into_exact(self) -> Result<Bytes> {
        match self {
            Self::Text(text) => Ok(text.into()),
            Self::Bytes(bytes) => Ok(bytes),
            Self::Json(_) => {
                Err(refuse("invalid_body", "A signature is over the body's exact bytes")
                    .with_hint("Pass the raw text or bytes, not parsed JSON"))
            }
        }
    }
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self::Json(value)
    }
}

/// What to send, and as which provider.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SendOptions {
    /// The HTTP method. The default is POST.
    pub method: Option<String>,
    /// Headers to add. They replace built ones of the same name, and do not affect the signature.
    pub headers: StringMap,
    /// The body. With a provider, the default is the template's sample payload.
    pub body: Option<Body>,
    /// The id of the provider to imitate, such as `stripe`.
    pub provider: Option<String>,
    /// The secret to sign with; for PayPal, the webhook id.
    pub secret: Option<Secret>,
    /// Which of the provider's samples to start from. The default is its first.
    pub template: Option<String>,
    /// The name of the event, where it should differ from the template's.
    pub event: Option<String>,
    /// The time to sign, in seconds since the epoch. The default is now.
    #[serde(deserialize_with = "crate::time::options::epoch_seconds")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::options::EpochSeconds>"))]
    pub timestamp: Option<i64>,
    /// The message id, for providers that sign one. The default is random.
    pub message_id: Option<String>,
    /// A test private key, with which Discord, SendGrid and PayPal requests are really signed.
    pub private_key: Option<Secret>,
    /// Fields to change in the sample, by path, such as `data.object.amount`.
    pub overrides: IndexMap<String, Value>,
}

/// Shows only the names of the headers, whose values are often credentials.
impl fmt::Debug for SendOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SendOptions")
            .field("method", &self.method)
            .field("headers", &self.headers.keys().collect::<Vec<_>>())
            .field("body", &self.body)
            .field("provider", &self.provider)
            .field("template", &self.template)
            .field("event", &self.event)
            .finish_non_exhaustive()
    }
}

impl SendOptions {
    /// A plain POST of `body`.
    pub fn body(body: impl Into<Body>) -> Self {
        Self { body: Some(body.into()), ..Self::default() }
    }

    /// Whether the built body is bytes rather than text, for languages that tell them apart.
    pub fn is_binary(&self) -> bool {
        self.provider.is_none() && matches!(self.body, Some(Body::Bytes(_)))
    }

    /// The default sample of `provider`, signed with `secret`.
    pub fn signed(provider: &str, secret: impl Into<Secret>) -> Self {
        Self { provider: Some(provider.to_owned()), secret: Some(secret.into()), ..Self::default() }
    }
}

/// A request that is ready to send.
#[derive(Clone, PartialEq)]
pub struct BuiltRequest {
    /// The HTTP method, in upper case.
    pub method: String,
    /// The URL, exactly as it was given.
    pub url: String,
    /// The headers.
    pub headers: StringMap,
    /// The body.
    pub body: Option<Bytes>,
}

impl BuiltRequest {
    /// The body as text, if there is one and it is UTF-8, as a provider's always is.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.body.as_ref()?).ok()
    }

    /// Sets a header, replacing any whose name differs only in case.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.headers.retain(|known, _| !known.eq_ignore_ascii_case(name));
        self.headers.insert(name.to_owned(), value.to_owned());
    }
}

/// Shows no values: a URL or a header can be a secret.
impl fmt::Debug for BuiltRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuiltRequest")
            .field("method", &self.method)
            .field("headers", &self.headers.keys())
            .field("body_bytes", &self.body.as_ref().map(Bytes::len))
            .finish_non_exhaustive()
    }
}

/// Builds a request without sending it. It needs no client and no runtime.
pub fn build_request(url: &str, options: &SendOptions) -> Result<BuiltRequest> {
    check_url(url)?;
    BuiltRequest::for_any_url(url, options)
}

impl BuiltRequest {
    /// Like [`build_request`], but the URL may be anything, such as a path for a test client.
    pub fn for_any_url(url: &str, options: &SendOptions) -> Result<Self> {
        let method = options.method.as_deref().unwrap_or("POST").to_ascii_uppercase();
        let mut request = match options.provider.as_deref() {
            #[cfg(feature = "providers")]
            Some(provider) => crate::providers::build(provider, method, url, options)?,
            #[cfg(not(feature = "providers"))]
            Some(_) => {
                return Err(refuse(
                    "unknown_provider",
                    "Signing needs the cargo feature `providers`",
                ));
            }
            None => plain(method, url, options)?,
        };
        options.headers.iter().for_each(|(name, value)| request.set_header(name, value));
        Ok(request)
    }
}

fn plain(method: String, url: &str, options: &SendOptions) -> Result<BuiltRequest> {
    if !PLAIN_METHODS.contains(&method.as_str()) {
        let message = format!("The method must be one of {}", PLAIN_METHODS.join(", "));
        return Err(refuse("invalid_method", message));
    }
    if options.template.is_some() || options.private_key.is_some() || !options.overrides.is_empty()
    {
        return Err(refuse(
            "missing_provider",
            "A template, private key or override needs a provider",
        ));
    }
    if options.secret.as_ref().is_some_and(|secret| !secret.expose().is_empty()) {
        return Err(refuse("missing_provider", "A secret signs nothing without a provider")
            .with_hint("Name the provider to sign as, such as stripe or standard-webhooks"));
    }
    let body = options.body.as_ref().map(|body| match body {
        Body::Text(text) => text.clone().into(),
        Body::Bytes(bytes) => bytes.clone(),
        Body::Json(value) => json::stringify(value).into(),
    });
    let headers = body.iter().map(|_| ("Content-Type".into(), "application/json".into())).collect();
    Ok(BuiltRequest { method, url: url.to_owned(), headers, body })
}

/// The URL is not repeated in the error, because its path is often a secret.
pub(crate) fn check_url(url: &str) -> Result<()> {
    let is_http =
        |scheme: &str| ["http", "https"].iter().any(|known| known.eq_ignore_ascii_case(scheme));
    match url.split_once(':').and_then(|(scheme, rest)| Some((scheme, rest.strip_prefix("//")?))) {
        Some((scheme, rest)) if is_http(scheme) && rest.starts_with(|c| !"/?#".contains(c)) => {
            Ok(())
        }
        _ => Err(invalid_url("it must start with http:// or https:// and a host")),
    }
}

pub(super) fn invalid_url(cause: impl fmt::Display) -> Error {
    refuse("invalid_url", format!("Invalid URL: {cause}"))
        .with_hint("Write it like http://localhost:3000/webhooks")
}

/// A mistake in the caller's arguments, under the code that every language shares.
pub(crate) fn refuse(code: &str, message: impl Into<String>) -> Error {
    Error::invalid_input(message).with_code(code)
}
