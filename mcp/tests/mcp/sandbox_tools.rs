use std::time::Duration;

use serde_json::json;
use webhooks_cc_local::Fault;

use crate::harness::*;

#[tokio::test]
async fn nothing_registers_before_create_endpoint() {
    let world = World::new().await;
    let mut agent = world.agent().await;
    assert_eq!(agent.greeting["serverInfo"]["name"], "webhooks-cc");
    assert!(agent.greeting["capabilities"]["resources"].is_null());
    assert_eq!(agent.tools().await.len(), 11);
    assert_eq!(agent.ask("prompts/list", json!({})).await["result"]["prompts"], json!([]));

    assert_eq!(agent.ok("list_endpoints", json!({})).await, json!([]));
    let about = agent.ok("about_sandbox", json!({ "random_string": "x" })).await;
    assert_has(&about, json!({ "mode": "sandbox", "sandbox": { "maxEndpoints": 3 } }));
    assert_says(&about["savedIn"], "agent.json");
    let error = agent.refused("get_endpoint", json!({ "slug": "abc" }), "not_found").await;
    assert_says(&error["hint"], "create_endpoint");
    for (tool, arguments) in [
        ("create_endpoint", json!({ "mockResponse": { "status": 500 } })),
        ("create_endpoint", json!({ "signingProvider": "stripe" })),
        ("list_endpoints", json!({ "team": "x" })),
    ] {
        assert_says(
            &agent.refused(tool, arguments, "validation_error").await["hint"],
            "connect_account",
        );
    }
    assert_says(
        &agent.refused("get_usage", json!({}), "unauthorized").await["hint"],
        "connect_account",
    );
    assert_eq!(
        agent.ask("tools/call", json!({ "name": "nothing" })).await["error"]["code"],
        -32602
    );
    assert_eq!(world.server.calls().registrations(), 0);
}

#[tokio::test]
async fn a_sandbox_captures_and_outlives_the_process() {
    let world = World::new().await;
    let endpoint = world.agent().await.ok("create_endpoint", json!({ "name": "x" })).await;
    assert_says(&endpoint["note"], "ignores name");
    let slug = &endpoint["slug"];
    world.capture(slug, json!({ "order": 1 })).await;

    let mut agent = world.agent().await;
    let request = agent.ok("wait_for_request", json!({ "endpointSlug": slug })).await;
    assert_eq!(request["body"], r#"{"order":1}"#);
    assert_eq!(agent.ok("get_request", json!({ "requestId": request["id"] })).await, request);
    assert_eq!(agent.ok("list_requests", json!({ "endpointSlug": slug })).await, json!([request]));
    assert_eq!(
        agent.ok("list_requests", json!({ "endpointSlug": slug, "kind": "email" })).await,
        json!([])
    );
    let later = json!({ "endpointSlug": slug, "since": request["receivedAt"].as_i64().unwrap() + 1, "timeout": "400" });
    agent.refused("wait_for_request", later, "timeout").await;
    let types = agent.ok("generate_payload_schema", json!({ "endpointSlug": slug })).await;
    assert_says(&types["code"], "order: number");
    assert_eq!(agent.ok("get_endpoint", json!({ "slug": slug })).await["requestCount"], 1);
    assert_eq!(
        agent.ok("delete_endpoint", json!({ "slug": slug })).await,
        json!({ "deleted": slug })
    );
    assert_eq!(world.server.calls().registrations(), 1);
}

#[tokio::test]
async fn parallel_creations_share_one_registration() {
    let world = World::new().await;
    let mut agent = world.agent().await;
    for _ in 0..3 {
        agent.begin("tools/call", json!({ "name": "create_endpoint" })).await;
    }
    for _ in 0..3 {
        assert_eq!(agent.answer().await["result"]["isError"], false);
    }
    assert_eq!(world.server.calls().registrations(), 1);
    let full = agent.refused("create_endpoint", json!({}), "validation_error").await;
    assert_says(&full["hint"], "delete_endpoint");
}

#[tokio::test]
async fn failure_and_expiry_lead_to_a_new_registration() {
    let world = World::new().await;
    let mut agent = world.agent().await;
    let headers = [("retry-after".into(), "600".into())].into();
    let fault = Fault {
        path: "/api/agent/identity".into(),
        status: Some(429),
        headers,
        ..Default::default()
    };
    world.server.inject_fault(fault).unwrap();
    assert_eq!(
        agent.refused("create_endpoint", json!({}), "rate_limited").await["retryAfter"],
        600
    );

    let first = agent.ok("create_endpoint", json!({})).await;
    world.server.advance_clock(Duration::from_hours(25));
    let second = agent.ok("create_endpoint", json!({})).await;
    assert_ne!(first["sandbox"]["expiresAt"], second["sandbox"]["expiresAt"]);
    assert_has(&agent.ok("list_endpoints", json!({})).await, json!([{ "slug": second["slug"] }]));
}
