//! Lets MCP clients that run in a browser reach `/mcp` and its OAuth.
//!
//! No route uses cookies, so another origin gains nothing that it has no bearer for.

use axum::{
    extract::Request,
    http::{Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

const HEADERS: [(header::HeaderName, &str); 4] = [
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE, OPTIONS"),
    (
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        "Authorization, Content-Type, Accept, Mcp-Protocol-Version, Mcp-Method, Mcp-Name, \
         Mcp-Session-Id, Last-Event-Id",
    ),
    (
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        "WWW-Authenticate, Mcp-Session-Id, Mcp-Protocol-Version",
    ),
];

pub(super) async fn allow_any_origin(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let is_shared = path.starts_with("/.well-known/oauth-")
        || matches!(
            path,
            "/mcp" | "/api/oauth2/token" | "/api/oauth2/register" | "/api/oauth2/revoke"
        );
    if !is_shared {
        next.run(request).await
    } else if request.method() == Method::OPTIONS {
        (StatusCode::NO_CONTENT, HEADERS).into_response()
    } else {
        (HEADERS, next.run(request).await).into_response()
    }
}
