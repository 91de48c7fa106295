//! The one error type, which also crosses into other languages as data.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in the classes that callers handle differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument was refused before anything was sent.
    InvalidInput,
    /// There is neither an API key nor a saved connection.
    NotConnected,
    /// The server refused the credential (401), or no token could be had.
    Unauthorized,
    /// The resource does not exist, or is someone else's (404).
    NotFound,
    /// The server asked for a pause (429).
    RateLimited,
    /// Any other refusal by the account API.
    Api,
    /// A step of registration, claim or token exchange was refused.
    AgentAuth,
    /// A sandbox call was refused.
    Sandbox,
    /// A proof-of-work challenge is unacceptable.
    Pow,
    /// A call or a wait ran out of time.
    Timeout,
    /// The server could not be reached, or the connection broke.
    Network,
    /// The answer is not what the protocol describes, or is too large.
    InvalidResponse,
    /// A signed delivery does not verify.
    Verification,
    /// The caller cancelled the call.
    Cancelled,
    /// A fault in this library or in the machine under it.
    Internal,
}

/// The `X-RateLimit-*` headers of a refusal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RateLimit {
    /// Calls allowed in one window.
    pub limit: u64,
    /// Calls left in this window.
    pub remaining: u64,
    /// The end of the window, in seconds since the epoch.
    pub reset: u64,
}

/// A failure, with the server's code and the next step where they are known.
#[derive(Clone, PartialEq, Serialize, thiserror::Error)]
#[error("{}{}", self.message(), self.hint().map(|hint| format!(" — {hint}")).unwrap_or_default())]
#[serde(transparent)]
pub struct Error(Box<Record>);

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    code: Option<String>,
    hint: Option<String>,
    description: Option<String>,
    #[serde(rename = "retryAfterMs", with = "crate::time::optional_millis")]
    retry_after: Option<Duration>,
    #[serde(rename = "timeoutMs", with = "crate::time::optional_millis")]
    timeout: Option<Duration>,
    rate_limit: Option<RateLimit>,
    details: Map<String, Value>,
}

impl Error {
    /// An error of `kind`. The message must hold no secret.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Record {
            kind,
            message: message.into(),
            status: None,
            code: None,
            hint: None,
            description: None,
            retry_after: None,
            timeout: None,
            rate_limit: None,
            details: Map::new(),
        }))
    }

    /// An argument that cannot be used.
    pub fn invalid_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What happened, without the hint.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The HTTP status, when a server answered.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The code to branch on, such as `invalid_grant`.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// What to do next.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The server's own prose about the code.
    pub fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// How long the server asked the caller to pause.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// The time limit that ran out.
    pub fn timeout(&self) -> Option<Duration> {
        self.0.timeout
    }

    /// The state of the rate limit that refused the call.
    pub fn rate_limit(&self) -> Option<RateLimit> {
        self.0.rate_limit
    }

    /// The rest of the server's answer. It can hold a claim token, so it is never printed.
    pub fn details(&self) -> &Map<String, Value> {
        &self.0.details
    }

    /// Whether the same call may succeed later: a network fault, a slow answer, 429 or 5xx.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind(), ErrorKind::Network | ErrorKind::Timeout)
            || matches!(self.status(), Some(408 | 429 | 500..))
    }

    /// Whether a wait should go on. A gateway may answer 200 with a page of its own for a while.
    pub(crate) fn may_pass(&self) -> bool {
        self.is_transient() || self.has_code("invalid_response")
    }

    /// Whether this is a 404 with no reason in it, as from a tunnel or gateway that is down.
    pub(crate) fn is_bare_404(&self) -> bool {
        self.status() == Some(404)
            && matches!(self.code(), None | Some("http_404"))
            && self.description().is_none()
    }

    /// Whether the error carries `code`.
    pub fn has_code(&self, code: &str) -> bool {
        self.code() == Some(code)
    }

    /// Changes the class.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Sets the HTTP status.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Sets the code.
    #[must_use]
    pub fn with_code(mut self, code: impl Into<String>) -> Self {
        self.0.code = Some(code.into());
        self
    }

    /// Sets the next step.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Sets the time limit that ran out.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.0.timeout = Some(timeout);
        self
    }

    /// Sets the pause that the server asked for, and the limit behind it.
    #[must_use]
    pub fn with_retry(mut self, after: Option<Duration>, limit: Option<RateLimit>) -> Self {
        self.0.retry_after = after;
        self.0.rate_limit = limit;
        self
    }

    /// Sets the server's prose and the rest of its answer.
    #[must_use]
    pub fn with_details(mut self, description: Option<String>, rest: Map<String, Value>) -> Self {
        self.0.description = description;
        self.0.details = rest;
        self
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("status", &self.status())
            .field("code", &self.code())
            .field("message", &self.message())
            .field("hint", &self.hint())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Error {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Error".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "object", "x-native": true })
    }
}
