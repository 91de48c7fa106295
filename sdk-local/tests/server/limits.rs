use serde_json::{Value, json};

use crate::fixture::*;

/// Makes a call until it is refused for its rate, and returns how many got through.
async fn allowed(call: impl AsyncFn() -> Reply) -> (usize, Reply) {
    for calls in 0..200 {
        let reply = call().await;
        if reply.status == 429 {
            return (calls, reply);
        }
    }
    panic!("200 calls were not limited");
}

#[tokio::test]
async fn rate_limits_apply_only_on_request() {
    let server = Fixture::start().await;
    for _ in 0..35 {
        assert!(!server.register().await.headers.contains_key("x-ratelimit-limit"));
        server.connect(JANE).await;
    }
}

#[tokio::test]
async fn the_window_slides_and_refusals_do_not_count() {
    let server = Fixture::hosted().await;
    let first = server.register().await;
    assert_eq!(
        [first.header("x-ratelimit-limit"), first.header("x-ratelimit-remaining")],
        ["5", "4"]
    );
    server.advance_clock(20 * MINUTE);
    let (invalid_proofs, reply) = allowed(async || server.prove(Value::Null).await).await;
    let reply = reply.refused(429, "rate_limited");
    assert_eq!((invalid_proofs, reply.header("retry-after")), (4, "2400"));
    assert_eq!(reply.header("x-ratelimit-remaining"), "0");
    assert_eq!(reply.header("x-ratelimit-reset"), (START / 1000 + 3600).to_string());
    server.advance_clock(40 * MINUTE);
    assert_eq!(allowed(async || server.register().await).await.0, 1);
}

#[tokio::test]
async fn each_route_has_the_hosted_limit() {
    let server = Fixture::hosted().await;
    let (agent, person) = (server.agent().await, bearer_in(server.person_url()));
    server.advance_clock(MINUTE);
    for (route, bearer, limit) in [
        ("POST /api/agent/identity/challenge", "", 30),
        ("POST /api/agent/identity/claim", "", 20),
        ("POST /api/oauth2/token", "", 60),
        ("POST /api/oauth2/revoke", "", 60),
        ("GET /api/agent/sandbox/endpoints", &agent.token, 120),
        ("POST /api/agent/sandbox/endpoints", &agent.token, 20),
        ("GET /api/agent/identity/claim/attempt", &person, 60),
        ("POST /api/agent/identity/claim/complete", &person, 30),
    ] {
        let body = json!({ "grant_type": JWT_BEARER });
        let (calls, reply) = allowed(async || server.call(route, bearer, body.clone()).await).await;
        assert_eq!(calls, limit, "{route}");
        let reply = reply.refused(429, "rate_limited");
        assert_eq!(reply.headers.contains_key("x-ratelimit-limit"), !route.contains("oauth2"));
    }
    let (calls, reply) = allowed(async || server.create(json!({})).await).await;
    assert_eq!((calls, reply.refused(429, "Too many requests").header("retry-after")), (30, "600"));
}

#[tokio::test]
async fn an_address_holds_three_unclaimed_registrations() {
    let server = Fixture::hosted().await;
    let (calls, reply) = allowed(async || server.service_auth(JANE).await).await;
    assert_eq!((calls, reply.header("retry-after")), (3, "600"));
    assert!(!reply.headers.contains_key("x-ratelimit-limit"));
    assert_eq!(allowed(async || server.service_auth("other@example.com").await).await.0, 2);
}

#[tokio::test]
async fn the_free_plan_has_fifty_captures_a_day() {
    let server = Fixture::hosted().await;
    let usage = |used: u32, end: Value| json!({ "used": used, "limit": 50, "remaining": 50 - used, "plan": "free", "periodEnd": end });
    assert_eq!(server.read("/api/usage").await, usage(0, Value::Null));
    let slug = server.endpoint().await;
    let (captures, reply) = allowed(async || server.capture(&slug, "").await).await;
    assert_eq!(
        (captures, reply.refused(429, "quota_exceeded").header("retry-after")),
        (50, "86400")
    );
    assert_eq!(server.read("/api/usage").await, usage(50, json!(START + 86_400_000)));
    server.advance_clock(24 * HOUR);
    server.capture(&slug, "").await.expect(200);
    assert_eq!(server.read("/api/usage").await["used"], 1);
}

#[tokio::test]
async fn the_oldest_captures_go_when_the_store_is_full() {
    let server = Fixture::with(|options| options.retention_bytes = Some(4 << 20)).await;
    let slug = server.endpoint().await;
    for n in 0..40 {
        server.capture(&format!("{slug}/{n}"), "x".repeat(200_000)).await.expect(200);
    }
    let kept = column(&server.requests(&slug).await, "path");
    let count = kept.as_array().unwrap().len();
    assert!((17..=21).contains(&count), "{count} were kept");
    assert_eq!(kept, (40 - count..40).rev().map(|n| format!("/{n}")).collect::<Value>());
}

#[tokio::test]
async fn captures_are_kept_for_31_days() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    server.capture(&slug, "old").await.expect(200);
    server.advance_clock(31 * 24 * HOUR);
    server.capture(&slug, "new").await.expect(200);
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(["new", "old"]));
    server.advance_clock(SECOND);
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(["new"]));
}
