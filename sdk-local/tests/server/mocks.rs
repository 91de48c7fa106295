use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixture::*;

fn mock(status: u16, body: &str) -> Value {
    json!({ "status": status, "body": body, "headers": {} })
}

fn rule_for_refunds(response: Value) -> Value {
    let condition = json!({ "field": "body_path", "path": "type", "op": "eq", "value": "refund" });
    json!({ "name": "Refunds", "conditions": [condition], "response": response })
}

#[tokio::test]
async fn the_first_matching_rule_answers_and_then_the_mock() {
    let server = Fixture::start().await;
    let mut disabled = rule_for_refunds(mock(500, "off"));
    disabled["enabled"] = json!(false);
    let rules = [
        disabled,
        rule_for_refunds(mock(402, r#"{"id":"{{ json.id }}"}"#)),
        rule_for_refunds(mock(500, "")),
    ];
    let fallback = mock(202, "{{ endpoint.name }} {{ query.n }} {{ now }}");
    let slug = server
        .endpoint_with(json!({ "name": "Shop", "responseRules": rules, "mockResponse": fallback }))
        .await;

    let refund = server.capture(&slug, json!({ "type": "refund", "id": "a\"b" })).await;
    assert_eq!(refund.expect(402), json!({ "id": "a\"b" }));
    let other = server.capture(&format!("{slug}?n=7"), "{}").await;
    assert_eq!((other.status, other.text.as_str()), (202, "Shop 7 2026-10-10T12:00:00.000Z"));
    assert_eq!(server.requests(&slug).await.as_array().unwrap().len(), 2);

    server.update(&slug, json!({ "mockResponse": null })).await.expect(200);
    assert_eq!(server.capture(&slug, "{}").await.text, "OK");
}

#[tokio::test]
async fn a_mock_has_its_delay_and_only_safe_headers() {
    let server = Fixture::start().await;
    let headers = json!({ "X-Echo": "{{ method }}", "Set-Cookie": "a=b", "Content-Length": "99" });
    let response = json!({ "status": 200, "body": "late", "headers": headers, "delay": 40 });
    let slug = server.endpoint_with(json!({ "mockResponse": response })).await;
    let start = Instant::now();
    let reply = server.capture(&slug, "").await;
    assert!(start.elapsed() >= Duration::from_millis(40));
    assert_eq!((reply.text.as_str(), reply.header("x-echo")), ("late", "POST"));
    assert!(
        !reply.headers.contains_key("set-cookie") && !reply.headers.contains_key("content-type")
    );

    server.update(&slug, json!({ "mockResponse": mock(204, "has no place") })).await.expect(200);
    assert_eq!(server.capture(&slug, "").await.status, 204);
}

#[tokio::test]
async fn a_preview_uses_the_newest_request_and_saves_nothing() {
    let server = Fixture::start().await;
    let slug =
        server.endpoint_with(json!({ "mockResponse": mock(201, "{{ body }} {{ nope }}") })).await;
    let route = format!("POST /api/endpoints/{slug}/responses/preview");
    let preview = async |draft| server.call(&route, server.api_key(), draft).await;
    let sample = preview(json!({ "mockResponse": null })).await.expect(200);
    assert_eq!(
        json!([sample["response"], sample["request"]["id"], sample["request"]["sample"]]),
        json!([null, null, true])
    );

    server.capture(&slug, json!({ "type": "refund" })).await.expect(201);
    server.capture(&slug, "newest").await.expect(201);
    let ids = column(&server.requests(&slug).await, "id");
    assert_eq!(
        preview(Value::Null).await.expect(200),
        json!({
            "rule": null, "unknownPlaceholders": ["{{ nope }}"], "email": false,
            "response": { "status": 201, "headers": {}, "body": "newest {{ nope }}", "delay": 0 },
            "request": { "id": ids[0], "method": "POST", "path": "/", "receivedAt": START, "sample": false },
        })
    );
    let draft = json!({ "requestId": ids[1], "responseRules": [rule_for_refunds(mock(402, ""))] });
    assert_eq!(preview(draft).await.expect(200)["rule"], json!({ "index": 0, "name": "Refunds" }));
    server.capture(&slug, json!({ "type": "refund" })).await.expect(201);

    let elsewhere = server.endpoint().await;
    server.capture(&elsewhere, "").await.expect(200);
    preview(json!({ "requestId": server.requests(&elsewhere).await[0]["id"] })).await.expect(404);
}
