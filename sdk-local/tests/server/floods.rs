//! Callers that send too much, too deep or without end.

use serde_json::json;
use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};

use crate::fixture::*;

const ROUTES_WITH_BODIES: [&str; 8] = [
    "POST /api/endpoints",
    "PATCH /api/endpoints/{slug}",
    "POST /api/endpoints/{slug}/responses/preview",
    "POST /api/endpoints/{slug}/destinations",
    "POST /api/teams",
    "POST /api/agent/identity",
    "POST /api/oauth2/token",
    "POST /api/auth/device-claim",
];

/// Sends `start` and then `piece` over and over, and checks that the server hangs up.
async fn flood(address: &str, start: &str, piece: &str) {
    let mut socket = TcpStream::connect(address.trim_start_matches("http://")).await.unwrap();
    socket.write_all(start.as_bytes()).await.unwrap();
    let (piece, mut sent) = (piece.repeat((1 << 18) / piece.len()), 0);
    while timeout(MINUTE, socket.write_all(piece.as_bytes())).await.unwrap().is_ok() {
        sent += piece.len();
        assert!(sent < 80 << 20, "the server still reads after {start:?}");
    }
}

fn head(route: &str, server: &Fixture, framing: &str) -> String {
    let key = server.api_key();
    format!(
        "{route} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {key}\r\n{framing}\r\n\r\n"
    )
}

/// The base URL and first line of each call that reads a body, on both ports.
async fn targets(server: &Fixture) -> Vec<(&str, String)> {
    let slug = server.endpoint().await;
    let api = ROUTES_WITH_BODIES.map(|route| (server.base_url(), route.replace("{slug}", &slug)));
    api.into_iter().chain([(server.webhook_url(), format!("POST /w/{slug}"))]).collect()
}

#[tokio::test]
async fn an_endless_head_or_body_loses_its_connection() {
    let server = Fixture::start().await;
    for url in [server.base_url(), server.webhook_url()] {
        flood(url, "GET /", "a").await;
        flood(url, "GET / HTTP/1.1\r\nx: ", "a").await;
        flood(url, "GET / HTTP/1.1\r\n", "x: y\r\n").await;
        let chunked = head("POST /api/endpoints", &server, "transfer-encoding: chunked");
        flood(url, &format!("{chunked}1;"), "x").await;
        flood(url, &format!("{chunked}0\r\n"), "x: y\r\n").await;
    }
    let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
    for (url, route) in targets(&server).await {
        flood(url, &head(&route, &server, "transfer-encoding: chunked"), &chunk).await;
    }
    assert_eq!(server.read("/api/usage").await["used"], 0);
}

#[tokio::test]
async fn a_huge_body_is_refused_before_it_is_sent() {
    let server = Fixture::start().await;
    for (url, route) in targets(&server).await {
        let framing = "expect: 100-continue\r\ncontent-length: 9999999999";
        let answer = send_raw(url, head(&route, &server, framing).as_bytes()).await;
        let status = &answer[9..12];
        assert!(["413", "400"].contains(&status), "{route}: {answer}");
    }
}

#[tokio::test]
async fn deep_nesting_is_refused_by_the_api_and_captured_as_text() {
    let server = Fixture::start().await;
    let deep = format!(r#"{{"name":{}{}}}"#, "[".repeat(8000), "]".repeat(8000));
    for (url, route) in targets(&server).await.into_iter().filter(|it| it.0 == server.base_url()) {
        let framing = format!("connection: close\r\ncontent-length: {}", deep.len());
        let answer = send_raw(url, (head(&route, &server, &framing) + &deep).as_bytes()).await;
        assert_eq!(&answer[9..12], "400", "{route}: {answer}");
    }

    let mock = json!({ "status": 200, "headers": {}, "body": "{{json.name | default: 7}}" });
    let slug = server.endpoint_with(json!({ "mockResponse": mock })).await;
    let deep = format!(r#"{{"name":{}{}}}"#, "[".repeat(500_000), "]".repeat(500_000));
    assert_eq!(server.capture(&slug, &deep).await.text, "7");
    assert_eq!(server.requests(&slug).await[0]["body"], deep);
}

#[tokio::test]
async fn rules_whose_patterns_would_take_gigabytes_are_refused() {
    let server = Fixture::start().await;
    let conditions = vec![json!({ "field": "path", "op": "regex", "value": ".{9000}" }); 10];
    let response = json!({ "status": 200, "headers": {}, "body": "" });
    let rules = vec![json!({ "conditions": conditions, "response": response }); 50];
    let reply = server.update(&server.endpoint().await, json!({ "responseRules": rules })).await;
    assert!(reply.status == 400 && reply.text.contains("256 KiB"), "{}", reply.text);
}

#[tokio::test]
async fn a_mock_whose_filters_would_run_for_minutes_is_cut() {
    let server = Fixture::start().await;
    let body = format!("kept{}lost", "{{body | lower | truncate: 1}}".repeat(20_000));
    let mock = json!({ "status": 200, "headers": {}, "body": body });
    let slug = server.endpoint_with(json!({ "mockResponse": mock })).await;
    let answer = server.capture(&slug, "x".repeat(1 << 20)).await.text;
    assert_eq!(answer, format!("kept{}", "…".repeat(63)));
}

#[tokio::test]
async fn an_endless_command_or_mail_loses_its_connection() {
    let server = Fixture::start().await;
    let (address, slug) = (format!("127.0.0.1:{}", server.smtp_port()), server.endpoint().await);
    flood(&address, "EHLO ", "x").await;
    let opening = format!("MAIL FROM:<>\r\nRCPT TO:<{slug}@mailhooks.cc>\r\nDATA\r\n");
    flood(&address, &opening, &format!("{}\r\n", "x".repeat(998))).await;
    assert_eq!(server.requests(&slug).await, json!([]));
}
