//! Captured mail.

mod model;

pub use model::*;
