use serde_json::{Value, json};
use webhooks_cc_local::Fault;

use crate::harness::*;

async fn newest(agent: &mut Agent, slug: &Value) -> Value {
    agent.ok("list_requests", json!({ "endpointSlug": slug, "limit": 1 })).await[0].clone()
}

#[tokio::test]
async fn endpoints_are_made_changed_and_deleted() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let rule = json!({ "conditions": [{ "field": "method", "op": "eq", "value": "PUT" }], "response": { "status": 409 } });
    let settings = json!({ "slug": slug, "name": "n", "mockResponse": { "status": 202, "body": "{{method}}" }, "responseRules": [rule] });
    assert_eq!(agent.ok("update_endpoint", settings).await["name"], "n");
    let reply = agent.ok("send_webhook", json!({ "slug": slug, "body": "x" })).await;
    assert_eq!(reply, json!({ "status": 202, "statusText": "Accepted", "body": "POST" }));
    assert_eq!(
        agent.ok("preview_response", json!({ "slug": slug })).await["response"]["status"],
        202
    );
    assert_eq!(
        agent.ok("send_webhook", json!({ "slug": slug, "method": "PUT" })).await["status"],
        409
    );

    agent.ok("update_endpoint", json!({ "slug": slug, "name": null, "mockResponse": null })).await;
    let endpoint = agent.ok("get_endpoint", json!({ "slug": slug })).await;
    assert_has(&endpoint, json!({ "name": "n", "mockResponse": null, "responseRules": [rule] }));
    assert_says(&agent.ok("delete_endpoint", json!({ "slug": slug })).await, "deleted");
    agent.refused("get_endpoint", json!({ "slug": slug }), "not_found").await;

    let made = agent
        .ok("create_endpoints", json!({ "count": 2, "namePrefix": "p", "expiresIn": "1h" }))
        .await;
    assert_has(
        &made,
        json!({ "endpoints": [{ "name": "p-1", "isEphemeral": true }, { "name": "p-2" }] }),
    );
    let kept = &made["endpoints"][1]["slug"];
    let outcome = agent.ok("delete_endpoints", json!({ "slugs": [slug, kept] })).await;
    assert_has(&outcome, json!({ "deleted": [kept], "failed": [{ "slug": slug }] }));
}

#[tokio::test]
async fn signing_is_checked_first_and_set_second() {
    let world = World::new().await;
    let mut agent = world.agent_with_key(world.server.api_key()).await;
    for mistake in [
        json!({ "signingSecret": "s" }),
        json!({ "signingProvider": "github" }),
        json!({ "signingProvider": "generic-hmac", "signingSecret": "s" }),
    ] {
        agent.refused("create_endpoint", mistake, "validation_error").await;
    }
    assert_eq!(agent.ok("list_endpoints", json!({})).await, json!([]));
    let half = agent
        .ok("create_endpoint", json!({ "signingProvider": "nobody", "signingSecret": "s" }))
        .await;
    assert_says(&half["warning"], "update_endpoint");

    let whole = agent
        .ok("create_endpoint", json!({ "signingProvider": "github", "signingSecret": "s" }))
        .await;
    let slug = &whole["slug"];
    for (webhook, verdict) in [
        (
            json!({ "provider": "github", "secret": "s" }),
            json!({ "valid": true, "provider": "github", "skipped": false }),
        ),
        (
            json!({ "provider": "github", "secret": "other" }),
            json!({ "valid": false, "error": { "code": "mismatch" } }),
        ),
        (json!({ "body": {} }), json!({ "valid": null, "skipped": true })),
    ] {
        agent.ok("send_webhook", changed(webhook, json!({ "slug": slug }))).await;
        let id = newest(&mut agent, slug).await["id"].take();
        assert_has(&agent.ok("verify_signature", json!({ "requestId": id })).await, verdict);
    }
}

