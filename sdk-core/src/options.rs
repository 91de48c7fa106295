//! What a caller can set on a client.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Callback, Error, Secret, agent::ClaimAttempt};

/// Options for every kind of client. Each has a default, and some read a variable.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ClientOptions {
    /// The account's API key. Default: `WHK_API_KEY`, then the saved connection.
    pub api_key: Option<Secret>,
    /// The app's URL. Default: `WHK_BASE_URL`, `WHK_API_URL`, then `https://webhooks.cc`.
    pub base_url: Option<String>,
    /// The capture URL's origin. Default: `WHK_WEBHOOK_URL`, then what the server reports.
    pub webhook_url: Option<String>,
    /// The time allowed for each attempt. Default: 30 s.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
    /// When to repeat a failed call. Default: never.
    pub retry: Option<RetryOptions>,
    /// The domain of capture addresses. Default: `mailhooks.cc`.
    pub email_domain: Option<String>,
    /// The agent's name, which a person sees when they connect it.
    pub client_name: Option<String>,
    /// Where registrations are kept: a path, or false for nowhere. Default: the shared file.
    pub credentials_file: Option<CredentialsFile>,
    /// A proxy URL. Default: `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    pub proxy: Option<Secret>,
    /// A PEM file of certificate authorities to trust besides the system's.
    pub ca_file: Option<PathBuf>,
    /// The `User-Agent` header. Default: this SDK's name and version.
    pub user_agent: Option<String>,
    /// Supplies the bearer token before each call, in place of an API key.
    #[serde(skip)]
    pub get_access_token: Option<Callback<TokenRequest, Secret>>,
    /// Runs once when the person turns out to have disconnected this agent.
    #[serde(skip)]
    pub on_revoked: Option<Callback<()>>,
    /// Shows the link and the code, when an identity assertion needs the owner's approval.
    #[serde(skip)]
    pub on_interaction: Option<Callback<ClaimAttempt>>,
    /// Observers of each attempt.
    #[serde(skip)]
    pub hooks: ClientHooks,
}

/// Where registrations are kept between runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "a path, true for the shared file, or false for none")]
pub enum CredentialsFile {
    /// True for the file that every tool shares; false to keep them in memory only.
    Shared(bool),
    /// A file of the caller's choice.
    Path(PathBuf),
}

impl CredentialsFile {
    /// Keep registrations in memory only.
    pub const NONE: Self = Self::Shared(false);
}

impl<P: Into<PathBuf>> From<P> for CredentialsFile {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

/// When to repeat a failed call. Calls that are not idempotent are repeated only after a 429.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct RetryOptions {
    /// Attempts in all, the first included. Default: 1.
    pub max_attempts: Option<u32>,
    /// The first pause, which doubles up to 30 s, with jitter. Default: 1 s.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    #[serde(alias = "backoffMs")]
    pub backoff: Option<Duration>,
    /// The statuses worth another attempt. Default: 429, 500, 502, 503 and 504.
    pub retry_on: Option<Vec<u16>>,
}

/// What the client needs from `get_access_token`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TokenRequest {
    /// Whether the server has just refused the last token.
    pub force_refresh: bool,
}

/// Observers of each attempt. Their failures are ignored.
#[derive(Debug, Clone, Default)]
pub struct ClientHooks {
    /// Runs before an attempt.
    pub on_request: Option<Callback<RequestHookInfo>>,
    /// Runs after an attempt that succeeded.
    pub on_response: Option<Callback<ResponseHookInfo>>,
    /// Runs after an attempt that failed.
    pub on_error: Option<Callback<ErrorHookInfo>>,
}

/// An attempt that is about to start.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestHookInfo {
    /// The HTTP method.
    pub method: String,
    /// The full URL.
    pub url: String,
}

/// An attempt that succeeded.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResponseHookInfo {
    /// The HTTP method.
    pub method: String,
    /// The full URL.
    pub url: String,
    /// The HTTP status.
    pub status: u16,
    /// How long it took, in milliseconds.
    pub duration_ms: f64,
}

/// An attempt that failed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ErrorHookInfo {
    /// The HTTP method.
    pub method: String,
    /// The full URL.
    pub url: String,
    /// Why it failed.
    pub error: Error,
    /// How long it took, in milliseconds.
    pub duration_ms: f64,
}
