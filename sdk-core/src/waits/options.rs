use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Callback, Matcher, Request, Timestamp};

/// What to wait for, and how long.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct WaitOptions {
    /// How long to wait. Default: 30 s, or 60 s for mail.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
    /// The pause between polls, where there is no stream. Default: short at first, then longer.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub poll_interval: Option<Duration>,
    /// The earliest arrival that counts. Default: five minutes ago, by the server's clock.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// What a capture must look like. Default: any capture.
    #[serde(rename = "match")]
    pub matcher: Option<Matcher>,
    /// A further test of the caller's, which may be async. Its failure ends the wait.
    #[serde(skip)]
    pub predicate: Option<Callback<Request, bool>>,
}

impl WaitOptions {
    /// Waits for captures that satisfy `matcher`.
    pub fn matching(matcher: Matcher) -> Self {
        Self { matcher: Some(matcher), ..Self::default() }
    }

    /// Sets how long to wait.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Sets the earliest arrival that counts.
    #[must_use]
    pub fn since(mut self, since: Timestamp) -> Self {
        self.since = Some(since);
        self
    }
}

/// Where a watch starts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct WatchOptions {
    /// The earliest arrival that counts. Default: whatever arrives after this call.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// The pause between polls, where there is no stream. Default: short at first, then longer.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub poll_interval: Option<Duration>,
}

pub(crate) fn clamp_poll_interval(interval: Duration) -> Duration {
    interval.clamp(Duration::from_millis(10), Duration::from_secs(60))
}