#[tokio::test]
async fn signed_samples_are_previewed_sent_verified_and_replayed() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let url = agent.ok("get_endpoint", json!({ "slug": slug })).await["url"].take();
    assert!(agent.ok("list_provider_templates", json!({})).await.as_array().unwrap().len() > 30);
    let one = agent.ok("list_provider_templates", json!({ "provider": "twilio" })).await;
    assert_has(&one, json!([{ "provider": "twilio" }]));

    let webhook = json!({ "url": url, "provider": "twilio", "secret": "s" });
    assert!(
        agent.ok("preview_webhook", webhook.clone()).await["headers"]["x-twilio-signature"]
            .is_string()
    );
    assert!(newest(&mut agent, &slug).await.is_null());
    for mistake in [
        json!({ "secret": " " }),
        json!({ "provider": null }),
        json!({ "url": "ftp://127.0.0.1/" }),
    ] {
        agent
            .refused("preview_webhook", changed(webhook.clone(), mistake), "validation_error")
            .await;
    }
    assert_eq!(agent.ok("send_to", webhook).await["status"], 200);
    let id = newest(&mut agent, &slug).await["id"].take();
    for (secret, valid) in [("s", true), ("other", false)] {
        let check = json!({ "requestId": id, "provider": "twilio", "secret": secret });
        assert_eq!(agent.ok("verify_signature", check).await["valid"], valid);
    }
    let unnamed = agent
        .refused("verify_signature", json!({ "requestId": id, "secret": "s" }), "validation_error")
        .await;
    assert_says(&unnamed["hint"], "twilio");

    agent.ok("replay_request", json!({ "requestId": id, "targetUrl": url })).await;
    let again = newest(&mut agent, &slug).await["id"].take();
    assert_ne!(again, id);
    let pair = json!({ "leftRequestId": id, "rightRequestId": again, "ignoreHeaders": null });
    assert_eq!(agent.ok("compare_requests", pair).await["matches"], true);
}

#[tokio::test]
async fn a_flow_runs_and_cleans_up() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let url = agent.ok("get_endpoint", json!({ "slug": slug })).await["url"].take();
    let steps = json!({ "provider": "stripe", "secret": "whsec_x", "verifySignature": true, "targetUrl": url, "mockStatus": 202 });
    let expected = json!({
        "endpoint": { "mockResponse": { "status": 202 } },
        "request": { "detectedProvider": "stripe" },
        "verification": { "valid": true },
        "replayResponse": { "status": 200 },
        "cleanedUp": true,
    });
    assert_has(&agent.ok("test_webhook_flow", steps).await, expected);
    for steps in [json!({}), json!({ "provider": "discord", "secret": "s" })] {
        let steps = changed(steps, json!({ "verifySignature": true }));
        agent.refused("test_webhook_flow", steps, "validation_error").await;
    }
    assert_has(&agent.ok("list_endpoints", json!({})).await, json!([{ "slug": slug }]));
    assert_eq!(
        agent.ok("test_webhook_flow", json!({ "cleanup": false })).await["cleanedUp"],
        false
    );
}

#[tokio::test]
async fn captures_are_searched_read_and_cleared() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    world.capture(&slug, json!({ "items": [{ "id": "apple" }] })).await;
    world.capture(&slug, json!({ "items": [{ "id": "pear" }] })).await;
    let hits =
        agent.ok("search_requests", json!({ "q": "apple", "from": "1h", "order": "asc" })).await;
    assert_has(&hits, json!([{ "slug": slug }]));
    let fields = json!({ "requestId": hits[0]["id"], "jsonPaths": ["items.0.id", "absent"] });
    assert_eq!(
        agent.ok("extract_from_request", fields).await,
        json!({ "items.0.id": "apple", "absent": null })
    );

    for (before, left) in [(json!("1h"), 2), (Value::Null, 0)] {
        let cleared = agent.ok("clear_requests", json!({ "slug": slug, "before": before })).await;
        assert_eq!(cleared["cleared"], true);
        assert_eq!(
            agent.ok("count_requests", json!({ "slug": slug })).await,
            json!({ "count": left })
        );
    }
}

#[tokio::test]
async fn types_are_named_after_a_single_event() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    agent
        .refused("generate_payload_schema", json!({ "endpointSlug": slug }), "validation_error")
        .await;
    for event in ["invoice.paid", "charge.failed"] {
        agent
            .ok(
                "send_webhook",
                json!({ "slug": slug, "provider": "stripe", "secret": "s", "event": event }),
            )
            .await;
    }
    let id = newest(&mut agent, &slug).await["id"].take();
    for (choice, expected) in [
        (
            json!({}),
            json!({ "name": "WebhookPayload", "samples": 2, "events": ["charge.failed", "invoice.paid"] }),
        ),
        (
            json!({ "event": "invoice.paid", "format": "zod" }),
            json!({ "name": "InvoicePaidEvent", "format": "zod", "warning": null }),
        ),
        (json!({ "requestIds": [id] }), json!({ "name": "ChargeFailedEvent", "samples": 1 })),
    ] {
        let choice = changed(choice, json!({ "endpointSlug": slug }));
        assert_has(&agent.ok("generate_payload_schema", choice).await, expected);
    }
    world.capture(&slug, (0..4000).map(|index| (format!("key{index}"), index)).collect()).await;
    let error = agent
        .refused("generate_payload_schema", json!({ "endpointSlug": slug }), "validation_error")
        .await;
    assert_says(&error["message"], "too long");
}

