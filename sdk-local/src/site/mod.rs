//! What `whk serve` has beyond the embedded server: remote MCP with its OAuth, the discovery
//! documents and the inspector.
//!
//! Only [`LocalServer::start_site`] reaches this code, so the linker leaves it out of a program
//! that embeds the plain server even when the feature is on.

mod cors;
mod discovery;
mod inspector;
mod mcp;
mod oauth;

use axum::{Router, middleware::from_fn};
use webhooks_cc::Result;

pub use mcp::{McpCall, McpHandler};

use crate::{LocalServer, LocalServerOptions, app::Routes};

/// The parts of the site that this crate does not hold.
#[derive(Clone)]
pub struct Site {
    /// Answers the calls to `/mcp` that carry an account's bearer.
    pub mcp: McpHandler,
    /// The `SKILL.md` for the skills index, with `name` and `description` in its front matter.
    pub skill: &'static str,
}

impl LocalServer {
    /// Starts a server that also has `/mcp`, its OAuth, the discovery documents and the inspector.
    pub async fn start_site(options: LocalServerOptions, site: Site) -> Result<Self> {
        let routes = routes(site)?;
        Self::launch(options, |app| {
            // The site's routes come first, so that they can stand in for some of the API's.
            Router::new()
                .merge(app.guard(routes))
                .fallback_service(app.router())
                .layer(from_fn(cors::allow_any_origin))
        })
    }
}

fn routes(Site { mcp, skill }: Site) -> Result<Routes> {
    Ok(discovery::routes(skill)?
        .merge(inspector::routes())
        .merge(mcp::routes(mcp))
        .merge(oauth::routes()))
}
