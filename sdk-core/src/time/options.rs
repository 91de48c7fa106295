//! Reading the moments among a caller's options, where a wrong unit would pass unnoticed.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::{IsoTime, TimeBound, Timestamp};

/// Reads `since`: a moment, or how long ago.
pub(crate) fn moment_or_ago<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::<TimeBound>::deserialize(from)?.map(|bound| bound.resolve(Timestamp::now())))
}

/// Reads `now`, in epoch milliseconds.
pub(crate) fn moment<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Timestamp>, D::Error> {
    let moment = Option::<Timestamp>::deserialize(from)?;
    moment.map(Timestamp::unless_seconds).transpose().map_err(de::Error::custom)
}

/// Reads a time to sign: epoch seconds, whose fraction is dropped, or a host's date as ISO text.
pub(crate) fn epoch_seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i64>, D::Error> {
    match Value::deserialize(from)? {
        Value::Null => Ok(None),
        Value::String(text) => {
            text.parse().map(|IsoTime(moment)| Some(moment.as_secs())).map_err(de::Error::custom)
        }
        other => match other.as_f64() {
            Some(seconds) => Ok(Some(seconds as i64)),
            None => Err(de::Error::custom("expected seconds since the epoch, or a date")),
        },
    }
}

/// The schema of what [`epoch_seconds`] reads.
#[cfg(feature = "schema")]
pub(crate) struct EpochSeconds;

crate::wire::scalar_schema!(EpochSeconds, "integer", "epoch-s");
