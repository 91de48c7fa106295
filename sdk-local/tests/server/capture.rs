use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::fixture::*;

#[tokio::test]
async fn a_capture_records_the_request_as_it_came() {
    let server = Fixture::start().await;
    let endpoint = server.create(json!({})).await.expect(200);
    let (slug, body) = (text(&endpoint["slug"]), "{ \"u\": \"a\\/b\",  \"n\": 1.0 }\n");
    let mut request = format!(
        "PUT /w/{}/a%20b/%00?x=1&x=2&y=%C3%A9+z HTTP/1.1\r\nHost: tunnel.example\r\n\
         Content-Type: application/json\r\nX-Twice: 1\r\nx-twice: 2\r\nCookie: a=1\r\n\
         Cookie: b=2\r\nAuthorization: Basic x\r\nVia: proxy\r\nAccept-Encoding: gzip\r\n\
         X-Forwarded-For: 203.0.113.7, 192.0.2.1\r\nConnection: close\r\nContent-Length: 27\r\n",
        slug.to_uppercase()
    )
    .into_bytes();
    request.extend(b"X-Latin: caf\xe9\r\n\r\n".iter().chain(body.as_bytes()));
    let answer = send_raw(server.webhook_url(), &request).await;
    assert!(answer.starts_with("HTTP/1.1 200") && answer.ends_with("\r\n\r\nOK"), "{answer}");

    let captured = server.requests(&slug).await[0].clone();
    assert_eq!(
        captured,
        json!({
            "id": captured["id"], "endpointId": endpoint["id"], "method": "PUT",
            "path": "/a b/\u{fffd}", "queryParams": { "x": "2", "y": "é z" },
            "headers": {
                "host": "tunnel.example", "content-type": "application/json", "x-twice": "1, 2",
                "cookie": "a=1; b=2", "authorization": "Basic x", "connection": "close",
                "content-length": "27", "x-latin": "caf\u{fffd}",
            },
            "body": body, "contentType": "application/json", "ip": "203.0.113.7", "size": 27,
            "receivedAt": START, "kind": "http", "email": null, "signatureVerified": null,
            "signatureError": null, "signingProvider": null, "detectedProvider": null,
            "detectedEvent": null,
        })
    );
    assert_eq!(server.read(&format!("/api/requests/{}", text(&captured["id"]))).await, captured);
}

#[tokio::test]
async fn any_body_comes_back_byte_for_byte() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mut random = fastrand::Rng::with_seed(7);
    let mut bodies =
        vec![vec![0xff, 0xfe, 0], b"a\0b".to_vec(), "\u{feff}\u{fffd}\r\n".into(), vec![]];
    for highest in [0x7f, 0xff].repeat(20) {
        bodies.push((0..random.usize(..200)).map(|_| random.u8(..=highest)).collect());
    }
    for body in &bodies {
        send(server.webhook(&slug).body(body.clone())).await.expect(200);
    }
    let captured = server.requests(&slug).await;
    assert_eq!(captured.as_array().unwrap().len(), bodies.len());
    for (request, body) in captured.as_array().unwrap().iter().rev().zip(&bodies) {
        if str::from_utf8(body).is_ok() && !body.contains(&0) {
            assert_eq!(
                (text(&request["body"]).as_bytes(), request.get("bodyRaw")),
                (&body[..], None)
            );
        } else {
            assert_eq!(&BASE64_STANDARD.decode(text(&request["bodyRaw"])).unwrap(), body);
            assert!(!text(&request["body"]).contains('\0'));
        }
        let rest = json!([request["size"], request["path"], request["contentType"], request["ip"]]);
        assert_eq!(rest, json!([body.len(), "/", "", ""]));
    }
}

#[tokio::test]
async fn a_sender_that_closes_its_end_at_once_is_captured() {
    let server = Fixture::start().await;
    let (slug, address) = (server.endpoint().await, server.webhook_url().replace("http://", ""));
    let request = format!("POST /w/{slug} HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi");
    for _ in 0..20 {
        let mut socket = tokio::net::TcpStream::connect(&address).await.unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        socket.shutdown().await.unwrap();
        socket.read_to_end(&mut Vec::new()).await.unwrap();
    }
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(vec!["hi"; 20]));
}

#[tokio::test]
async fn what_cannot_be_captured_is_refused() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    assert_eq!(server.capture("a.b", "").await.expect(400), json!({ "error": "invalid_slug" }));
    server.capture(&"a".repeat(51), "").await.refused(400, "invalid_slug");
    assert_eq!(server.capture("unknown", "").await.expect(404), json!({ "error": "not_found" }));
    server.capture(&slug, "x".repeat((1 << 20) + 1)).await.expect(413);
    server.capture(&slug, "x".repeat(8 << 20)).await.expect(413);
    server.capture(&slug, "x".repeat(1 << 20)).await.expect(200);
    assert_eq!(column(&server.requests(&slug).await, "size"), json!([1 << 20]));
}

#[tokio::test]
async fn browsers_may_post_from_any_origin() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let url = format!("{}/w/{slug}", server.webhook_url());
    let preflight = send(server.http.request(reqwest::Method::OPTIONS, url)).await;
    for allowed in ["origin", "methods", "headers"] {
        assert_eq!(preflight.header(&format!("access-control-allow-{allowed}")), "*");
    }
    assert_eq!(server.requests(&slug).await, json!([]));
    assert_eq!(server.capture(&slug, "").await.header("access-control-allow-origin"), "*");
    send(server.http.get(format!("{}/health", server.webhook_url()))).await.expect(200);
}
