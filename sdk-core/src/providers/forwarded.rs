//! Deliveries that webhooks.cc itself forwards, signed with the destination's secret.

use std::{borrow::Cow, sync::LazyLock};

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{
    FailureReason, Webhook,
    keys::Mac,
    refuse,
    schemes::recipe::{Message, Recipe, STANDARD_WEBHOOKS, SignedHeaders},
    skim::Skim,
    verdict::{Failure, Stop},
};
use crate::{Error, ErrorKind, Result, Timestamp, json};

const ENDPOINT: &str = "webhooks-cc-endpoint";
const ATTEMPT: &str = "webhooks-cc-attempt";

/// A request forwarded as received keeps the sender's own headers, so its signature has others.
const RELAYED: Recipe = Recipe {
    headers: SignedHeaders {
        signature: "webhooks-cc-signature",
        time: Some("webhooks-cc-received-at"),
        id: Some("webhooks-cc-request-id"),
    },
    ..STANDARD_WEBHOOKS
};

/// The kinds of JSON that a destination can receive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Forwarded {
    /// An `email.received` event.
    Email,
    /// A `request.received` event.
    Request,
    /// Any JSON, such as the output of a body template.
    Json,
}

impl Forwarded {
    /// Verifies a delivery and gives its JSON as text, for a caller with a parser of its own.
    pub fn verify<'a>(self, secret: &str, webhook: &Webhook<'a>) -> Result<Cow<'a, str>> {
        authenticate(&STANDARD_WEBHOOKS, secret, webhook, true)?;
        let text = webhook.body.text()?;
        let (kind, names): (&str, &[&str]) = match self {
            _ if is_too_deep(&text) => return Err(invalid_payload("JSON of at most 127 levels")),
            Self::Email => ("email.received", &["id", "address"]),
            Self::Request => ("request.received", &["id", "method", "path"]),
            Self::Json if serde_json::from_str::<&RawValue>(&text).is_ok() => return Ok(text),
            Self::Json => return Err(invalid_payload("JSON")),
        };
        if is_event(&text, kind, names).unwrap_or(false) {
            Ok(text)
        } else {
            Err(invalid_payload(&format!("an event of the type {kind}")))
        }
    }

    /// Any of the four verifiers by name, for a binding: `email`, `request`, `json` or `relayed`.
    /// The last gives the JSON of a [`RelayedRequestInfo`].
    pub fn verify_named<'a>(
        name: &str,
        secret: &str,
        webhook: &Webhook<'a>,
    ) -> Result<Cow<'a, str>> {
        match name {
            "email" => Self::Email.verify(secret, webhook),
            "request" => Self::Request.verify(secret, webhook),
            "json" => Self::Json.verify(secret, webhook),
            "relayed" => {
                Ok(serde_json::json!(verify_relayed_request(secret, webhook)?).to_string().into())
            }
            _ => {
                Err(refuse("unknown_kind", "A delivery's kind is email, request, json or relayed"))
            }
        }
    }

    fn parse(self, secret: &str, webhook: &Webhook) -> Result<Value> {
        json::parse(&self.verify(secret, webhook)?).ok_or_else(|| invalid_payload("JSON"))
    }

    /// Every header that the four forwarding verifiers read, in lower case.
    pub fn headers_read() -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            [STANDARD_WEBHOOKS.headers_read(), RELAYED.headers_read(), vec![ENDPOINT, ATTEMPT]]
                .concat()
        });
        &NAMES
    }
}

fn is_event(text: &str, kind: &str, names: &[&str]) -> Option<bool> {
    let event = Skim::new(text)?;
    let data = Skim::new(event.raw("data")?)?;
    Some(
        event.string("type")? == kind
            && event.opens_with("timestamp", &['"'])
            && names.iter().all(|name| data.opens_with(name, &['"']))
            && data.opens_with("headers", &['{', '[']),
    )
}

/// Skimming has no limit of depth, but the parser that the text goes to next may overflow.
fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string && depth == json::MAX_DEPTH => return true,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// Verifies a forwarded email and gives its `email.received` event.
///
/// A delivery that fails is an error of the kind [`ErrorKind::Verification`], with the code
/// `missing_headers`, `timestamp_out_of_range`, `invalid_signature` or `invalid_payload`.
pub fn verify_forwarded_email(secret: &str, webhook: &Webhook) -> Result<Value> {
    Forwarded::Email.parse(secret, webhook)
}

