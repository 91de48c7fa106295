//! An AAuth provider with open enrollment, and a resource that tells an agent its name.

mod keys;
mod provider;
mod whoami;

use axum::routing::{any, get, post};

pub(crate) use keys::published_keys;

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/.well-known/aauth-agent.json", get(provider::describe))
        .route("/healthz", get(provider::health))
        .route("/enroll", post(provider::enroll))
        .route("/agent-token", post(provider::issue_token))
        .route("/whoami", any(whoami::answer))
        .route("/aauth/reset", post(keys::reset_by_request))
        .route("/aauth/rotate-key", post(keys::rotate_by_request))
}
