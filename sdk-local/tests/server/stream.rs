use std::{collections::HashSet, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};
use webhooks_cc_local::StreamProxy;

use crate::fixture::*;

struct Stream {
    response: reqwest::Response,
    unread: Vec<u8>,
}

impl Stream {
    async fn request(server: &Fixture, target: &str, key: &str) -> Self {
        let request = server.request(&format!("GET /api/stream/{target}"), key, Value::Null);
        Self { response: request.send().await.unwrap(), unread: Vec::new() }
    }

    /// A stream that has given its first frame.
    async fn open(server: &Fixture, target: &str) -> Self {
        let mut stream = Self::request(server, target, server.api_key()).await;
        stream.event("connected").await;
        stream
    }

    /// The next frame as text, or `None` at a clean end.
    async fn frame(&mut self) -> reqwest::Result<Option<String>> {
        loop {
            if let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") {
                let rest = self.unread.split_off(end + 2);
                return Ok(String::from_utf8(std::mem::replace(&mut self.unread, rest)).ok());
            }
            match self.response.chunk().await? {
                Some(chunk) => self.unread.extend_from_slice(&chunk),
                None => return Ok(None),
            }
        }
    }

    async fn event(&mut self, name: &str) -> Value {
        let frame = self.frame().await.unwrap().unwrap();
        let data = frame.strip_prefix(&format!("event: {name}\ndata: "));
        serde_json::from_str(data.unwrap_or_else(|| panic!("not {name}: {frame}"))).unwrap()
    }

    async fn expect_bodies(&mut self, bodies: &[&str]) {
        for body in bodies {
            assert_eq!(self.event("request").await["body"], *body);
        }
    }

    async fn expect_end(mut self) {
        assert_eq!(self.frame().await.unwrap(), None);
    }
}

#[tokio::test]
async fn frames_have_the_hosted_shape() {
    let server = Fixture::start().await;
    let endpoint = server.create(json!({})).await.expect(200);
    let slug = text(&endpoint["slug"]);
    server.capture(&slug, "before").await.expect(200);
    let mut stream = Stream::request(&server, &slug, server.api_key()).await;
    assert_eq!(stream.response.headers()["content-type"], "text/event-stream");
    assert_eq!(stream.response.headers()["cache-control"], "no-cache, no-transform");
    assert_eq!(
        stream.event("connected").await,
        json!({ "slug": slug, "endpointId": endpoint["id"] })
    );

    server.capture(&format!("{slug}/p?a=1"), "two\n\nlines\0").await.expect(200);
    let stored = server.requests(&slug).await[0].clone();
    assert_eq!(
        stream.event("request").await,
        json!({
            "_id": stored["id"], "_creationTime": START, "endpointId": endpoint["id"],
            "method": "POST", "path": "/p", "headers": stored["headers"],
            "body": "two\n\nlines\u{fffd}", "bodyRaw": "dHdvCgpsaW5lcwA=", "queryParams": { "a": "1" },
            "contentType": "", "ip": "", "size": 11, "receivedAt": START, "kind": "http",
        })
    );
    server.delete(&format!("/api/endpoints/{slug}"), server.api_key()).await.expect(204);
    assert_eq!(stream.event("endpoint_deleted").await, json!({ "slug": slug }));
    stream.expect_end().await;
    let bad = server.get(&format!("/api/stream/{slug}?since=x"), server.api_key()).await;
    bad.refused(400, "Invalid since timestamp");
}

#[tokio::test]
async fn the_backlog_after_since_comes_first_even_across_a_clear() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    server.capture_each(&slug, &["a", "b", "c"]).await;
    let mut stream = Stream::open(&server, &format!("{slug}?since={START}")).await;
    server.capture(&slug, "d").await.expect(200);
    stream.expect_bodies(&["b", "c", "d"]).await;
    server.delete(&format!("/api/endpoints/{slug}/requests"), server.api_key()).await.expect(204);
    server.capture(&slug, "e").await.expect(200);
    stream.expect_bodies(&["e"]).await;
}

