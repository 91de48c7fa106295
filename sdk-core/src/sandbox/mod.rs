//! Capturing webhooks with no account: three endpoints and 100 captures for 24 hours.

mod budget;
mod client;
mod endpoints;
mod polling;
mod requests;

pub use client::SandboxClient;
pub use endpoints::{
    SandboxBudget, SandboxEndpoint, SandboxEndpoints, SandboxLimits, SandboxOverview,
};
pub(crate) use polling::SandboxFeed;
pub use requests::{SandboxListOptions, SandboxRequests};