/// Like [`verify_forwarded_email`], for a `request.received` event.
pub fn verify_forwarded_request(secret: &str, webhook: &Webhook) -> Result<Value> {
    Forwarded::Request.parse(secret, webhook)
}

/// Like [`verify_forwarded_email`], for any JSON.
pub fn verify_forwarded_json(secret: &str, webhook: &Webhook) -> Result<Value> {
    Forwarded::Json.parse(secret, webhook)
}

/// What webhooks.cc adds to a request that it forwards as received.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RelayedRequestInfo {
    /// The capture's id. Retries repeat it, so it tells a duplicate from a new request.
    pub request_id: String,
    /// When the request was captured, in ISO 8601.
    pub received_at: String,
    /// The endpoint's slug. It is not signed.
    pub endpoint: Option<String>,
    /// Which try this is, from 1. It is not signed.
    pub attempt: Option<u64>,
}

/// Verifies a request that was forwarded as received. Its signed time is that of the capture, which
/// retries keep, so it has no limit of age.
pub fn verify_relayed_request(secret: &str, webhook: &Webhook) -> Result<RelayedRequestInfo> {
    let (request_id, received_at) = authenticate(&RELAYED, secret, webhook, false)?;
    let attempt = webhook.headers.filled(ATTEMPT).and_then(|text| json::parse_number(&text));
    Ok(RelayedRequestInfo {
        request_id,
        received_at,
        endpoint: webhook.headers.filled(ENDPOINT).map(Cow::into_owned),
        attempt: attempt.filter(|n| *n >= 1.0 && n.fract() == 0.0).map(|n| n as u64),
    })
}

/// Checks headers, age and signature in that order, and gives the signed id and time.
fn authenticate(
    recipe: &Recipe,
    secret: &str,
    webhook: &Webhook,
    expires: bool,
) -> Result<(String, String)> {
    let mac = key(secret)?;
    let body = webhook.body.bytes()?;
    let sent = recipe.read_headers(webhook).map_err(rejection)?;
    if expires {
        webhook.check_age(&sent.time, recipe.unit).map_err(rejection)?;
    }
    let message = Message { id: &sent.id, time: &sent.time, ..Message::of(body) };
    if !recipe.offers(&sent.signature, &recipe.digest(&mac, &message)) {
        return Err(rejection(Failure::Mismatch.into()));
    }
    Ok((sent.id.into_owned(), sent.time.into_owned()))
}

fn key(secret: &str) -> Result<Mac> {
    if secret.is_empty() {
        return Err(refuse("missing_secret", "The forwarding secret is empty")
            .with_hint("Read it from the endpoint's forwarding settings or the destination"));
    }
    Mac::from_whsec(secret)
}

fn rejection(stop: Stop) -> Error {
    let failure = match stop {
        Stop::Invalid(failure) => failure,
        Stop::Error(error) => return error,
    };
    let code = match failure.reason() {
        FailureReason::MissingHeader => "missing_headers",
        FailureReason::Mismatch => "invalid_signature",
        _ => "timestamp_out_of_range",
    };
    Error::new(ErrorKind::Verification, failure.to_string()).with_code(code)
}

fn invalid_payload(expected: &str) -> Error {
    Error::new(
        ErrorKind::Verification,
        format!("The signature is right, but the body is not {expected}"),
    )
    .with_code("invalid_payload")
}

/// The three `webhook-*` headers with which a server forwards JSON.
pub fn sign_forwarded(
    secret: &str,
    id: &str,
    at: Timestamp,
    body: &[u8],
) -> Result<Vec<(&'static str, String)>> {
    sign(&STANDARD_WEBHOOKS, secret, id, &at.as_secs().to_string(), body)
}

/// The three signed `webhooks-cc-*` headers with which a server forwards a request as received.
pub fn sign_relayed(
    secret: &str,
    request_id: &str,
    received_at: Timestamp,
    body: &[u8],
) -> Result<Vec<(&'static str, String)>> {
    sign(&RELAYED, secret, request_id, &received_at.to_iso(), body)
}

fn sign(
    recipe: &Recipe,
    secret: &str,
    id: &str,
    time: &str,
    body: &[u8],
) -> Result<Vec<(&'static str, String)>> {
    Ok(recipe.sign(&key(secret)?, &Message { id, time, ..Message::of(body) }))
}
