//! The documents from which a crawler or an agent learns what is here and how to use it.

mod openapi;
mod operations;
mod pages;
mod skills;

use axum::{
    extract::State,
    http::header,
    response::IntoResponse,
    routing::{MethodRouter, get},
};
use serde_json::{Value, json};
use webhooks_cc::Result;

use super::mcp;
use crate::{
    agents::{CATALOG_PATH, CATALOG_TYPE},
    app::{App, Routes, Shared},
};

const MARKDOWN: &str = "text/markdown; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";
const CACHEABLE: (header::HeaderName, &str) = (header::CACHE_CONTROL, "public, max-age=300");

pub(super) fn routes(skill: &'static str) -> Result<Routes> {
    Ok(Routes::new()
        .route("/robots.txt", document(TEXT, |app| fill(include_str!("robots.txt"), app)))
        .route("/llms.txt", document(MARKDOWN, pages::overview))
        .route("/llms-full.txt", document(MARKDOWN, move |app| pages::everything(app, skill)))
        .route("/openapi.yaml", document("application/yaml", openapi::yaml))
        .route(CATALOG_PATH, document(CATALOG_TYPE, |app| catalog(app).to_string()))
        .merge(pages::routes())
        .merge(skills::routes(skill)?))
}

fn document(
    content_type: &'static str,
    write: impl Fn(&App) -> String + Clone + Send + Sync + 'static,
) -> MethodRouter<std::sync::Arc<App>> {
    get(move |State(app): Shared| {
        let headers = [(header::CONTENT_TYPE, content_type), CACHEABLE];
        std::future::ready((headers, write(&app)).into_response())
    })
}

/// Puts this server's addresses into a text.
fn fill(text: &str, app: &App) -> String {
    text.replace("{app}", &app.base_url).replace("{captures}", &app.webhook_url)
}

/// The API catalog of RFC 9727.
fn catalog(app: &App) -> Value {
    let link = |path, kind, title| json!([{ "href": app.url(path), "type": kind, "title": title }]);
    let guide = link("/auth.md", "text/markdown", "How an agent gets in");
    let (api, mcp) = (app.url("/api/"), app.url("/mcp"));
    let (json, metadata) = ("application/json", "OAuth resource metadata");
    json!({ "linkset": [
        {
            "anchor": app.url(CATALOG_PATH),
            "item": [{ "href": api, "title": "REST API" }, { "href": mcp, "title": "MCP server" }],
        },
        {
            "anchor": api,
            "service-desc": link("/openapi.yaml", "application/yaml", "OpenAPI description"),
            "service-doc": link("/docs/api", "text/html", "API reference"),
            "service-meta": link("/.well-known/oauth-protected-resource", json, metadata),
            "describedby": link("/llms.txt", "text/markdown", "Overview for language models"),
            "auth.md": guide,
            "agent-skills": link(skills::INDEX_PATH, json, "Agent skills"),
        },
        {
            "anchor": mcp,
            "service-doc": link("/docs/mcp", "text/html", "MCP guide"),
            "service-meta": link(mcp::METADATA_PATH, json, metadata),
            "auth.md": guide,
        },
    ] })
}
