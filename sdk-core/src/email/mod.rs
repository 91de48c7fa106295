//! Captured mail.

mod fields;
mod model;

pub use fields::*;
pub use model::*;
