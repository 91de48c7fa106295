use std::{
    fmt,
    ops::{Add, Range, Sub},
    str::FromStr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, wire::scalar_schema};

/// As seconds, the years 1973 to 5138. As milliseconds, 1970 to 1973.
pub(crate) const LIKELY_SECONDS: Range<i64> = 100_000_000..100_000_000_000;

/// A moment, in milliseconds since the epoch. In JSON it is a number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Timestamp(i64);

impl Timestamp {
    /// This machine's clock.
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// The moment `millis` after the epoch.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the epoch.
    pub const fn as_millis(self) -> i64 {
        self.0
    }

    /// Whole seconds since the epoch.
    pub const fn as_secs(self) -> i64 {
        self.0.div_euclid(1000)
    }

    /// The time from `earlier` to this moment, or zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// Refuses a caller's moment that is early in 1970 as milliseconds, but likely as seconds.
    pub(crate) fn unless_seconds(self) -> Result<Self, Error> {
        if !LIKELY_SECONDS.contains(&self.0) {
            return Ok(self);
        }
        let message = format!("{} looks like epoch seconds, but this takes milliseconds", self.0);
        Err(Error::invalid_input(message).with_code("wrong_unit").with_hint("Multiply it by 1000"))
    }

    /// UTC with three fraction digits: `2027-03-01T08:00:00.000Z`.
    pub fn to_iso(self) -> String {
        IsoTime(self).to_string()
    }
}

fn whole_millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).map_or(0, whole_millis))
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(whole_millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(whole_millis(duration)))
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    // Read as a float: `time.time() * 1000` and JavaScript numbers have fractions.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(|millis| Self(millis as i64))
    }
}

scalar_schema!(Timestamp, "integer", "epoch-ms");

/// A moment that is ISO 8601 text in JSON, and a date object in other languages.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IsoTime(pub Timestamp);

impl FromStr for IsoTime {
    type Err = Error;

    /// Takes only the form that every reader of the credential file agrees on.
    fn from_str(text: &str) -> Result<Self, Error> {
        parse_strictly(text).map(Self).ok_or_else(|| {
            Error::invalid_input("Not a timestamp")
                .with_hint("Write it like 2027-03-01T08:00:00.000Z")
        })
    }
}

fn parse_strictly(text: &str) -> Option<Timestamp> {
    let (civil, rest) = text.split_at_checked(19)?;
    let zone_start = rest.find(['Z', '+', '-'])?;
    let (fraction, zone) = rest.split_at(zone_start);
    // jiff accepts a leap second and other separators, which the format refuses.
    if !has_shape(civil, "0000-00-00T00:00:00") || civil.ends_with("60") {
        return None;
    }
    let civil: jiff::civil::DateTime = civil.parse().ok()?;
    let seconds = civil.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs();
    Some(Timestamp((seconds - offset_seconds(zone)?) * 1000 + fraction_millis(fraction)?))
}

/// Whether `text` equals `shape`, in which `0` stands for any ASCII digit.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits =
        |(got, want): (u8, u8)| if want == b'0' { got.is_ascii_digit() } else { got == want };
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

fn fraction_millis(fraction: &str) -> Option<i64> {
    if fraction.is_empty() {
        return Some(0);
    }
    let digits = fraction.strip_prefix('.')?;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| format!("{digits:0<3.3}").parse().ok())?
}

fn offset_seconds(zone: &str) -> Option<i64> {
    let sign = match zone {
        "Z" => return Some(0),
        _ if has_shape(zone, "+00:00") => 1,
        _ if has_shape(zone, "-00:00") => -1,
        _ => return None,
    };
    let (hours, minutes): (i64, i64) = (zone[1..3].parse().ok()?, zone[4..].parse().ok()?);
    (hours <= 23 && minutes <= 59).then_some(sign * (hours * 3600 + minutes * 60))
}

impl fmt::Display for IsoTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = if self.0.0 < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        write!(f, "{:.3}", jiff::Timestamp::from_millisecond(self.0.0).unwrap_or(bound))
    }
}

impl fmt::Debug for IsoTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for IsoTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for IsoTime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

scalar_schema!(IsoTime, "string", "date-time");
