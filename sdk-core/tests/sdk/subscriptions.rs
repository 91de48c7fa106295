use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::{Duration, UNIX_EPOCH},
};

use futures_util::{StreamExt, TryStreamExt, future::join_all};
use serde_json::json;
use webhooks_cc::{
    Callback, ClientOptions, Endpoint, ErrorKind, StreamEvent, SubscribeOptions, Subscription,
    Timestamp, WebhooksCC,
    stream::{SseFrame, SseParser},
};

use crate::{
    harness::{BRIEFLY, HOUR, World, bodies, post, post_numbered, until},
    scripted::{Scripted, answer},
};

fn impatient() -> SubscribeOptions {
    SubscribeOptions { reconnect_backoff: Some(Duration::from_millis(1)), ..Default::default() }
}

/// A subscription whose stream is open and has delivered one capture.
async fn listening(options: SubscribeOptions) -> (World, Endpoint, Subscription) {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let subscription = client.requests().subscribe(&endpoint.slug, options).await.unwrap();
    post(&endpoint.url, "first").await;
    assert_eq!(next_body(&subscription).await, "first");
    (world, endpoint, subscription)
}

async fn next_body(subscription: &Subscription) -> String {
    let next = tokio::time::timeout(Duration::from_secs(60), subscription.next()).await;
    next.unwrap().unwrap().unwrap().text().to_owned()
}

#[tokio::test]
async fn the_start_is_fixed_by_the_call_whatever_the_clocks_say() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    world.server.advance_clock(HOUR);
    post_numbered(&endpoint.url, 0..5).await;
    let subscribe = |since| {
        client.requests().subscribe(&endpoint.slug, SubscribeOptions { since, ..impatient() })
    };
    let from_now = subscribe(None).await.unwrap();
    post(&endpoint.url, "after").await;
    assert_eq!(next_body(&from_now).await, "after");

    let from_start = subscribe(Some(Timestamp::default())).await.unwrap();
    let all: Vec<_> = from_start.into_stream().take(6).try_collect().await.unwrap();
    assert_eq!(bodies(&all), ["0", "1", "2", "3", "4", "after"]);
}

/// The first capture of a subscription that was not awaited, from a server behind a proxy. One
/// capture has the time of the call, and the server's second answer is dated `later` than its first.
async fn first_from_another_machine(later: Duration) -> String {
    let second = (Timestamp::now().as_millis() - 1) / 1000 * 1000;
    let call = second + 999;
    let dated = |after| {
        let date = UNIX_EPOCH + Duration::from_millis(second as u64) + after;
        format!("date: {}\r\n", httpdate::fmt_http_date(date))
    };
    let [doubtful, certain] = [("doubtful", call), ("certain", call + 1)].map(|(id, at)| {
        json!({ "id": id, "endpointId": "e", "method": "POST", "body": id, "receivedAt": at })
    });
    let frames = format!("event: request\ndata: {doubtful}\n\nevent: request\ndata: {certain}\n\n");
    let proxy = Scripted::start([
        answer(200, &dated(Duration::ZERO), json!([doubtful])),
        answer(200, &dated(later), "{}"),
        answer(200, "content-type: text/event-stream\r\n", frames),
    ])
    .await;
    let (base_url, through) = (Some("http://hooks.invalid".into()), proxy.url.as_str().into());
    let options = ClientOptions { base_url, proxy: Some(through), ..proxy.options() };
    let client = WebhooksCC::with_options(options).unwrap();
    let options = SubscribeOptions { called_at: Some(Timestamp::from_millis(call)), ..impatient() };
    next_body(&client.requests().subscribe("slug", options).await.unwrap()).await
}

