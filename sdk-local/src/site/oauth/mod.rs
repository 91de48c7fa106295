//! The authorization server for remote MCP clients: public clients, PKCE and rotating tokens.

mod addresses;
mod authorize;
mod clients;
mod documents;
mod grants;

use std::sync::Arc;

use axum::{
    Extension,
    routing::{get, post},
};

use crate::{
    app::{App, Routes},
    http::{Outcome, Refusal},
    pages::{self, HTML, SCRIPT},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/oauth/authorize", get(pages::file(HTML, include_str!("consent.html"))))
        .route("/assets/consent.js", get(pages::file(SCRIPT, include_str!("consent.js"))))
        .route("/api/oauth2/authorize", get(authorize::describe).post(authorize::decide))
        .route("/api/oauth2/register", post(clients::register))
        .route("/api/oauth2/token", post(grants::token))
        .route("/api/oauth2/revoke", post(grants::revoke))
        .layer(Extension(Arc::new(documents::Documents::default())))
}

/// Refuses a `resource` that is neither the MCP server nor the API.
fn check_resource(app: &App, resource: Option<&str>) -> Outcome<()> {
    let path = resource.map(|resource| resource.strip_prefix(&app.base_url));
    match path {
        None | Some(Some("/mcp" | "/mcp/" | "/api" | "/api/")) => Ok(()),
        Some(_) => {
            let reason = format!("resource must be {}, or left out.", app.url("/mcp"));
            Err(Refusal::coded(400, "invalid_target", reason))
        }
    }
}
