//! The hosted service's rate limits, as sliding windows on the server's clock.

use std::{
    collections::{HashMap, VecDeque},
    convert::Infallible,
    time::Duration,
};

use axum::{
    http::{HeaderMap, HeaderName},
    response::{IntoResponseParts, ResponseParts},
};
use parking_lot::Mutex;
use webhooks_cc::Timestamp;

use crate::{
    app::App,
    http::{Outcome, Refusal},
};

/// The key of limits that are per address: the API port is loopback, so all callers share one.
pub(crate) const LOOPBACK: &str = "loopback";

/// At most `calls` in any `window`. Each module declares its own.
pub(crate) struct Limit {
    name: &'static str,
    calls: usize,
    window: Duration,
}

impl Limit {
    pub(crate) const fn new(name: &'static str, calls: usize, window: Duration) -> Self {
        Self { name, calls, window }
    }
}

/// For each limit and key, when each counted call leaves the window.
#[derive(Default)]
pub(crate) struct Windows(Mutex<HashMap<(&'static str, String), VecDeque<Timestamp>>>);

/// The `X-RateLimit-*` headers of a call; none without hosted limits.
#[derive(Default)]
pub(crate) struct Allowance(HeaderMap);

/// A call that a limit refused.
pub(crate) struct Exceeded {
    wait: Duration,
    allowance: Allowance,
}

impl Windows {
    /// Counts a call, unless the limit refuses it.
    pub(crate) fn take(
        &self,
        limit: &Limit,
        key: &str,
        now: Timestamp,
    ) -> Result<Allowance, Exceeded> {
        let mut windows = self.0.lock();
        let window = windows.entry((limit.name, key.to_owned())).or_default();
        window.retain(|&leaves| leaves > now);
        let is_allowed = window.len() < limit.calls;
        if is_allowed {
            window.push_back(now + limit.window);
        }
        let reset = window.front().copied().unwrap_or(now);
        let allowance = Allowance(HeaderMap::from_iter([
            (HeaderName::from_static("x-ratelimit-limit"), limit.calls.into()),
            (HeaderName::from_static("x-ratelimit-remaining"), (limit.calls - window.len()).into()),
            (
                HeaderName::from_static("x-ratelimit-reset"),
                (reset + Duration::from_millis(999)).as_secs().into(),
            ),
        ]));
        if is_allowed { Ok(allowance) } else { Err(Exceeded { wait: reset.since(now), allowance }) }
    }

    pub(crate) fn clear(&self, limit: &Limit, key: &str) {
        self.0.lock().remove(&(limit.name, key.to_owned()));
    }

    /// Forgets the keys that have no call left in their window.
    pub(crate) fn sweep(&self, now: Timestamp) {
        self.0.lock().retain(|_, window| window.back().is_some_and(|&leaves| leaves > now));
    }
}

impl App {
    /// Counts a call against one of the hosted service's limits, if those apply.
    pub(crate) fn limit(&self, limit: &Limit, key: &str) -> Result<Allowance, Exceeded> {
        if self.options.hosted_limits {
            self.windows.take(limit, key, self.clock.now())
        } else {
            Ok(Allowance::default())
        }
    }

    /// As [`Self::limit`], refusing in the words of the account API.
    pub(crate) fn limit_account(&self, limit: &Limit, account: &str) -> Outcome<Allowance> {
        self.limit(limit, account).map_err(|Exceeded { wait, allowance }| {
            Refusal::plain(429, "Too many requests").retry_after(wait).headers(allowance.0)
        })
    }
}

impl Exceeded {
    /// The refusal as the OAuth routes give it, with `Retry-After` alone.
    pub(crate) fn bare(&self) -> Refusal {
        Refusal::coded(429, "rate_limited", "Too many requests. Wait for Retry-After seconds.")
            .retry_after(self.wait)
    }
}

impl From<Exceeded> for Refusal {
    fn from(exceeded: Exceeded) -> Self {
        exceeded.bare().headers(exceeded.allowance.0)
    }
}

impl IntoResponseParts for Allowance {
    type Error = Infallible;

    fn into_response_parts(self, parts: ResponseParts) -> Result<ResponseParts, Infallible> {
        self.0.into_response_parts(parts)
    }
}