#[tokio::test]
async fn a_wait_for_several_takes_only_later_arrivals() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    world.capture(&slug, json!("early")).await;
    let arguments = json!({ "endpointSlug": slug, "count": 2, "method": "post" });
    agent.begin("tools/call", json!({ "name": "wait_for_requests", "arguments": arguments })).await;
    world.until_called("GET /api/stream/{slug}", 1).await;
    world.capture(&slug, json!("one")).await;
    world.capture(&slug, json!("two")).await;
    let expected = json!({ "requests": [{ "body": "one" }, { "body": "two" }], "complete": true, "timedOut": false });
    assert_has(&text_of(&agent.answer().await["result"]), expected);

    let arguments = json!({ "endpointSlug": slug, "count": 4, "since": 0, "timeout": "3s" });
    let partial = agent.ok("wait_for_requests", arguments).await;
    assert_has(
        &partial,
        json!({ "requests": [{}, {}, {}], "complete": false, "timedOut": true, "expectedCount": 4 }),
    );
}

#[tokio::test]
async fn teams_share_endpoints_and_show_in_usage() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let team = world.server.create_team("Billing").unwrap();
    assert_has(
        &agent.ok("list_teams", json!({})).await,
        json!([{ "id": team, "name": "Billing" }]),
    );
    assert_has(
        &agent.ok("list_team_members", json!({ "teamId": team })).await,
        json!({ "members": [{ "role": "owner" }] }),
    );
    for (tool, shared, listed) in [("share_endpoint", true, 1), ("unshare_endpoint", false, 0)] {
        let outcome = agent.ok(tool, json!({ "slug": slug, "teamId": team })).await;
        assert_eq!(outcome, json!({ "shared": shared, "slug": slug, "teamId": team }));
        assert_eq!(
            agent
                .ok("list_endpoints", json!({ "team": "billing" }))
                .await
                .as_array()
                .unwrap()
                .len(),
            listed
        );
    }

    world.capture(&slug, json!("x")).await;
    let usage = agent.ok("get_usage", json!({})).await;
    assert_has(&usage, json!({ "used": 1, "teams": [{ "id": team, "role": "owner" }] }));
    assert_says(&usage["periodEnd"], "Z");
    world
        .server
        .inject_fault(Fault { path: "/api/teams".into(), status: Some(500), ..Default::default() })
        .unwrap();
    let usage = agent.ok("get_usage", json!({})).await;
    assert!(usage["teamsError"].is_string() && usage["used"] == 1);
    assert!(agent.ok("describe", json!({})).await["endpoints"].is_object());
}

#[tokio::test]
async fn prompts_and_resources_come_with_a_key() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    world.capture(&slug, json!("hello")).await;
    assert_has(
        &agent.ask("prompts/list", json!({})).await,
        json!({ "result": { "prompts": [{}, {}, {}] } }),
    );
    let prompt = json!({ "name": "setup_provider_testing" });
    assert_eq!(agent.ask("prompts/get", prompt.clone()).await["error"]["code"], -32602);
    let filled = agent
        .ask("prompts/get", changed(prompt, json!({ "arguments": { "provider": "github" } })))
        .await;
    assert_says(&filled["result"]["messages"][0]["content"]["text"], r#"provider: "github""#);

    let recent = format!("webhooks://endpoint/{}/recent", slug.as_str().unwrap());
    let listed = agent.ask("resources/list", json!({})).await;
    assert_has(
        &listed["result"]["resources"],
        json!([{ "uri": "webhooks://endpoints" }, { "uri": recent }]),
    );
    let template =
        agent.ask("resources/templates/list", json!({})).await["result"]["resourceTemplates"][0]
            .take();
    let typed = json!({ "ref": { "type": "ref/resource", "uri": template["uriTemplate"] }, "argument": { "name": "slug", "value": "" } });
    assert_eq!(
        agent.ask("completion/complete", typed).await["result"]["completion"]["values"],
        json!([slug])
    );
    assert!(
        agent.ask("resources/read", json!({ "uri": "webhooks://nothing" })).await["error"]
            .is_object()
    );

    let mut read = async |uri: &str| -> Value {
        let answer = agent.ask("resources/read", json!({ "uri": uri })).await;
        serde_json::from_str(answer["result"]["contents"][0]["text"].as_str().unwrap()).unwrap()
    };
    let overview = read("webhooks://endpoints").await;
    assert_has(&overview, json!({ "total": 1, "truncated": false }));
    assert_has(
        &read(&recent).await,
        json!({ "endpoint": { "slug": slug }, "requests": [{ "body": "hello" }] }),
    );
    let id = overview["endpoints"][0]["lastRequest"]["id"].as_str().unwrap();
    assert_eq!(read(&format!("webhooks://request/{id}")).await["body"], "hello");
}
