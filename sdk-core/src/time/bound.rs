use std::{str::FromStr, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::{IsoTime, Timestamp, parse_duration};
use crate::{Error, Result};

/// One end of a range of time: a moment, or so long ago.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeBound {
    /// This moment.
    At(Timestamp),
    /// This long before the call.
    Ago(Duration),
}

impl TimeBound {
    /// The moment that it means at `now`.
    pub fn resolve(self, now: Timestamp) -> Timestamp {
        match self {
            Self::At(moment) => moment,
            Self::Ago(duration) => (now - duration).max(Timestamp::default()),
        }
    }
}

impl From<Timestamp> for TimeBound {
    fn from(moment: Timestamp) -> Self {
        Self::At(moment)
    }
}

impl From<Duration> for TimeBound {
    fn from(duration: Duration) -> Self {
        Self::Ago(duration)
    }
}

impl FromStr for TimeBound {
    type Err = Error;

    /// Takes epoch milliseconds, an ISO time, or a duration with its unit.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Ok(IsoTime(moment)) = text.parse() {
            return Ok(Self::At(moment));
        }
        let amount = parse_duration(text).map_err(|error| {
            error.with_hint("Give epoch milliseconds, a time such as 2027-03-01T08:00:00Z, or how long ago, such as \"1h\"")
        })?;
        let has_unit = text.ends_with(|c: char| c.is_ascii_alphabetic());
        if has_unit {
            return Ok(Self::Ago(amount));
        }
        (Timestamp::default() + amount).unless_seconds().map(Self::At)
    }
}

impl Serialize for TimeBound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::At(moment) => moment.serialize(serializer),
            Self::Ago(duration) => serializer.serialize_str(&format!("{}ms", duration.as_millis())),
        }
    }
}

impl<'de> Deserialize<'de> for TimeBound {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse().map_err(de::Error::custom),
            other => {
                let moment = Timestamp::deserialize(other).map_err(de::Error::custom)?;
                moment.unless_seconds().map(Self::At).map_err(de::Error::custom)
            }
        }
    }
}

crate::wire::scalar_schema!(TimeBound, "number", "time-bound");
