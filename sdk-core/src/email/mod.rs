//! Captured mail. Reading codes, links and replies, and rendering, need the `email` feature.

mod address;
#[cfg(feature = "email")]
mod content;
mod fields;
mod model;
#[cfg(feature = "email")]
mod payloads;

pub use address::{CaptureAddress, email_address, is_valid_email_tag, parse_capture_address};
#[cfg(feature = "email")]
pub use content::*;
pub use fields::*;
pub use model::*;
#[cfg(feature = "email")]
pub use payloads::*;
