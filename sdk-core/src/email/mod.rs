//! Captured mail. Reading codes, links and replies, and rendering, need the `email` feature.

mod address;
mod calls;
#[cfg(feature = "email")]
mod content;
mod fields;
mod model;
mod options;
#[cfg(feature = "email")]
mod payloads;

pub use address::{CaptureAddress, email_address, is_valid_email_tag, parse_capture_address};
pub use calls::Emails;
#[cfg(feature = "email")]
pub use content::*;
pub use fields::*;
pub use model::*;
pub use options::*;
#[cfg(feature = "email")]
pub use payloads::*;
