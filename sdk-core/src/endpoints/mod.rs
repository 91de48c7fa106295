//! Capture URLs and their settings.

mod calls;
mod model;
mod options;

pub(crate) use calls::endpoint_path;
pub use calls::{EndpointGroups, Endpoints};
pub use model::*;
pub use options::*;
