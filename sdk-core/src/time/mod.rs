//! Moments and durations, in the forms that the service and its users write them.

mod bound;
mod duration;
pub(crate) mod options;
mod timestamp;

pub use bound::TimeBound;
pub(crate) use duration::deadline_after;
pub use duration::{Millis, Seconds, millis, optional_millis, parse_duration, parse_duration_ms};
#[cfg(feature = "providers")]
pub(crate) use timestamp::LIKELY_SECONDS;
pub use timestamp::{IsoTime, Timestamp};
