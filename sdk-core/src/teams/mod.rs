//! Teams, their invitations, and the endpoints shared with them.

mod calls;
mod model;

pub use calls::{Invites, Teams};
pub use model::*;
