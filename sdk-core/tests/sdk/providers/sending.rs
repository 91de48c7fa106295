use webhooks_cc::{
    BuiltRequest, ClientOptions, ErrorKind, Request, RequestKind, RetryOptions, SendOptions,
    StringMap, WebhooksCC,
    providers::{FailureReason, Provider, SignOptions, VerifyOptions},
};

use super::{SECRET, options, test_key};
use crate::{
    harness::World,
    scripted::{Scripted, answer, ok},
};

async fn newest(client: &WebhooksCC, slug: &str) -> Request {
    client.requests().list(slug, Default::default()).await.unwrap().remove(0)
}

fn header(name: &str, value: &str) -> StringMap {
    [(name.to_owned(), value.to_owned())].into()
}

#[tokio::test]
async fn every_providers_sample_arrives_detected_and_verifiable() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    for provider in Provider::all() {
        let id = provider.id();
        assert!(
            client
                .endpoints()
                .send_template(&endpoint.slug, &options(id))
                .await
                .unwrap()
                .is_success()
        );
        let captured = newest(&client, &endpoint.slug).await;
        assert_eq!(captured.detected_provider.as_deref(), Some(id));
        assert_eq!(captured.detected_event, captured.detect().unwrap().event);
        let terms = VerifyOptions {
            url: Some(endpoint.url.clone()),
            certificate: test_key("paypal", "certificate").map(Into::into),
            ..VerifyOptions::new(id, test_key(id, "publicKey").unwrap_or(SECRET))
        };
        assert_eq!(
            captured.verify_async(&terms).await.is_ok_and(|check| check.valid),
            provider.is_verifiable(),
            "{id}"
        );
    }
}

#[tokio::test]
async fn a_replay_keeps_the_bytes_and_the_signature_unless_asked() {
    let world = World::start().await;
    let (client, source) = world.endpoint().await;
    let (_, target) = world.endpoint().await;

    let binary = SendOptions {
        headers: header("Cookie", "private"),
        method: Some("put".into()),
        ..SendOptions::body(vec![0, 255, 10])
    };
    client.endpoints().send(&source.slug, &binary).await.unwrap();
    client.requests().replay(&newest(&client, &source.slug).await.id, &target.url).await.unwrap();
    let copy = newest(&client, &target.slug).await;
    assert_eq!(
        (&*copy.method, &*copy.body_bytes(), copy.header("cookie")),
        ("PUT", &[0, 255, 10][..], None)
    );

    let old = SendOptions { timestamp: Some(1_600_000_000), ..options("stripe") };
    client.endpoints().send(&source.slug, &old).await.unwrap();
    let id = newest(&client, &source.slug).await.id;
    let reason = async || {
        newest(&client, &target.slug)
            .await
            .verify(&VerifyOptions::new("stripe", SECRET))
            .unwrap()
            .reason
    };
    client.requests().replay(&id, &target.url).await.unwrap();
    assert_eq!(reason().await, Some(FailureReason::TooOld));
    let again = SignOptions { secret: Some(SECRET.into()), ..Default::default() };
    client.requests().replay_signed(&id, &target.url, &again).await.unwrap();
    assert_eq!(reason().await, None);

    let mail = Request { kind: Some(RequestKind::Email), ..Default::default() };
    assert!(BuiltRequest::replay(&mail, &target.url).unwrap_err().has_code("not_a_webhook"));
}

#[tokio::test]
async fn a_send_has_no_key_no_retry_and_no_redirect() {
    let redirect = answer(307, "location: /elsewhere\r\nset-cookie: a\r\nset-cookie: b\r\n", "");
    let receiver = Scripted::start([answer(503, "", "busy"), redirect]).await;
    let retry = Some(RetryOptions { max_attempts: Some(3), ..Default::default() });
    let client = WebhooksCC::with_options(ClientOptions { retry, ..receiver.options() }).unwrap();

    let busy = client.send_to(&receiver.url, &SendOptions::default()).await.unwrap();
    assert_eq!((busy.status, &*busy.text()), (503, "busy"));
    let moved = client.send_to(&receiver.url, &SendOptions::default()).await.unwrap();
    assert_eq!((moved.status, moved.header("Location")), (307, Some("/elsewhere")));
    assert_eq!(moved.headers["set-cookie"], ["a", "b"]);

    let seen = receiver.seen();
    assert_eq!(seen.len(), 2);
    assert!(!seen[0].head.contains("authorization") && seen[0].head.contains("content-length: 0"));
}

#[tokio::test]
async fn the_callers_headers_and_login_go_out_once() {
    let receiver = Scripted::start([ok("x".repeat(11 << 20))]).await;
    let client = WebhooksCC::with_options(receiver.options()).unwrap();
    let mut headers = header("Content-Type", "text/plain");
    headers.insert("Content-Length".into(), "1".into());
    let url = receiver.url.replace("://", "://user:p%40ss@");
    let response = client
        .send_to(&url, &SendOptions { headers, body: Some("hello".into()), ..options("github") })
        .await
        .unwrap();
    assert_eq!((response.body.len(), response.truncated), (10 << 20, true));

    let seen = &receiver.seen()[0];
    assert_eq!((seen.head.matches("content-type").count(), &*seen.body), (1, "hello"));
    assert!(
        seen.head.contains("content-type: text/plain") && seen.head.contains("Basic dXNlcjpwQHNz")
    );
}

#[tokio::test]
async fn a_line_break_cannot_start_a_header() {
    let receiver = Scripted::start([]).await;
    let client = WebhooksCC::with_options(receiver.options()).unwrap();
    let event = SendOptions { event: Some("push\r\nx-evil: 1".into()), ..options("github") };
    for options in [event, SendOptions::signed("telegram", "private\n")] {
        let error = client.send_to(&receiver.url, &options).await.unwrap_err();
        assert_eq!((error.kind(), error.code()), (ErrorKind::InvalidInput, Some("invalid_header")));
        assert!(!error.to_string().contains("private"));
    }
    assert!(receiver.seen().is_empty());
}
