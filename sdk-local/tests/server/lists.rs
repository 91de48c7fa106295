use serde_json::{Value, json};

use crate::fixture::*;

#[tokio::test]
async fn a_list_keeps_the_newest_rows_from_since() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    server.capture_each(&slug, &["a", "b", "c"]).await;
    let since = START + 1000;
    for (query, bodies) in [
        (format!("since={since}"), json!(["c", "b"])),
        (format!("since={since}&limit=1"), json!(["c"])),
        ("kind=http&extracts=true&limit=5000".into(), json!(["c", "b", "a"])),
        ("kind=email".into(), json!([])),
    ] {
        let listed = server.read(&format!("/api/endpoints/{slug}/requests?{query}")).await;
        assert_eq!(column(&listed, "body"), bodies, "{query}");
    }
    for (query, error) in [
        ("?limit=0", "invalid_limit"),
        ("?limit=many", "invalid_limit"),
        ("?since=yesterday", "invalid_since"),
        ("?kind=fax", "invalid_kind"),
        ("?extracts=1", "invalid_extracts"),
        ("/paginated?cursor=x", "invalid_cursor"),
    ] {
        let path = format!("/api/endpoints/{slug}/requests{query}");
        server.get(&path, server.api_key()).await.refused(400, error);
    }
}

#[tokio::test]
async fn pages_are_offsets_as_on_the_hosted_service() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    server.capture_each(&slug, &["a", "b", "c"]).await;
    let path = format!("/api/endpoints/{slug}/requests/paginated?limit=2");
    let first = server.read(&path).await;
    assert_eq!(
        (column(&first["items"], "body"), &first["hasMore"]),
        (json!(["c", "b"]), &json!(true))
    );
    server.capture(&slug, "d").await.expect(200);
    let last = server.read(&format!("{path}&cursor={}", text(&first["cursor"]))).await;
    assert_eq!(column(&last["items"], "body"), json!(["b", "a"]));
    assert_eq!((last.get("cursor"), &last["hasMore"]), (None, &json!(false)));
}

#[tokio::test]
async fn lists_agree_with_a_model_through_captures_and_clears() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let path = format!("/api/endpoints/{slug}/requests");
    let (mut random, mut model) = (fastrand::Rng::with_seed(5), Vec::new());
    for step in 0..300 {
        let now = server.now().as_millis();
        let moment = now - random.i64(0..20) * 1000;
        match random.u8(..20) {
            0 => {
                server
                    .delete(&format!("{path}?before={moment}"), server.api_key())
                    .await
                    .expect(204);
                model.retain(|&(time, _)| time >= moment);
            }
            1..6 => {
                let limit = random.usize(1..30);
                let listed = server.read(&format!("{path}?since={moment}&limit={limit}")).await;
                let expected = model.iter().rev().filter(|&&(time, _)| time >= moment).take(limit);
                let expected: Value =
                    expected.map(|(_, step): &(_, i32)| step.to_string()).collect();
                assert_eq!(column(&listed, "body"), expected);
            }
            6..10 => server.advance_clock(SECOND),
            _ => {
                server.capture(&slug, step).await.expect(200);
                model.push((now, step));
            }
        }
    }
    let bad = server.delete(&format!("{path}?before=x"), server.api_key()).await;
    bad.refused(400, "Invalid before timestamp");
    server.delete(&path, server.api_key()).await.expect(204);
    assert_eq!(server.requests(&slug).await, json!([]));
}