#[tokio::test]
async fn a_capture_stamped_before_the_call_is_kept_if_the_server_s_clock_lags() {
    let (lagging, in_step) =
        tokio::join!(first_from_another_machine(Duration::ZERO), first_from_another_machine(HOUR));
    assert_eq!([lagging, in_step], ["doubtful", "certain"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_thousand_captures_arrive_exactly_once_while_the_stream_is_cut() {
    let (world, endpoint, subscription) = listening(impatient()).await;
    let senders = (0..16).map(|sender| {
        let url = endpoint.url.clone();
        tokio::spawn(async move { post_numbered(&url, sender * 625..(sender + 1) * 625).await })
    });
    let senders = join_all(senders);
    let (mut random, mut seen) = (fastrand::Rng::with_seed(3), HashSet::new());
    while seen.len() < 10_000 {
        assert!(seen.insert(next_body(&subscription).await));
        if random.u32(..700) == 0 {
            world.server.cut_streams();
        }
    }
    assert!(senders.await.iter().all(Result::is_ok));
    world.server.cut_streams();
    post(&endpoint.url, "last").await;
    assert_eq!(next_body(&subscription).await, "last");
    assert!(world.server.calls().route("GET /api/stream/{slug}") > 3);
}

#[tokio::test]
async fn a_capture_committed_late_while_the_stream_is_down_arrives() {
    let (world, endpoint, subscription) = listening(impatient()).await;
    world.server.inject_late_commits(1, Duration::from_secs(25));
    let url = endpoint.url.clone();
    tokio::spawn(async move { post(&url, "late").await }).await.unwrap();
    world.server.advance_clock(Duration::from_secs(20));
    post(&endpoint.url, "newer").await;
    assert_eq!(next_body(&subscription).await, "newer");
    world.server.cut_streams();
    world.server.advance_clock(Duration::from_secs(6));
    assert_eq!(next_body(&subscription).await, "late");
}

#[tokio::test]
async fn a_silent_stall_is_announced_and_made_up_for() {
    let attempts = Arc::new(Mutex::new(Vec::new()));
    let log = attempts.clone();
    let on_reconnect = Some(Callback::from_fn(move |attempt| log.lock().unwrap().push(attempt)));
    let (world, endpoint, subscription) =
        listening(SubscribeOptions { on_reconnect, ..impatient() }).await;
    world.server.stall_streams();
    post_numbered(&endpoint.url, 1..=2).await;
    assert!(matches!(subscription.next_event().await, Ok(Some(StreamEvent::Reconnecting { .. }))));
    post(&endpoint.url, "3").await;
    for expected in ["1", "2", "3"] {
        assert_eq!(next_body(&subscription).await, expected);
    }
    assert_eq!(*attempts.lock().unwrap(), [1]);
}

#[tokio::test]
async fn the_half_hourly_rotation_loses_and_repeats_nothing() {
    let (world, endpoint, subscription) = listening(impatient()).await;
    world.server.advance_clock(HOUR);
    until(|| world.server.open_streams() == 0).await;
    post(&endpoint.url, "second").await;
    assert_eq!(next_body(&subscription).await, "second");
}

#[tokio::test]
async fn it_ends_quietly_on_deletion_timeout_or_close() {
    let (world, endpoint, subscription) = listening(impatient()).await;
    let client = world.server.client();
    let brief = SubscribeOptions { timeout: Some(BRIEFLY), ..impatient() };
    assert_eq!(
        client.requests().subscribe(&endpoint.slug, brief).await.unwrap().next().await,
        Ok(None)
    );

    let closed = client.requests().subscribe(&endpoint.slug, impatient()).await.unwrap();
    assert_eq!(tokio::join!(biased; closed.next(), async { closed.close() }).0, Ok(None));

    client.endpoints().delete(&endpoint.slug).await.unwrap();
    assert_eq!(subscription.next_event().await, Ok(Some(StreamEvent::EndpointDeleted)));
    assert_eq!(subscription.next().await, Ok(None));
    let unknown = client.requests().subscribe(&endpoint.slug, impatient()).await;
    assert_eq!(unknown.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn it_fails_when_its_attempts_are_spent() {
    let (world, _, subscription) = listening(impatient()).await;
    world.fail("/api", 503, 1000);
    world.server.cut_streams();
    assert_eq!(subscription.next().await.unwrap_err().status(), Some(503));

    let once =
        SubscribeOptions { reconnect: Some(false), idle_timeout: Some(2 * BRIEFLY), ..impatient() };
    let (_world, _, subscription) = listening(once).await;
    assert_eq!(subscription.next().await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn frames_are_the_same_wherever_the_chunks_end() {
    let text =
        "\u{feff}event: a\r\ndata: é😊\r\ndata:two\r\n\r\n:ping\n\nid: 1\n\ndata\r\revent: cut";
    let frame = |event: &str, data: &str| SseFrame { event: event.into(), data: data.into() };
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..500 {
        let (mut parser, mut rest, mut frames) =
            (SseParser::default(), text.as_bytes(), Vec::new());
        while !rest.is_empty() {
            let chunk = rest.split_off(..random.usize(..=rest.len().min(9))).unwrap();
            frames.extend(parser.push(chunk).unwrap());
        }
        assert_eq!(
            frames,
            [frame("a", "é😊\ntwo"), frame("comment", "ping"), frame("message", "")]
        );
    }
}

#[test]
fn an_endless_frame_is_refused() {
    let (mut parser, line) = (SseParser::default(), format!("data: {}\n", "x".repeat(1 << 20)));
    assert!((0..17).any(|_| parser.push(line.as_bytes()).is_err()));
}
