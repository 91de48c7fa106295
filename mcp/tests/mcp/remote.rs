use futures_util::future::join_all;
use serde_json::{Value, json};
use webhooks_cc::{Response, WebhooksCC, credentials::SlotName};
use webhooks_cc_local::LocalServerOptions;

use crate::harness::*;

const ACCEPT: (&str, &str) = ("accept", "application/json, text/event-stream");

/// A call as a client from 2025 makes it.
pub async fn post(world: &World, token: &str, body: Value) -> Response {
    world.http("POST /mcp", &[ACCEPT, ("authorization", &format!("Bearer {token}"))], body).await
}

pub fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

async fn call(world: &World, token: &str, name: &str, arguments: Value) -> Value {
    let message = message("tools/call", json!({ "name": name, "arguments": arguments }));
    body_of(&post(world, token, message).await)["result"].take()
}

/// A call as a client from 2026 makes it, with `header` as its `Mcp-Method`.
async fn modern(world: &World, method: &str, header: &str, params: Value) -> Response {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let bearer = format!("Bearer {}", world.server.api_key());
    let headers = [
        ACCEPT,
        ("authorization", &bearer),
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", header),
    ];
    world
        .http("POST /mcp", &headers, message(method, changed(json!({ "_meta": meta }), params)))
        .await
}

#[track_caller]
fn assert_refused(response: &Response, status: u16, code: i32) {
    assert_eq!((response.status, &body_of(response)["error"]["code"]), (status, &json!(code)));
}

