//! How a command fails: a code, a message and the exit status that scripts branch on.

use std::io;

use serde::Serialize;
use webhooks_cc::{Error, ErrorKind};

/// The result of a command.
pub type Outcome<T = ()> = Result<T, Failure>;

/// The class of a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// Whoever read stdout has gone, as `head` does. That is no error.
    OutputClosed,
    Error,
    BadRequest,
    Usage,
    NotLoggedIn,
    Unauthorized,
    ConnectionRevoked,
    NotFound,
    Forbidden,
    RateLimited,
    ServerError,
    NetworkError,
    RequestTimeout,
    Timeout,
}

impl Code {
    fn exit(self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Error | Self::BadRequest => 1,
            Self::Usage => 2,
            Self::NotLoggedIn | Self::Unauthorized | Self::ConnectionRevoked => 3,
            Self::NotFound => 4,
            Self::Forbidden => 5,
            Self::RateLimited => 6,
            Self::ServerError | Self::NetworkError | Self::RequestTimeout => 7,
            Self::Timeout => 8,
        }
    }

    fn of(error: &Error) -> Self {
        match (error.kind(), error.status()) {
            _ if error.has_code("invalid_grant") => Self::ConnectionRevoked,
            (_, Some(408)) => Self::RequestTimeout,
            _ if error.has_code("request_timeout") => Self::RequestTimeout,
            _ if error.has_code("timeout") => Self::Timeout,
            (ErrorKind::Timeout, _) => Self::Timeout,
            (ErrorKind::InvalidInput, _) => Self::Usage,
            (ErrorKind::NotConnected, _) => Self::NotLoggedIn,
            (ErrorKind::Network, _) => Self::NetworkError,
            (ErrorKind::Unauthorized, _) | (_, Some(401)) => Self::Unauthorized,
            (ErrorKind::NotFound, _) | (_, Some(404 | 410)) => Self::NotFound,
            (_, Some(402 | 403)) => Self::Forbidden,
            (_, Some(429)) => Self::RateLimited,
            (_, Some(500..)) => Self::ServerError,
            (_, Some(400..)) => Self::BadRequest,
            _ => Self::Error,
        }
    }
}

/// What `--json` prints on stderr under `error`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub exit: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
}

impl Failure {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message, exit: code.exit(), status: None, hint: None, retry_after: None }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// A failed attempt to do something, such as "read body.json", on this machine.
    pub fn io(action: impl std::fmt::Display, cause: &io::Error) -> Self {
        Self::new(Code::Error, format!("Could not {action}: {cause}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = Code::of(&error);
        // Scripts look for the server's own code, or `timeout`, at the start of the message.
        let prefix = match error.kind() {
            _ if code == Code::Timeout => Some("timeout"),
            ErrorKind::Sandbox | ErrorKind::AgentAuth => error.code(),
            _ => None,
        };
        let message = match prefix.filter(|prefix| !error.message().starts_with(prefix)) {
            Some(prefix) => format!("{prefix}: {}", error.message()),
            None => error.message().to_owned(),
        };
        Self {
            status: error.status().filter(|&status| status != 0),
            hint: error.hint().map(str::to_owned),
            retry_after: error.retry_after().map(|pause| pause.as_secs_f64().ceil() as u64),
            ..Self::new(code, message)
        }
    }
}
