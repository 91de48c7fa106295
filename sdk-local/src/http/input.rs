//! Bodies and queries.

use std::{collections::HashMap, convert::Infallible};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, FromRequestParts, Request},
    http::{header, request::Parts},
};
use futures_util::StreamExt;
use serde_json::{Map, Value};
use tokio::time::timeout;
use webhooks_cc::Timestamp;

use super::{Outcome, READ_TIME, Refusal};

const MAX_AGENT_BODY: usize = 16 << 10;
/// How much of an oversized body is read and thrown away, so that its sender gets the refusal
/// rather than a reset connection.
const MAX_DISCARDED: usize = 32 << 20;
/// The last moment that JavaScript's `Date` holds.
const MAX_TIMESTAMP: f64 = 8.64e15;

/// Reads a whole body of at most `limit` bytes.
pub(crate) async fn read_body(body: Body, limit: usize) -> Outcome<Bytes> {
    let too_large = || Refusal::plain(413, format!("The body is over {limit} bytes"));
    if body.size_hint().lower() > MAX_DISCARDED as u64 {
        return Err(too_large());
    }
    let too_slow =
        |_| Refusal::plain(408, format!("The body took over {} s to arrive", READ_TIME.as_secs()));
    timeout(READ_TIME, gather(body, limit)).await.map_err(too_slow)??.ok_or_else(too_large)
}

/// The body, or nothing if it is over `limit`.
async fn gather(body: Body, limit: usize) -> Outcome<Option<Bytes>> {
    let mut stream = body.into_data_stream();
    // Most bodies come in one piece, which is not copied.
    let (mut first, mut joined, mut size) = (Bytes::new(), Vec::new(), 0);
    while size <= MAX_DISCARDED
        && let Some(chunk) = stream.next().await
    {
        let chunk = chunk.map_err(|_| Refusal::plain(400, "The body was cut short"))?;
        size += chunk.len();
        if size == chunk.len() {
            first = chunk;
        } else if size <= limit {
            joined.extend_from_slice(&std::mem::take(&mut first));
            joined.extend_from_slice(&chunk);
        }
    }
    Ok((size <= limit).then(|| if joined.is_empty() { first } else { joined.into() }))
}

/// The members of a JSON object or a form.
#[derive(Default)]
pub(crate) struct Fields(pub(crate) Map<String, Value>);

impl Fields {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// A member that is a string.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }
}

/// The body of an account route: a JSON object, or nothing.
pub(crate) async fn account_body(body: Body, limit: usize) -> Outcome<Fields> {
    let bytes = read_body(body, limit).await?;
    if bytes.is_empty() {
        return Ok(Fields::default());
    }
    match serde_json::from_slice(&bytes) {
        Ok(Value::Object(members)) => Ok(Fields(members)),
        Ok(_) => Err(Refusal::plain(400, "Expected JSON object")),
        Err(_) => Err(Refusal::plain(400, "Invalid JSON")),
    }
}

/// The body of an agent route: a JSON object.
pub(crate) struct AgentBody(pub(crate) Fields);

/// The body of an OAuth route: a form or a JSON object.
pub(crate) struct TokenBody(pub(crate) Fields);

async fn agent_fields(body: Body, is_form: bool) -> Outcome<Fields> {
    let bytes = read_body(body, MAX_AGENT_BODY).await.ok().filter(|bytes| !bytes.is_empty());
    let members = bytes.and_then(|bytes| {
        if is_form {
            let pairs = form_urlencoded::parse(&bytes).into_owned();
            Some(pairs.map(|(name, value)| (name, Value::String(value))).collect())
        } else {
            serde_json::from_slice(&bytes).ok()
        }
    });
    let refusal = || Refusal::invalid_request("The body must be a JSON object of at most 16 KiB.");
    members.map(Fields).ok_or_else(refusal)
}

impl<S: Sync> FromRequest<S> for AgentBody {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Outcome<Self> {
        agent_fields(request.into_body(), false).await.map(Self)
    }
}

impl<S: Sync> FromRequest<S> for TokenBody {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Outcome<Self> {
        let is_form = request.headers().get(header::CONTENT_TYPE).is_some_and(|value| {
            value.as_bytes().to_ascii_lowercase().starts_with(b"application/x-www-form-urlencoded")
        });
        agent_fields(request.into_body(), is_form).await.map(Self)
    }
}

/// A query string. The readers take the refusal to give, since each route words its own.
pub(crate) struct Query(HashMap<String, String>);

impl Query {
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A number from `least` to `most`, rounded down.
    pub(crate) fn number(
        &self,
        name: &str,
        (least, most): (f64, f64),
        refusal: impl FnOnce() -> Refusal,
    ) -> Outcome<Option<i64>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
        number.map(|number: f64| Some(number as i64)).ok_or_else(refusal)
    }

    pub(crate) fn time(
        &self,
        name: &str,
        refusal: impl FnOnce() -> Refusal,
    ) -> Outcome<Option<Timestamp>> {
        Ok(self.number(name, (0.0, MAX_TIMESTAMP), refusal)?.map(Timestamp::from_millis))
    }

    /// `limit`: at least 1, and clamped to `most`.
    pub(crate) fn limit(
        &self,
        default: i64,
        most: i64,
        refusal: impl FnOnce() -> Refusal,
    ) -> Outcome<i64> {
        Ok(self.number("limit", (1.0, f64::MAX), refusal)?.map_or(default, |limit| limit.min(most)))
    }
}

impl<S: Sync> FromRequestParts<S> for Query {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let query = parts.uri.query().unwrap_or_default();
        Ok(Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_body_that_drips_is_refused_in_time() {
        let drops = futures_util::stream::repeat("x").then(async |drop| {
            tokio::time::sleep(READ_TIME / 10).await;
            Ok::<_, Infallible>(drop)
        });
        let refusal = read_body(Body::from_stream(drops), 1 << 20).await.unwrap_err();
        assert_eq!(axum::response::IntoResponse::into_response(refusal).status(), 408);
    }
}
