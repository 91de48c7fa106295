//! A client for [webhooks.cc](https://webhooks.cc): capture, send and verify webhooks.

#[cfg(feature = "aauth")]
pub mod aauth;
pub mod agent;
mod callback;
mod client;
mod connection;
pub mod credentials;
mod description;
pub mod documents;
pub mod email;
pub mod endpoints;
mod error;
#[cfg(feature = "providers")]
pub mod flow;
pub mod forwarding;
mod host;
pub mod inspect;
pub mod json;
pub mod login;
mod matchers;
mod opening;
mod options;
pub mod placeholders;
pub mod pow;
mod process;
#[cfg(feature = "providers")]
pub mod providers;
pub mod requests;
pub mod rules;
pub mod sandbox;
mod secret;
mod send;
mod settings;
pub mod stream;
pub mod teams;
pub mod testing;
pub mod time;
mod transport;
mod undo;
mod usage;
mod variables;
mod waits;
mod wire;

pub use callback::Callback;
pub use client::WebhooksCC;
pub use connection::PendingConnection;
pub use description::describe;
pub use endpoints::{
    CreateEndpointOptions, Endpoint, ListEndpointsOptions, PreviewResponseOptions,
    UpdateEndpointOptions,
};
pub use error::{Error, ErrorKind, RateLimit, Result};
pub use host::Host;
pub use matchers::*;
pub use opening::Opening;
pub use options::{
    ClientHooks, ClientOptions, CredentialsFile, ErrorHookInfo, RequestHookInfo, ResponseHookInfo,
    RetryOptions, TokenRequest,
};
pub use requests::{
    ClearRequestsOptions, ListRequestsOptions, PageOptions, Request, RequestKind, SearchOptions,
    StringMap,
};
pub use rules::{Condition, MockResponse, ResponseRule};
pub use sandbox::{SandboxClient, SandboxEndpoint};
pub use secret::Secret;
pub use send::{Body, BuiltRequest, Response, SendOptions, TunnelTarget, build_request};
pub use settings::{
    API_KEY_ENV, BASE_URL_ENV, DEFAULT_BASE_URL, DEFAULT_EMAIL_DOMAIN, DEFAULT_WEBHOOK_URL,
    WEBHOOK_URL_ENV,
};
pub use stream::{StreamEvent, SubscribeOptions, Subscription};
pub use time::{IsoTime, Timestamp, parse_duration};
#[doc(hidden)]
pub use undo::Undo;
pub use usage::UsageInfo;
#[doc(hidden)]
pub use variables::Variables;
pub use waits::{NearMiss, WaitOptions, Watch, WatchOptions};
pub use wire::{Field, Unparsed};

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
