//! Identity providers whose word the server takes for who a person is (ID-JAG).

mod checks;
mod revocation;
mod test_provider;
mod trust;

use axum::routing::post;

pub(crate) use checks::{Identity, check_assertion, spend};
pub use test_provider::{AssertionOptions, TestIdentityProvider};
pub(crate) use trust::Trusted;
pub use trust::TrustedProvider;

use crate::app::Routes;

pub(crate) const ASSERTION_TYP: &str = "oauth-id-jag+jwt";
pub(crate) const EVENTS_PATH: &str = "/api/agent/event/notify";
pub(crate) const REVOKED_EVENT: &str =
    "https://schemas.workos.com/events/agent/auth/identity/assertion/revoked";
const EVENT_TYP: &str = "secevent+jwt";

pub(crate) fn routes() -> Routes {
    Routes::new().route(EVENTS_PATH, post(revocation::notify))
}
