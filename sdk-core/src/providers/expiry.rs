//! How long a signature stays good.

use std::time::Duration;

use super::{
    Webhook, refuse,
    verdict::{Failure, Verdict},
};
use crate::{Result, json};

/// The limit on the distance between a signed timestamp and the present.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expiry {
    /// At most this far, in either direction.
    Within(Duration),
    /// No limit.
    Never,
}

impl Default for Expiry {
    fn default() -> Self {
        Self::Within(Duration::from_secs(300))
    }
}

impl Expiry {
    /// Reads the two options that every language offers. Only `ignore_age` lifts the limit.
    pub fn new(tolerance_seconds: Option<f64>, ignore_age: bool) -> Result<Self> {
        let tolerance =
            tolerance_seconds.map(Duration::try_from_secs_f64).transpose().map_err(|_| {
                refuse(
                    "invalid_tolerance",
                    "The tolerance must be a finite number of seconds, 0 or more",
                )
                .with_hint("To accept a signature of any age, use the option that ignores age")
            })?;
        Ok(if ignore_age {
            Self::Never
        } else {
            tolerance.map_or_else(Self::default, Self::Within)
        })
    }
}

/// What a provider's timestamps count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Seconds,
    Millis,
}

impl Webhook<'_> {
    /// Judges the age of a timestamp, given as the text that was signed.
    pub(super) fn check_age(&self, timestamp: &str, unit: Unit) -> Verdict {
        let Expiry::Within(tolerance) = self.expiry else { return Ok(()) };
        let scale = if unit == Unit::Seconds { 1000.0 } else { 1.0 };
        let signed_at = json::parse_number(timestamp)
            .map(|number| number * scale)
            .filter(|millis| millis.is_finite())
            .ok_or(Failure::InvalidTimestamp)?;
        let age_seconds = (self.now().unless_seconds()?.as_millis() as f64 - signed_at) / 1000.0;
        // Compared in whole microseconds, so that a tolerance such as 0.3 s holds at its edge.
        if (age_seconds.abs() * 1e6).round() > (tolerance.as_secs_f64() * 1e6).round() {
            return Err(Failure::OutOfWindow { age_seconds, tolerance }.into());
        }
        Ok(())
    }
}
