//! Mock responses and the conditions that choose between them.

mod model;

pub use model::*;
