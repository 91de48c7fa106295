//! A server whose answers are endless, huge or deep, or ask for too much.

use std::time::Duration;

use serde_json::json;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    net::TcpListener,
    time::timeout,
};
use webhooks_cc::{
    ClientOptions, CredentialsFile, ErrorKind, SendOptions, SubscribeOptions, Timestamp,
    WaitOptions, WebhooksCC, agent,
};

use crate::{
    harness::BRIEFLY,
    scripted::{Scripted, answer, ok, read_request},
};

const WATCHDOG: Duration = Duration::from_secs(90);

/// Answers every call with `head`, and then with `piece` until the client leaves.
async fn endless(head: &'static str, piece: &str, pause: Duration) -> ClientOptions {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let piece = piece.repeat(if pause.is_zero() { (1 << 18) / piece.len() } else { 1 });
    tokio::spawn(async move {
        loop {
            let mut socket = BufReader::new(listener.accept().await.unwrap().0);
            let piece = piece.clone();
            tokio::spawn(async move {
                let mut written = read_request(&mut socket).await.map(drop);
                written = written.and(socket.write_all(head.as_bytes()).await);
                while written.is_ok() {
                    written = socket.write_all(piece.as_bytes()).await;
                    if !pause.is_zero() {
                        tokio::time::sleep(pause).await;
                    }
                }
            });
        }
    });
    ClientOptions {
        base_url: Some(url),
        api_key: Some("whcc_key".into()),
        credentials_file: Some(CredentialsFile::NONE),
        timeout: Some(WATCHDOG),
        ..ClientOptions::default()
    }
}

async fn flooding(head: &'static str, piece: &str) -> WebhooksCC {
    WebhooksCC::with_options(endless(head, piece, Duration::ZERO).await).unwrap()
}

#[tokio::test]
async fn an_endless_answer_is_cut_off() {
    let error = flooding("HTTP/1.1 200 OK\r\n\r\n[", " ").await.usage().await.unwrap_err();
    assert!(error.has_code("response_too_large"), "{error}");

    let error = flooding("HTTP/1.1 500 Oops\r\n\r\n", "x").await.usage().await.unwrap_err();
    assert_eq!(error.status(), Some(500));
    assert!(error.to_string().len() < 400);

    for piece in ["x", "x: y\r\n"] {
        let error = flooding("HTTP/1.1 200 OK\r\n", piece).await.usage().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Network, "{error}");
    }

    let options = endless("HTTP/1.1 200 OK\r\n\r\n", "x", Duration::ZERO).await;
    let url = options.base_url.clone().unwrap();
    let sent =
        WebhooksCC::with_options(options).unwrap().send_to(&url, &SendOptions::default()).await;
    assert_eq!(sent.map(|answer| (answer.body.len(), answer.truncated)), Ok((10 << 20, true)));
}

#[tokio::test]
async fn an_answer_that_drips_ends_with_the_timeout() {
    for (head, piece) in [
        ("HTTP/1.1 200 OK\r\n\r\n", " "),
        ("HTTP/1.1 200 OK\r\nx: ", "y"),
        ("", "HTTP/1.1 100 Continue\r\n\r\n"),
    ] {
        let options = endless(head, piece, Duration::from_millis(5)).await;
        let client = WebhooksCC::with_options(ClientOptions { timeout: Some(BRIEFLY), ..options });
        let error = timeout(WATCHDOG, client.unwrap().usage()).await.unwrap().unwrap_err();
        assert!(error.has_code("request_timeout"), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_stream_ends_a_wait_on_time_and_an_endless_frame_is_refused() {
    const STREAM: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
    for piece in [":\n", "event: request\ndata: {}\n\n", "\n"] {
        let client = flooding(STREAM, piece).await;
        let brief = WaitOptions { timeout: Some(BRIEFLY), ..WaitOptions::default() };
        let waited = timeout(WATCHDOG, client.requests().wait_for("slug", brief)).await;
        assert_eq!(waited.unwrap().unwrap_err().kind(), ErrorKind::Timeout);
    }
    let since = Some(Timestamp::default());
    let once = SubscribeOptions { since, reconnect: Some(false), ..SubscribeOptions::default() };
    let subscription = flooding(STREAM, "x").await.requests().subscribe("slug", once).await;
    assert!(subscription.unwrap().next().await.unwrap_err().has_code("response_too_large"));
}

#[tokio::test]
async fn an_answer_that_would_swell_when_parsed_is_refused_before_any_host_sees_it() {
    let rows = format!("[{}0]", r#"{"id":""},"#.repeat(600_000));
    let commas_in_text = json!([{ "id": "a", "body": "\\\",[{".repeat(400_000) }]);
    let server = Scripted::start([ok(rows), ok("[".repeat(3 << 20)), ok(commas_in_text)]).await;
    let client = WebhooksCC::with_options(server.options()).unwrap();
    let list = || client.requests().list_unparsed("slug", Default::default());
    for _ in 0..2 {
        assert!(list().await.unwrap_err().has_code("response_too_large"));
    }
    assert_eq!(list().await.unwrap().parse().unwrap()[0].text().len(), 2_000_000);
}

#[tokio::test]
async fn pages_that_go_round_in_a_circle_end_with_an_error() {
    let page = |turn: u32| {
        ok(json!({ "items": [{ "id": "a" }], "hasMore": true, "cursor": (turn % 2).to_string() }))
    };
    let server = Scripted::start((0..1001).map(page)).await;
    let client = WebhooksCC::with_options(server.options()).unwrap();
    let captures = client.requests().iter("slug", Default::default()).unwrap();
    assert_eq!(captures.next().await.unwrap().unwrap().id, "a");
    assert_eq!(captures.next().await.unwrap_err().kind(), ErrorKind::InvalidResponse);
}

#[tokio::test]
async fn too_much_work_is_refused_without_a_hash_or_a_second_call() {
    for (algorithm, difficulty, count) in [
        ("sha256-zero-bits".to_owned(), 27.0, 1.0),
        ("sha256-zero-bits".to_owned(), 21.0, 64.0),
        ("sha256-zero-bits".to_owned(), 1e300, -1.0),
        ("x".repeat(500_000), 1.0, 1.0),
    ] {
        let challenge = json!({ "challenge": "c", "algorithm": algorithm, "difficulty": difficulty, "count": count });
        let server = Scripted::start([ok(challenge)]).await;
        let error = WebhooksCC::sandbox().options(server.options()).await.unwrap_err();
        assert_eq!((error.kind(), server.seen().len()), (ErrorKind::Pow, 1));
        assert!(error.to_string().len() < 400);
    }
}

#[tokio::test]
async fn a_pause_of_any_length_leaves_a_wait_its_timeout() {
    let refusal = || answer(429, &format!("retry-after: {}\r\n", u64::MAX), "");
    let server = Scripted::start(std::iter::repeat_with(refusal).take(9)).await;
    let client = WebhooksCC::with_options(server.options()).unwrap();
    let brief = WaitOptions { timeout: Some(BRIEFLY), ..WaitOptions::default() };
    let error = client.requests().wait_for("slug", brief).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);

    let brief = agent::WaitForClaimOptions { timeout: Some(BRIEFLY), interval: None };
    let steps = agent::Client::new(&server.options()).unwrap();
    assert!(
        steps.wait_for_claim(&"clm_token".into(), brief).await.unwrap_err().has_code("timeout")
    );
}
