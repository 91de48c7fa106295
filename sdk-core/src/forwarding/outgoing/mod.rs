//! From a capture and a destination to the request that delivers it.

mod build;
mod chat;
mod courier;
mod parcel;
mod saved;

pub use build::USER_AGENT;
pub use courier::Courier;
pub use parcel::{Parcel, REQUEST_RECEIVED};
pub use saved::SavedDestination;
