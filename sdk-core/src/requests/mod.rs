//! Captured requests.

mod calls;
mod model;
mod options;
mod pages;
mod shown;

pub use calls::Requests;
pub(crate) use calls::request_path;
pub use model::{Request, RequestKind, StringMap};
pub use options::*;
pub use pages::{RequestIter, RequestPage};
pub(crate) use shown::is_credential_header;