#[tokio::test]
async fn a_caller_without_an_account_is_told_where_to_go() {
    let world = World::new().await;
    let ping = || message("ping", json!({}));
    let stranger = world.http("POST /mcp", &[], ping()).await;
    assert_refused(&stranger, 401, -32001);
    let metadata = world.url("/.well-known/oauth-protected-resource/mcp");
    let challenge =
        format!(r#"Bearer resource_metadata="{metadata}", scope="webhooks:read webhooks:write""#);
    assert_eq!(stranger.header("www-authenticate"), Some(&*challenge));
    assert_eq!(stranger.header("access-control-allow-origin"), Some("*"));

    WebhooksCC::sandbox().options(world.options()).await.unwrap();
    let slot = world.options().credential_store().load(world.server.base_url(), SlotName::Sandbox);
    let sandbox = slot.unwrap().access_token.unwrap();
    for (token, status, error) in
        [("whcc_no", 401, "invalid_token"), (sandbox.expose(), 403, "insufficient_scope")]
    {
        let response = post(&world, token, ping()).await;
        assert_refused(&response, status, -32001);
        assert!(
            response.header("www-authenticate").unwrap().contains(&format!(r#"error="{error}""#))
        );
    }
    for (path, status) in [
        ("/mcp", 204),
        ("/api/oauth2/token", 204),
        ("/api/oauth2/authorize", 405),
        ("/api/usage", 405),
    ] {
        let preflight = world.http(&format!("OPTIONS {path}"), &[], Value::Null).await;
        let is_shared = preflight.header("access-control-allow-origin").is_some();
        assert_eq!((preflight.status, is_shared), (status, status == 204), "{path}");
    }
}

#[tokio::test]
async fn only_one_small_json_message_is_taken() {
    let world = World::new().await;
    let key = world.server.api_key();
    assert_refused(&post(&world, key, json!(" ".repeat((1 << 20) + 1))).await, 413, -32600);
    assert_refused(&post(&world, key, json!("{")).await, 400, -32700);
    assert_refused(&post(&world, key, json!("[".repeat(100_000))).await, 400, -32700);
    assert_refused(&post(&world, key, json!([message("ping", json!({}))])).await, 400, -32600);
    assert_refused(&post(&world, key, json!({ "hello": 1 })).await, 400, -32600);
    let bearer = format!("Bearer {key}");
    let bearer = ("authorization", bearer.as_str());
    let get = world.http("GET /mcp", &[bearer], Value::Null).await;
    assert_refused(&get, 405, -32000);
    assert_eq!(get.header("allow"), Some("POST"));
    assert_refused(
        &world.http("POST /mcp", &[bearer, ("content-type", "text/plain")], json!("{}")).await,
        415,
        -32000,
    );
    assert_eq!(world.http("POST /mcp", &[bearer], message("ping", json!({}))).await.status, 406);
}

#[tokio::test]
async fn both_eras_are_served_without_a_session() {
    let world = World::new().await;
    let key = world.server.api_key();
    for (asked, given) in [("2025-03-26", "2025-03-26"), ("2020-01-01", "2025-11-25")] {
        let hello = json!({ "protocolVersion": asked, "capabilities": {}, "clientInfo": { "name": "t", "version": "0" } });
        let response = post(&world, key, message("initialize", hello)).await;
        assert_eq!(response.header("mcp-session-id"), None);
        let result = &body_of(&response)["result"];
        assert_has(
            result,
            json!({ "protocolVersion": given, "serverInfo": { "title": "webhooks.cc" } }),
        );
        assert_eq!(result["capabilities"], json!({ "tools": { "listChanged": false } }));
    }
    assert_eq!(
        post(&world, key, json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
            .await
            .status,
        202
    );

    let list =
        body_of(&modern(&world, "tools/list", "tools/list", json!({})).await)["result"].take();
    assert_has(
        &list,
        json!({ "resultType": "complete", "ttlMs": 3_600_000, "cacheScope": "public" }),
    );
    assert_eq!(list["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "webhooks-cc");
    let mut local = world.account().await.0.tools().await;
    local.retain(|tool| tool["name"] != "send_to" && tool["name"] != "replay_request");
    assert_eq!(list["tools"], json!(local));

    assert_refused(&modern(&world, "tools/list", "ping", json!({})).await, 400, -32020);
    assert_refused(&modern(&world, "ping", "ping", json!({})).await, 404, -32601);
    assert_refused(
        &modern(&world, "tools/list", "tools/list", json!({ "_meta": null })).await,
        400,
        -32602,
    );
    let wanted = json!({ "notifications": { "toolsListChanged": true } });
    let listening = modern(&world, "subscriptions/listen", "subscriptions/listen", wanted).await;
    assert!(listening.text().contains("notifications/subscriptions/acknowledged"));
}

#[tokio::test]
async fn tools_have_the_callers_rights_and_post_nowhere_else() {
    let world = World::new().await;
    let (key, other) =
        (world.server.api_key(), world.server.api_key_for("other@example.com").unwrap());
    let endpoint = text_of(&call(&world, key, "create_endpoint", json!({})).await);
    let theirs = call(&world, &other, "get_endpoint", json!({ "slug": endpoint["slug"] })).await;
    assert_eq!(text_of(&theirs)["code"], "not_found");

    let flow =
        call(&world, key, "test_webhook_flow", json!({ "targetUrl": endpoint["url"] })).await;
    assert_says(&text_of(&flow)["message"], "targetUrl");
    let send = message(
        "tools/call",
        json!({ "name": "send_to", "arguments": { "url": endpoint["url"] } }),
    );
    assert_refused(&post(&world, key, send).await, 200, -32602);
    assert_eq!(text_of(&call(&world, key, "count_requests", json!({})).await)["count"], 0);
}

#[tokio::test]
async fn an_account_runs_eight_calls_at_once() {
    let world = World::new().await;
    let (key, other) =
        (world.server.api_key(), world.server.api_key_for("other@example.com").unwrap());
    let slug = world.account().await.1;
    let wait =
        || call(&world, key, "wait_for_request", json!({ "endpointSlug": slug, "timeout": "50s" }));
    let meanwhile = async {
        world.until_called("GET /api/stream/{slug}", 8).await;
        assert_says(&text_of(&call(&world, key, "get_usage", json!({})).await), "8 calls");
        assert_eq!(call(&world, &other, "get_usage", json!({})).await["isError"], false);
        world.capture(&slug, json!("x")).await;
    };
    let (waits, ()) = tokio::join!(join_all((0..8).map(|_| wait())), meanwhile);
    assert!(waits.iter().all(|result| result["isError"] == false));
    assert_eq!(call(&world, key, "get_usage", json!({})).await["isError"], false);
}

#[tokio::test]
async fn hosted_limits_count_calls_by_the_minute() {
    let options =
        LocalServerOptions { hosted_limits: true, frozen_clock: true, ..Default::default() };
    let world = World::with(options).await;
    for (token, allowed, status) in [("whcc_no", 120, 401), (world.server.api_key(), 300, 400)] {
        for _ in 0..allowed {
            assert_eq!(post(&world, token, json!([])).await.status, status);
        }
        let refused = post(&world, token, json!([])).await;
        assert_eq!((refused.status, refused.header("retry-after")), (429, Some("60")));
    }
}
