//! Sending webhooks: plain, signed as a provider would, or replayed from a capture.
//!
//! A send is made once, carries no API key and follows no redirect. No status is an error.

mod attached;
mod build;
mod calls;
mod replay;
mod response;
mod tunnel;

pub use build::{Body, BuiltRequest, SendOptions, build_request};
pub(crate) use build::{check_url, refuse};
pub(crate) use replay::{NOT_REPLAYED, encode_path};
pub use response::Response;
pub use tunnel::TunnelTarget;
