//! Captured requests.

mod model;

pub use model::{Request, RequestKind, StringMap};
