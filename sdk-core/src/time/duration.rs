use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use tokio::time::Instant;

use crate::{Error, Result, wire::scalar_schema};

const UNITS: [(&str, f64); 6] =
    [("", 1.0), ("ms", 1.0), ("s", 1e3), ("m", 60e3), ("h", 3600e3), ("d", 86_400e3)];

/// Reads `500ms`, `30s`, `1.5m`, `2h` or `7d`. A bare number is milliseconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    text_to_millis(text).map(from_millis)
}

/// The milliseconds, unrounded, in a JSON number or a text that [`parse_duration`] takes.
pub fn parse_duration_ms(value: &Value) -> Result<f64> {
    match value {
        Value::String(text) => text_to_millis(text),
        _ => value.as_f64().filter(|millis| *millis >= 0.0).ok_or_else(|| not_a_duration(value)),
    }
}

fn text_to_millis(text: &str) -> Result<f64> {
    let is_space = |c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}';
    let trimmed = text.trim_matches(is_space);
    let unit_start = trimmed.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = trimmed.split_at(unit_start.unwrap_or(trimmed.len()));
    let unit = unit.trim_start_matches(is_space);
    let scale = UNITS.iter().find(|(name, _)| *name == unit).map(|(_, scale)| scale);
    let has_digits_around_point = !number.starts_with('.') && !number.ends_with('.');
    match (number.parse::<f64>(), scale) {
        (Ok(number), Some(scale)) if has_digits_around_point && (number * scale).is_finite() => {
            Ok(number * scale)
        }
        _ => Err(not_a_duration(&text.into())),
    }
}

fn from_millis(millis: f64) -> Duration {
    // Split, so that whole milliseconds stay exact.
    let whole = Duration::from_millis(millis as u64);
    whole.saturating_add(Duration::from_secs_f64(millis.fract() / 1000.0))
}

fn not_a_duration(value: &Value) -> Error {
    Error::invalid_input(format!("Invalid duration: {:.40}", value.to_string()))
        .with_code("invalid_duration")
        .with_hint(
            "Give milliseconds, or text such as \"500ms\", \"30s\", \"5m\", \"2h\" or \"7d\"",
        )
}

/// The end of a wait. The cap keeps "for ever" from overflowing the clock.
pub(crate) fn deadline_after(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(Duration::from_secs(365 * 86_400))
}

/// A duration in JSON: written as milliseconds, read from those or from text such as `30s`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub Duration);

impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64((self.0.as_secs_f64() * 1000.0).round() as u64)
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        parse_duration_ms(&value).map(from_millis).map(Self).map_err(de::Error::custom)
    }
}

scalar_schema!(Millis, "number", "duration-ms");

/// `#[serde(with)]` for a `Duration` that is [`Millis`] in JSON.
pub mod millis {
    use super::*;

    /// Writes milliseconds.
    pub fn serialize<S: Serializer>(value: &Duration, to: S) -> Result<S::Ok, S::Error> {
        Millis(*value).serialize(to)
    }

    /// Reads milliseconds or text.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        Ok(Millis::deserialize(from)?.0)
    }
}

/// `#[serde(with)]` for an `Option<Duration>` that is [`Millis`] or null in JSON.
pub mod optional_millis {
    use super::*;

    /// Writes milliseconds or null.
    pub fn serialize<S: Serializer>(value: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
        value.map(Millis).serialize(to)
    }

    /// Reads milliseconds, text or null.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
        Ok(Option::<Millis>::deserialize(from)?.map(|millis| millis.0))
    }
}

/// A duration that the protocol counts in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seconds(pub Duration);

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.subsec_nanos() {
            0 => serializer.serialize_u64(self.0.as_secs()),
            _ => serializer.serialize_f64(self.0.as_secs_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = f64::deserialize(deserializer)?;
        Duration::try_from_secs_f64(seconds).map(Self).map_err(de::Error::custom)
    }
}

scalar_schema!(Seconds, "number", "duration-s");
