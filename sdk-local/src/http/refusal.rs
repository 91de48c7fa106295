//! An answer that is not a success.

use std::{fmt::Display, time::Duration};

use axum::{
    Json,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Map, Value, json};
use webhooks_cc::{Error, ErrorKind};

pub(crate) type Outcome<T> = Result<T, Refusal>;

#[derive(Debug)]
pub(crate) struct Refusal(Box<Parts>);

#[derive(Debug)]
struct Parts {
    status: StatusCode,
    headers: HeaderMap,
    body: Map<String, Value>,
}

impl Refusal {
    /// `{"error": …}`, as the account API and the capture URL refuse.
    pub(crate) fn plain(status: u16, error: impl Into<String>) -> Self {
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let body = Map::from_iter([("error".into(), Value::String(error.into()))]);
        Self(Box::new(Parts { status, headers: HeaderMap::new(), body }))
    }

    /// A code and its description, as the agent routes refuse.
    pub(crate) fn coded(status: u16, code: &str, description: impl Into<String>) -> Self {
        Self::plain(status, code).members(json!({ "error_description": description.into() }))
    }

    pub(crate) fn invalid_request(description: impl Into<String>) -> Self {
        Self::coded(400, "invalid_request", description)
    }

    /// A fault of the server or its machine, such as a full disk.
    pub(crate) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "the local server failed");
        Self::coded(500, "server_error", format!("The local server failed: {cause}"))
    }

    pub(crate) fn status(&self) -> StatusCode {
        self.0.status
    }

    /// Adds the members of a JSON object to the body.
    pub(crate) fn members(mut self, object: Value) -> Self {
        if let Value::Object(members) = object {
            self.0.body.extend(members);
        }
        self
    }

    pub(crate) fn headers(mut self, headers: HeaderMap) -> Self {
        self.0.headers.extend(headers);
        self
    }

    /// Asks for a pause, rounded up to whole seconds.
    pub(crate) fn retry_after(mut self, wait: Duration) -> Self {
        let seconds = wait.as_secs() + u64::from(wait.subsec_nanos() > 0);
        self.0.headers.insert(header::RETRY_AFTER, seconds.into());
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Parts { status, headers, body } = *self.0;
        (status, headers, Json(body)).into_response()
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::internal(error)
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

/// The handle's methods share their logic with the routes, and so their refusals.
impl From<Refusal> for Error {
    fn from(Refusal(parts): Refusal) -> Self {
        let kind = match parts.status.as_u16() {
            400 => ErrorKind::InvalidInput,
            404 => ErrorKind::NotFound,
            500.. => ErrorKind::Internal,
            _ => ErrorKind::Api,
        };
        let text = |name: &str| parts.body.get(name).and_then(Value::as_str);
        let error = text("error").unwrap_or_default();
        match text("error_description") {
            Some(description) => Self::new(kind, description).with_code(error),
            None => Self::new(kind, error),
        }
        .with_status(parts.status.as_u16())
    }
}
