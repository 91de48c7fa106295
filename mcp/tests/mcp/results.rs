use serde_json::json;
use webhooks_cc_local::Fault;

use crate::harness::*;

#[tokio::test]
async fn every_tool_is_described_plainly_and_documented() {
    let world = World::new().await;
    let tools = [world.agent().await.tools().await, world.account().await.0.tools().await].concat();
    let manual = include_str!("../../../docs/mcp.md");
    for tool in &tools {
        let name = tool["name"].as_str().unwrap();
        assert_has(
            tool,
            json!({ "inputSchema": { "type": "object" }, "outputSchema": { "type": "object" } }),
        );
        let is_read = ["list_", "get_", "search_", "count_", "preview_"]
            .iter()
            .any(|verb| name.starts_with(verb));
        // A getter that can also replace what it gets must not pass for harmless.
        let can_rotate = tool["inputSchema"]["properties"].get("rotate").is_some();
        assert!(!is_read || tool["annotations"]["readOnlyHint"] == !can_rotate, "{name}");
        assert!(
            !name.starts_with("delete_") || tool["annotations"]["destructiveHint"] == true,
            "{name}"
        );
        for oddity in ["$ref", r#""format":""#, "x-clearable", r#""default":null"#] {
            assert!(!tool["inputSchema"].to_string().contains(oddity), "{name} has {oddity}");
        }
        for (argument, rules) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(rules["description"].is_string(), "{name} does not describe {argument}");
        }
        assert!(manual.contains(&format!("`{name}`")), "docs/mcp.md lacks {name}");
    }
}

#[tokio::test]
async fn a_mistake_in_the_arguments_is_named() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    for (tool, arguments, cause) in [
        ("list_requests", json!({}), "endpointSlug"),
        ("search_requests", json!({ "endpoint": slug }), "no argument endpoint"),
        (
            "list_requests",
            json!({ "endpointSlug": slug, "limit": 101 }),
            "limit must be at most 100",
        ),
        ("list_requests", json!({ "endpointSlug": slug, "kind": "sms" }), "kind"),
        ("create_endpoints", json!({ "count": 0 }), "count must be at least 1"),
        ("delete_endpoints", json!({ "slugs": [] }), "at least 1 items"),
        (
            "wait_for_request",
            json!({ "endpointSlug": slug, "timeout": "soon" }),
            "Invalid duration",
        ),
        ("create_endpoint", json!({ "mockResponse": { "status": 99 } }), "status"),
    ] {
        assert_says(&agent.refused(tool, arguments, "validation_error").await["message"], cause);
    }
    world.server.close().await;
    agent.refused("get_usage", json!({}), "server_error").await;
}

#[tokio::test]
async fn a_stale_edited_sample_can_be_replayed_freshly_signed_under_either_name_for_a_slug() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let sample = json!({
        "endpointSlug": slug, "provider": "stripe", "secret": "old", "timestamp": 1_700_000_000,
        "overrides": { "data.object.amount": 777 },
    });
    agent.ok("send_webhook", sample).await;
    let id = agent.ok("wait_for_request", json!({ "slug": slug })).await["id"].take();

    let client = world.server.client();
    let target = client.endpoints().create(Default::default()).await.unwrap();
    let replay = json!({ "requestId": id, "targetUrl": target.url, "secret": "new" });
    agent.ok("replay_request", replay).await;
    let mut signed = Vec::new();
    for slug in [slug.as_str().unwrap(), &target.slug] {
        let capture = client.requests().wait_for(slug, Default::default()).await.unwrap();
        assert!(capture.text().contains("777"));
        signed.push(capture.headers["stripe-signature"].starts_with("t=1700000000,"));
    }
    assert_eq!(signed, [true, false]);
}

#[tokio::test]
async fn long_results_stay_json_and_say_what_they_lost() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    world.capture(&slug, json!("😀\"".repeat(100_000))).await;
    let result = agent.call("wait_for_request", json!({ "endpointSlug": slug })).await;
    let request = text_of(&result);
    assert_eq!(result["structuredContent"], request);
    assert_has(
        &request,
        json!({ "method": "POST", "bodyTruncated": true, "bodySize": 500_000, "truncated": true }),
    );
    assert!(request["body"].as_str().unwrap().len() > 30_000);
    let only = agent.ok("list_requests", json!({ "endpointSlug": slug })).await;
    assert_has(&only, json!({ "items": [{ "bodyTruncated": true }], "total": 1, "returned": 1 }));

    for _ in 0..4 {
        world.capture(&slug, json!("x".repeat(9000))).await;
    }
    let page = agent.ok("list_requests", json!({ "endpointSlug": slug })).await;
    assert_has(
        &page,
        json!({ "items": [{ "bodyTruncated": null }, {}, {}], "truncated": true, "total": 5, "returned": 3 }),
    );
    let all = agent
        .ok("wait_for_requests", json!({ "endpointSlug": slug, "count": 5, "since": 0 }))
        .await;
    assert_has(
        &all,
        json!({ "complete": true, "truncated": true, "returned": 1, "expectedCount": 5 }),
    );
    let short = agent.call("list_requests", json!({ "endpointSlug": slug, "limit": 1 })).await;
    assert_eq!(short["structuredContent"], json!({ "items": text_of(&short) }));
}

#[tokio::test]
async fn an_email_comes_without_its_raw_message() {
    let world = World::new().await;
    let (mut agent, _) = world.account().await;
    let mail = json!({
        "id": "m", "kind": "email", "method": "EMAIL", "body": "raw", "headers": { "received": "h".repeat(25_000) },
        "email": { "subject": "Hi", "html": "<p>é</p>", "text": "t".repeat(9000) },
    });
    let body = Some(mail.to_string());
    world
        .server
        .inject_fault(Fault {
            path: "/api/requests/m".into(),
            status: Some(200),
            body,
            ..Default::default()
        })
        .unwrap();
    let expected = json!({
        "body": null, "rawMessageOmitted": true, "headersOmitted": true,
        "email": { "subject": "Hi", "html": null, "htmlSize": 9, "text": "t".repeat(8000), "textTruncated": true },
    });
    assert_has(&agent.ok("get_request", json!({ "requestId": "m" })).await, expected);
}
