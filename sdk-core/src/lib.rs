//! A client for [webhooks.cc](https://webhooks.cc): capture, send and verify webhooks.

pub mod email;
pub mod endpoints;
mod error;
pub mod pow;
pub mod requests;
pub mod rules;
mod secret;
pub mod time;
mod usage;
mod wire;

pub use endpoints::Endpoint;
pub use error::{Error, ErrorKind, RateLimit, Result};
pub use requests::{Request, RequestKind, StringMap};
pub use rules::{Condition, MockResponse, ResponseRule};
pub use secret::Secret;
pub use time::{IsoTime, Timestamp, parse_duration};
pub use usage::UsageInfo;
pub use wire::{Field, Unparsed};
