use std::time::{Duration, Instant};

use serde_json::{Value, json};
use webhooks_cc::ErrorKind;
use webhooks_cc_local::{DropPoint, Fault, LocalServer, LocalServerOptions};

use crate::fixture::*;

fn fault(json: Value) -> Fault {
    serde_json::from_value(json).unwrap()
}

#[tokio::test]
async fn a_fault_answers_matching_calls_a_number_of_times() {
    let server = Fixture::start().await;
    let busy = json!({
        "method": "get", "path": "/api/end", "times": 2, "status": 429,
        "headers": { "Retry-After": "7" },
    });
    server.inject_fault(fault(busy)).unwrap();
    server
        .inject_fault(fault(json!({ "path": "/api/endpoints", "method": "GET", "status": 500 })))
        .unwrap();
    server.inject_fault(fault(json!({ "path": "/w/", "status": 503, "body": "retry" }))).unwrap();
    let slug = server.endpoint().await;
    server.read("/api/usage").await;
    for _ in 0..2 {
        let reply = server.get("/api/endpoints", server.api_key()).await;
        assert_eq!(reply.refused(429, "rate_limited").header("retry-after"), "7");
    }
    server.get("/api/endpoints", server.api_key()).await.refused(500, "server_error");
    assert_eq!(server.capture(&slug, "").await.text, "retry");
    assert_eq!(server.requests(&slug).await, json!([]));

    server.inject_fault(fault(json!({ "status": 500, "times": 99 }))).unwrap();
    server.clear_faults();
    server.read("/api/endpoints").await;
    assert_eq!(server.calls().route("GET /api/endpoints"), 4);
}

#[tokio::test]
async fn a_connection_drops_before_or_after_the_work() {
    let server = Fixture::start().await;
    for (point, made) in [(DropPoint::BeforeHandling, 0), (DropPoint::AfterHandling, 1)] {
        server.inject_fault(Fault { drop: Some(point), ..Fault::default() }).unwrap();
        let lost = server.request("POST /api/endpoints", server.api_key(), json!({})).send().await;
        assert!(lost.is_err());
        assert_eq!(server.read("/api/endpoints").await["owned"].as_array().unwrap().len(), made);
    }
}

#[tokio::test]
async fn a_delayed_call_is_still_handled() {
    let server = Fixture::start().await;
    server.inject_fault(fault(json!({ "delay": 40 }))).unwrap();
    let start = Instant::now();
    server.read("/api/usage").await;
    assert!(start.elapsed() >= Duration::from_millis(40));
}

#[tokio::test]
async fn a_fault_without_one_clear_effect_is_refused() {
    let server = Fixture::start().await;
    for json in [
        json!({}),
        json!({ "status": 500, "delay": 1 }),
        json!({ "status": 99 }),
        json!({ "delay": 1, "body": "x" }),
        json!({ "status": 500, "path": "api" }),
        json!({ "status": 500, "headers": { "a b": "c" } }),
    ] {
        assert_eq!(server.inject_fault(fault(json)).unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[tokio::test]
async fn calls_are_counted_by_route_and_grant() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    server.poll(&agent.claim_token).await;
    for name in ["a", "b"] {
        server.get(&format!("{SANDBOX}/{name}"), &agent.token).await;
        server.get(&format!("/{name}"), "").await;
    }
    let calls = server.calls();
    assert_eq!((calls.registrations(), calls.exchanges(), calls.claim_polls()), (1, 1, 1));
    assert_eq!(calls.route("GET /api/agent/sandbox/endpoints/{slug}"), 2);
    assert_eq!(calls.route("other"), 2);
}

#[tokio::test]
async fn the_date_header_follows_the_clock() {
    let server = Fixture::start().await;
    server.advance_clock(25 * HOUR);
    assert_eq!(server.now().as_millis(), START + 25 * 3_600_000);
    assert_eq!(server.capture("none", "").await.header("date"), "Sun, 11 Oct 2026 13:00:00 GMT");
    server.advance_clock(Duration::MAX);
    assert!(server.get("/auth.md", "").await.header("date").contains(" 9000 "));
}

#[tokio::test]
async fn a_server_stops_with_its_last_handle_or_on_close() {
    let http = http_client();
    let first = LocalServer::start().await.unwrap();
    let (second, url) = (first.clone(), format!("{}/auth.md", first.base_url()));
    drop(first);
    send(http.get(&url)).await.expect(200);
    assert!(!format!("{second:?}").contains(second.api_key()));
    drop(second);
    assert!(http.get(&url).send().await.is_err());

    let server = LocalServer::start().await.unwrap();
    server.clone().close().await;
    assert!(http.get(server.base_url()).send().await.is_err());
    assert!(server.agents().unwrap_err().message().contains("closed"));
}

#[tokio::test]
async fn options_that_cannot_be_honoured_are_refused() {
    let taken = LocalServer::start().await.unwrap();
    let port: u16 = taken.base_url().rsplit(':').next().unwrap().parse().unwrap();
    for (options, named) in [
        (json!({ "powCount": 0 }), "pow_count"),
        (json!({ "powDifficulty": 22 }), "pow_difficulty"),
        (json!({ "claimInterval": 500 }), "claim_interval"),
        (json!({ "retentionBytes": 1 }), "retention_bytes"),
        (json!({ "startTime": -1 }), "start_time"),
        (json!({ "data": "" }), "data"),
        (json!({ "capturePort": port }), "capture_port"),
    ] {
        let error = LocalServer::start_with(serde_json::from_value(options).unwrap()).await;
        assert!(error.unwrap_err().to_string().contains(named), "{named}");
    }
    assert!(serde_json::from_value::<LocalServerOptions>(json!({ "prot": 1 })).is_err());
}
