//! Sending webhooks: plain, signed as a provider would, or replayed from a capture.
//!
//! A send is made once, carries no API key and follows no redirect. No status is an error.

mod build;
mod calls;
mod replay;
mod response;
mod tunnel;

pub(crate) use build::refuse;
pub use build::{Body, BuiltRequest, SendOptions, build_request};
pub use response::Response;
pub use tunnel::TunnelTarget;
