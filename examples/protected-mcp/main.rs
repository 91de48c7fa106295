//! An MCP server that only AAuth agents can call, and an agent that calls it.
//!
//! Run it with `cargo run --bin protected-mcp`.

use std::{error::Error, sync::Arc};

use axum::{Router, http::request::Parts};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
    transport::{
        StreamableHttpServerConfig, StreamableHttpService,
        streamable_http_server::session::never::NeverSessionManager,
    },
};
use serde_json::{Map, json};
use tokio::net::TcpListener;
use webhooks_cc::{
    SendOptions,
    aauth::{
        AAuthLayer, AgentVerifier, AgentVerifierOptions, SigningAgent, SigningAgentOptions,
        VerifiedAgent,
    },
    build_request,
};
use webhooks_cc_local::LocalServer;

struct Greeter;

impl ServerHandler for Greeter {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let no_arguments = Map::from_iter([("type".into(), "object".into())]);
        let greet = Tool::new("greet", "Greets the agent that calls it.", no_arguments);
        Ok(ListToolsResult::with_all_items(vec![greet]))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let http = context.extensions.get::<Parts>();
        let caller = http.and_then(|http| http.extensions.get::<VerifiedAgent>());
        let caller = caller.ok_or_else(|| ErrorData::internal_error("No AAuth layer", None))?;
        let greeting = ContentBlock::text(format!("Hello, {}", caller.agent));
        Ok(CallToolResult::success(vec![greeting]).into())
    }
}

/// Serves to the agents of `provider`, and returns the URL.
async fn serve(provider: &str) -> Result<String, Box<dyn Error>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let authority = listener.local_addr()?.to_string();
    let verifier = AgentVerifier::new(AgentVerifierOptions {
        trusted_issuers: vec![provider.into()],
        authorities: vec![authority.clone()],
        ..Default::default()
    })?;
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = StreamableHttpService::new(|| Ok(Greeter), sessions, config);
    let app = Router::new().route_service("/mcp", mcp).layer(AAuthLayer::new(verifier));
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(format!("http://{authority}/mcp"))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let provider = LocalServer::start().await?;
    let url = serve(provider.base_url()).await?;

    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "greet"}});
    let mut options = SendOptions::body(call);
    options.headers.insert("accept".into(), "application/json, text/event-stream".into());

    let unsigned = provider.client().send_to(&url, &options).await?;
    println!("Unsigned: {} {}", unsigned.status, unsigned.text());
    assert_eq!(unsigned.status, 401);

    let temporary = SigningAgentOptions { temporary_key: true, ..Default::default() };
    let agent = SigningAgent::new(provider.base_url(), temporary)?;
    let signed = agent.send(build_request(&url, &options)?).await?;
    println!("Signed: {} {}", signed.status, signed.text());
    assert!(signed.text().contains(&agent.enroll().await?.agent));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
