//! Capture URLs and their settings.

mod model;

pub use model::*;
