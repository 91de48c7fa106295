//! How an agent gets in: auth.md v0.6, with a proof of work and a sandbox.

mod approval;
mod asserted;
mod assertion;
mod challenge;
mod claim;
mod connections;
mod discovery;
mod identity;
mod registration;
mod retired;
mod sandbox;
mod token;

use axum::routing::{any, delete, get, post};

pub(crate) use approval::{approve_code, decline_code};
pub use connections::ConnectedAgent;
pub(crate) use connections::{connected, disconnect};
pub(crate) use sandbox::charge_sandbox;
#[cfg(feature = "site")]
pub(crate) use {
    approval::ensure_room,
    discovery::{CATALOG_TYPE, guide_text},
    token::{grant, mint_for, revoke},
};

use crate::app::Routes;

pub(crate) const JWT_BEARER_GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
pub(crate) const CLAIM_GRANT: &str = "urn:workos:agent-auth:grant-type:claim";

const SANDBOX_SCOPES: [&str; 1] = ["webhooks:sandbox"];
pub(crate) const ACCOUNT_SCOPES: [&str; 2] = ["webhooks:read", "webhooks:write"];

pub(crate) const CATALOG_PATH: &str = "/.well-known/api-catalog";
const IDENTITY_PATH: &str = "/api/agent/identity";
const CHALLENGE_PATH: &str = "/api/agent/identity/challenge";
const CLAIM_PATH: &str = "/api/agent/identity/claim";
const SANDBOX_PATH: &str = "/api/agent/sandbox/endpoints";

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/auth.md", get(discovery::guide))
        .route(CATALOG_PATH, get(discovery::catalog))
        .route("/.well-known/oauth-protected-resource", get(discovery::protected_resource))
        .route("/.well-known/oauth-authorization-server", get(discovery::authorization_server))
        .route("/.well-known/jwks.json", get(assertion::key_set))
        .route(CHALLENGE_PATH, post(challenge::issue))
        .route(IDENTITY_PATH, post(identity::register))
        .route(CLAIM_PATH, post(claim::start))
        .route("/api/agent/identity/claim/attempt", get(approval::describe))
        .route("/api/agent/identity/claim/complete", post(approval::complete))
        .route("/api/agent/identity/claim/deny", post(approval::deny))
        .route("/api/agent/registrations", get(connections::list))
        .route("/api/agent/registrations/{id}", delete(connections::remove))
        .route("/api/oauth2/token", post(token::grant))
        .route("/api/oauth2/revoke", post(token::revoke))
        .route("/api/agent/auth", any(retired::moved))
        .route("/api/agent/auth/{*rest}", any(retired::moved))
        .merge(sandbox::routes())
}
