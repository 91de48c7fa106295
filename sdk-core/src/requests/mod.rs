//! Captured requests.

mod calls;
mod model;
mod options;
mod pages;

pub use calls::Requests;
pub use model::{Request, RequestKind, StringMap};
pub use options::*;
pub use pages::{RequestIter, RequestPage};
