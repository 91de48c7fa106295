//! The door of `/mcp`: who may call, and how often. The protocol is the handler's.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get},
};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use webhooks_cc::{ClientOptions, CredentialsFile, WebhooksCC};

use crate::{
    accounts::{Caller, authenticate, bearer},
    agents::ACCOUNT_SCOPES,
    app::{App, Routes, Shared},
    clock::MINUTE,
    http::{Outcome, Refusal},
    keys::digest,
    limits::{LOOPBACK, Limit},
};

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";

const STRANGERS: Limit = Limit::new("mcp without a token", 120, MINUTE);
const CALLS: Limit = Limit::new("mcp", 300, MINUTE);
const UNAUTHORIZED: i32 = -32001;

/// A call to `/mcp` whose bearer has been checked.
pub struct McpCall {
    /// The id of the account that the bearer opens.
    pub account: String,
    /// A client for this server that uses the same bearer, and so has the caller's rights only.
    pub client: WebhooksCC,
    /// The call, with its body unread.
    pub request: Request,
}

/// Answers an [`McpCall`].
pub type McpHandler = Arc<dyn Fn(McpCall) -> BoxFuture<'static, Response> + Send + Sync>;

pub(super) fn routes(handler: McpHandler) -> Routes {
    let door = move |State(app): Shared, request| admit(app, handler.clone(), request);
    Routes::new().route("/mcp", any(door)).route(METADATA_PATH, get(metadata))
}

async fn metadata(State(app): Shared) -> Json<Value> {
    Json(json!({
        "resource": app.url("/mcp"),
        "resource_name": "webhooks.cc MCP server",
        "resource_logo_uri": app.url("/icon-512.png"),
        "authorization_servers": [app.base_url],
        "bearer_methods_supported": ["header"],
        "resource_documentation": app.url("/docs/mcp"),
        "scopes_supported": ACCOUNT_SCOPES,
    }))
}

/// What is wrong with a token.
enum Problem {
    Missing,
    Dead,
    OfSandbox,
}

async fn admit(app: Arc<App>, handler: McpHandler, request: Request) -> Outcome<Response> {
    let (account, token) = match identify(&app, request.headers())? {
        Ok(caller) => caller,
        Err(problem) => {
            app.limit(&STRANGERS, LOOPBACK)?;
            return Ok(challenge(&app, &problem));
        }
    };
    app.limit(&CALLS, &hex::encode(digest(token)))?;
    let client = WebhooksCC::with_options(ClientOptions {
        api_key: Some(token.into()),
        base_url: Some(app.base_url.clone()),
        webhook_url: Some(app.webhook_url.clone()),
        credentials_file: Some(CredentialsFile::NONE),
        ..ClientOptions::default()
    });
    Ok(handler(McpCall { account, client: client.map_err(Refusal::internal)?, request }).await)
}

/// The account and its token. A fault of the store must not look like a dead token, or the
/// client would throw its grant away.
fn identify<'a>(app: &App, headers: &'a HeaderMap) -> Outcome<Result<(String, &'a str), Problem>> {
    let Some(token) = bearer(headers) else { return Ok(Err(Problem::Missing)) };
    Ok(match authenticate(app, headers) {
        Ok(Caller { is_person: true, .. }) => Err(Problem::Dead),
        Ok(Caller { account: Some(account), .. }) => Ok((account, token)),
        Ok(_) => Err(Problem::OfSandbox),
        Err(refusal) if refusal.status() == StatusCode::UNAUTHORIZED => Err(Problem::Dead),
        Err(refusal) => return Err(refusal),
    })
}

fn challenge(app: &App, problem: &Problem) -> Response {
    let (status, error, message) = match problem {
        Problem::Missing => {
            (StatusCode::UNAUTHORIZED, None, "Sign in with OAuth, or send an API key as the bearer")
        }
        Problem::Dead => {
            (StatusCode::UNAUTHORIZED, Some("invalid_token"), "The token is unknown or has expired")
        }
        Problem::OfSandbox => (
            StatusCode::FORBIDDEN,
            Some("insufficient_scope"),
            "A sandbox token opens no account. Use whk mcp for a sandbox",
        ),
    };
    let (metadata, scope) = (app.url(METADATA_PATH), ACCOUNT_SCOPES.join(" "));
    let mut challenge = format!(r#"Bearer resource_metadata="{metadata}", scope="{scope}""#);
    if let Some(error) = error {
        challenge += &format!(r#", error="{error}", error_description="{message}""#);
    }
    let error = json!({ "code": UNAUTHORIZED, "message": message });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error });
    (status, [(header::WWW_AUTHENTICATE, challenge)], Json(body)).into_response()
}
