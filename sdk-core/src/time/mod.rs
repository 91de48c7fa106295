//! Moments and durations, in the forms that the service and its users write them.

mod bound;
mod duration;
mod timestamp;

pub use bound::TimeBound;
pub(crate) use duration::deadline_after;
pub use duration::{Millis, Seconds, millis, optional_millis, parse_duration, parse_duration_ms};
pub use timestamp::{IsoTime, Timestamp};
