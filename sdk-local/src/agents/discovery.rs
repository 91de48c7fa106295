//! The documents from which an agent learns how to get in.

use axum::{Json, extract::State, http::header, response::IntoResponse};
use serde_json::{Value, json};
use webhooks_cc::{agent::ID_JAG_TYPE, pow::ALGORITHM};

use super::registration::{ANONYMOUS, IDENTITY_ASSERTION, SERVICE_AUTH};
use crate::identity_providers::{EVENTS_PATH, REVOKED_EVENT};

use super::{
    ACCOUNT_SCOPES, CHALLENGE_PATH, CLAIM_GRANT, CLAIM_PATH, IDENTITY_PATH, JWT_BEARER_GRANT,
    SANDBOX_SCOPES, sandbox,
};
use crate::app::{App, Shared};

pub(crate) const CATALOG_TYPE: &str =
    r#"application/linkset+json; profile="https://www.rfc-editor.org/info/rfc9727""#;

pub(crate) fn guide_text(app: &App) -> String {
    include_str!("auth.md").replace("{app}", &app.base_url)
}

pub(super) async fn guide(State(app): Shared) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "text/markdown; charset=utf-8")], guide_text(&app))
}

/// The catalog of an embedded server, which has the API alone.
pub(super) async fn catalog(State(app): Shared) -> impl IntoResponse {
    let link = |path| json!([{ "href": app.url(path) }]);
    let linkset = json!([
        { "anchor": app.url(super::CATALOG_PATH), "item": link("/api/") },
        {
            "anchor": app.url("/api/"),
            "service-meta": link("/.well-known/oauth-protected-resource"),
            "auth.md": link("/auth.md"),
        },
    ]);
    ([(header::CONTENT_TYPE, CATALOG_TYPE)], Json(json!({ "linkset": linkset })))
}

/// The members that both metadata documents have, followed by `own`.
fn metadata(app: &App, own: Value) -> Json<Value> {
    let common = json!({
        "resource": app.url("/api/"),
        "authorization_servers": [app.base_url],
        "scopes_supported": ([&SANDBOX_SCOPES[..], &ACCOUNT_SCOPES].concat()),
        "bearer_methods_supported": ["header"],
    });
    Json(crate::http::merged(common, own))
}

pub(super) async fn protected_resource(State(app): Shared) -> Json<Value> {
    let own = json!({
        "resource_name": "webhooks.cc",
        "resource_logo_uri": app.url("/icon-512.png"),
        "resource_documentation": app.url("/auth.md"),
    });
    metadata(&app, own)
}

pub(super) async fn authorization_server(State(app): Shared) -> Json<Value> {
    let own = json!({
        "issuer": app.base_url,
        "token_endpoint": app.url("/api/oauth2/token"),
        "revocation_endpoint": app.url("/api/oauth2/revoke"),
        "jwks_uri": app.url("/.well-known/jwks.json"),
        "authorization_endpoint": app.url("/oauth/authorize"),
        "registration_endpoint": app.url("/api/oauth2/register"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported":
            ["authorization_code", "refresh_token", JWT_BEARER_GRANT, CLAIM_GRANT],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
        "service_documentation": app.url("/auth.md"),
        "agent_auth": agent_auth(&app),
    });
    metadata(&app, own)
}

fn agent_auth(app: &App) -> Value {
    let mut block = json!({
        "skill": app.url("/auth.md"),
        "identity_endpoint": app.url(IDENTITY_PATH),
        "register_uri": app.url(IDENTITY_PATH),
        "claim_endpoint": app.url(CLAIM_PATH),
        "claim_uri": app.url(CLAIM_PATH),
        "events_endpoint": app.url(EVENTS_PATH),
        "events_supported":
            [REVOKED_EVENT],
    });
    let mut types = vec![SERVICE_AUTH];
    if !app.options.anonymous_disabled {
        types.insert(0, ANONYMOUS);
        block["anonymous"] = json!({
            "credential_types_supported": ["access_token"],
            "proof_of_work": {
                "challenge_endpoint": app.url(CHALLENGE_PATH),
                "algorithms_supported": [ALGORITHM],
            },
            "sandbox": sandbox::terms(app),
        });
    }
    if !app.trusted_providers.is_empty() {
        types.push(IDENTITY_ASSERTION);
        block[IDENTITY_ASSERTION] = json!({ "assertion_types_supported": [ID_JAG_TYPE] });
    }
    block["identity_types_supported"] = json!(types);
    block
}