#[tokio::test]
async fn a_subscriber_that_does_not_read_blocks_nothing_and_loses_nothing() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let live = Stream::open(&server, &slug).await;
    // 16 MB, which is more than the sockets between the two hold.
    let padding = "x".repeat(20_000);
    let sender = async |sender: usize| {
        for n in 0..100 {
            server.capture(&format!("{slug}/{sender}-{n}"), &padding).await.expect(200);
        }
    };
    join_all((0..8).map(sender)).await;

    let replayed = Stream::open(&server, &format!("{slug}?since=0")).await;
    server.capture(&slug, "last").await.expect(200);
    for mut stream in [live, replayed] {
        let mut paths = HashSet::new();
        for _ in 0..800 {
            assert!(paths.insert(text(&stream.event("request").await["path"])));
        }
        stream.expect_bodies(&["last"]).await;
    }
}

#[tokio::test]
async fn keepalives_rotation_and_expiry_follow_the_clock() {
    let server = Fixture::start().await;
    let brief = server.create(json!({ "expiresAt": START + 30_000 })).await.expect(200);
    let mut expiring = Stream::open(&server, &text(&brief["slug"])).await;
    let mut stream = Stream::open(&server, &server.endpoint().await).await;
    server.advance_clock(30 * SECOND);
    assert_eq!(stream.frame().await.unwrap().unwrap(), ": keepalive\n\n");
    expiring.event("endpoint_deleted").await;
    server.advance_clock(30 * MINUTE - 30 * SECOND);
    assert_eq!(stream.event("timeout").await, json!({ "reason": "max_duration" }));
    stream.expect_end().await;
}

#[tokio::test]
async fn a_late_commit_arrives_behind_newer_captures_and_replays_before_them() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mut stream = Stream::open(&server, &slug).await;
    server.inject_late_commits(1, 10 * SECOND);
    server.capture_each(&slug, &["late", "prompt"]).await;
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(["prompt"]));
    server.advance_clock(8 * SECOND);
    stream.expect_bodies(&["prompt", "late"]).await;
    Stream::open(&server, &format!("{slug}?since=0"))
        .await
        .expect_bodies(&["late", "prompt"])
        .await;
}

#[tokio::test]
async fn streams_can_be_stalled_buffered_refused_and_cut() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let stalled = Stream::open(&server, &slug).await;
    server.stall_streams();
    server.set_stream_proxy(StreamProxy::Buffering);
    let buffered = Stream::request(&server, &slug, server.api_key()).await;
    assert_eq!(buffered.response.status(), 200);
    server.set_stream_proxy(StreamProxy::Refusing);
    server.get(&format!("/api/stream/{slug}"), server.api_key()).await.expect(502);
    server.set_stream_proxy(StreamProxy::Transparent);

    let mut working = Stream::open(&server, &slug).await;
    server.capture(&slug, "seen once").await.expect(200);
    working.expect_bodies(&["seen once"]).await;
    assert_eq!(server.open_streams(), 3);
    server.cut_streams();
    for mut stream in [stalled, buffered, working] {
        assert!(stream.frame().await.is_err());
    }
}

#[tokio::test]
async fn a_subscriber_that_leaves_is_forgotten() {
    let server = Fixture::start().await;
    drop(Stream::open(&server, &server.endpoint().await).await);
    let forgotten = async {
        while server.open_streams() > 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::time::timeout(MINUTE, forgotten).await.unwrap();
}

#[tokio::test]
async fn a_disconnected_agent_gets_no_more_captures() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let token = text(&server.connect(server.person_email()).await["access_token"]);
    let mut stream = Stream::request(&server, &slug, &token).await;
    stream.event("connected").await;
    server.disconnect(&server.agents().unwrap()[0].id).unwrap();
    server.capture(&slug, "private").await.expect(200);
    stream.expect_end().await;
}
