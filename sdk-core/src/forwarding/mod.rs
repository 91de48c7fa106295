//! Passing captures on to other URLs: destinations, and the log of deliveries to them.
//!
//! With the features `email` and `providers`, this also has what a server needs to deliver.

mod calls;
mod deliveries;
mod destination;
mod destinations;
mod input;
#[cfg(all(feature = "email", feature = "providers"))]
mod outgoing;
mod trials;
mod validate;

pub use calls::Forwarding;
pub use deliveries::*;
pub use destination::*;
pub use destinations::Destinations;
pub use input::*;
#[cfg(all(feature = "email", feature = "providers"))]
pub use outgoing::*;
pub use trials::*;
pub use validate::{template_warnings, validate_destination_input};
