//! The steps of agent registration (auth.md v0.6), one call each.
//!
//! [`WebhooksCC::sandbox`](crate::WebhooksCC::sandbox) and
//! [`WebhooksCC::connect`](crate::WebhooksCC::connect) run them in order and keep the result.
//! On their own, the steps never touch the credential file.

mod answers;
mod claim_wait;
mod discovery;
mod identity_assertion;
mod model;
mod steps;
mod tokens;

pub use claim_wait::WaitForClaimOptions;
pub(crate) use claim_wait::{ClaimPace, DEFAULT_CLAIM_TIMEOUT, wait_until_claimed};
pub use discovery::{AgentAuthDiscovery, discover};
pub use identity_assertion::{AssertedRegistration, ID_JAG_TYPE, IdentityAssertionResult};
pub use model::*;
pub use steps::Client;
pub(crate) use tokens::AgentTokens;

pub use crate::pow::{Challenge, check_challenge, solve as solve_challenge};
