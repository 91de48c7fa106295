use std::time::Duration;

use crate::{Error, RetryOptions};

const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// A longer pause is the caller's decision; the error carries it.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(super) struct RetryPolicy {
    max_attempts: u32,
    backoff: Duration,
    statuses: Vec<u16>,
}

impl RetryPolicy {
    pub(super) fn new(options: RetryOptions) -> Self {
        Self {
            max_attempts: options.max_attempts.unwrap_or(1),
            backoff: options.backoff.unwrap_or(Duration::from_secs(1)),
            statuses: options.retry_on.unwrap_or_else(|| vec![429, 500, 502, 503, 504]),
        }
    }

    /// The pause before another attempt, if the failed one (counted from 1) earns it.
    pub(super) fn pause(&self, attempt: u32, error: &Error, idempotent: bool) -> Option<Duration> {
        let is_worth_it = match error.status() {
            // A 429 comes before any work is done, so any call may be repeated.
            Some(status) => self.statuses.contains(&status) && (idempotent || status == 429),
            None => idempotent && error.is_transient(),
        };
        let pause = error.retry_after().unwrap_or(backoff_with_jitter(self.backoff, attempt));
        (is_worth_it && attempt < self.max_attempts && pause <= MAX_RETRY_AFTER).then_some(pause)
    }
}

/// Doubles `first` for each attempt after the first, then takes up to a quarter off at random.
pub(crate) fn backoff_with_jitter(first: Duration, attempt: u32) -> Duration {
    let doubled = first.saturating_mul(2u32.saturating_pow(attempt.saturating_sub(1)));
    doubled.min(MAX_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0)
}
