//! A webhooks.cc-compatible server to embed in tests or run on its own.

mod aauth;
mod accounts;
mod agents;
mod app;
mod captures;
mod clients;
mod clock;
mod controls;
mod endpoints;
mod faults;
mod forwarding;
mod http;
mod identity_providers;
mod jwt;
mod keys;
mod limits;
mod options;
mod pages;
mod server;
#[cfg(feature = "site")]
mod site;
mod store;
mod teams;

pub use agents::ConnectedAgent;
pub use captures::StreamProxy;
pub use faults::{Calls, DropPoint, Fault};
pub use identity_providers::{AssertionOptions, TestIdentityProvider, TrustedProvider};
pub use options::LocalServerOptions;
pub use server::LocalServer;
#[cfg(feature = "site")]
pub use site::{McpCall, McpHandler, Site};
