use serde_json::json;

use crate::fixture::*;

#[tokio::test]
async fn an_endpoint_shows_the_sandbox_limits() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let created = server.create_in_sandbox(&agent).await.expect(201);
    let (slug, end) = (text(&created["slug"]), START + 86_400_000);
    assert!(slug.len() == 10 && slug.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9')));
    let limits = |used| {
        json!({
            "expiresAt": end, "maxEndpoints": 3, "requestLimit": 25,
            "budget": { "used": used, "limit": 100 },
        })
    };
    let expected = json!({
        "url": format!("{}/w/{slug}", server.webhook_url()), "isEphemeral": true,
        "createdAt": START, "expiresAt": end, "emailAddress": null, "requestCount": 0,
        "sandbox": limits(0),
    });
    for (member, value) in expected.as_object().unwrap() {
        assert_eq!(created.get(member), Some(value), "{member}");
    }
    assert_eq!(created.get("name"), None);

    server.capture(&slug, "").await.expect(200);
    let newer = server.sandbox_endpoint(&agent).await;
    let listed = server.get(SANDBOX, &agent.token).await.expect(200);
    assert_eq!(column(&listed["endpoints"], "slug"), json!([newer, slug]));
    assert_eq!(listed["sandbox"], limits(1));
    let shouted = server.get(&format!("{SANDBOX}/{}", slug.to_uppercase()), &agent.token).await;
    assert_eq!(shouted.expect(200)["requestCount"], 1);
}

#[tokio::test]
async fn requests_are_listed_newest_first_from_since() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let slug = server.sandbox_endpoint(&agent).await;
    for body in ["a", "b", "c"] {
        server.capture(&slug, body).await.expect(200);
        server.advance_clock(SECOND);
    }
    let list = async |query: &str| {
        server.get(&format!("{SANDBOX}/{slug}/requests?{query}"), &agent.token).await
    };
    let since = format!("since={}", START + 1000);
    for (query, bodies) in [
        ("limit=9999", json!(["c", "b", "a"])),
        (&since, json!(["c", "b"])),
        ("limit=1", json!(["c"])),
    ] {
        assert_eq!(column(&list(query).await.expect(200), "body"), bodies);
    }
    for query in ["since=-1", "since=9e15", "since=x", "limit=0", "limit=NaN"] {
        list(query).await.refused(400, "invalid_request");
    }
    let newest = list("").await.expect(200)[0].clone();
    let path = format!("/api/agent/sandbox/requests/{}", text(&newest["id"]));
    assert_eq!(server.get(&path, &agent.token).await.expect(200), newest);
}

#[tokio::test]
async fn a_sandbox_is_closed_to_everyone_else() {
    let server = Fixture::start().await;
    let (agent, stranger) = (server.agent().await, server.agent().await);
    let slug = server.sandbox_endpoint(&agent).await;
    server.capture(&slug, "").await.expect(200);
    let (endpoint, requests) = (format!("{SANDBOX}/{slug}"), format!("{SANDBOX}/{slug}/requests"));
    let id = text(&server.get(&requests, &agent.token).await.expect(200)[0]["id"]);
    let request = format!("/api/agent/sandbox/requests/{id}");
    for path in [&endpoint, &requests, &request, "/api/agent/sandbox/requests/1"] {
        server.get(path, &stranger.token).await.refused(404, "not_found");
        server.get(path, server.api_key()).await.refused(403, "sandbox_only");
    }
    server.delete(&endpoint, &stranger.token).await.refused(404, "not_found");
    server.get(&format!("/api/requests/{id}"), server.api_key()).await.refused(404, "not_found");
    server.get("/api/endpoints", &agent.token).await.expect(403);
    let of_account = format!("{SANDBOX}/{}", server.endpoint().await);
    server.get(&of_account, &agent.token).await.refused(404, "not_found");

    server.delete(&endpoint, &agent.token).await.expect(204);
    server.get(&request, &agent.token).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_capture_that_the_endpoint_refuses_still_spends_the_budget() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let slug = server.sandbox_endpoint(&agent).await;
    for n in 0..99 {
        server.capture(&slug, n).await.expect(if n < 25 { 200 } else { 429 });
    }
    server.delete(&format!("{SANDBOX}/{slug}"), &agent.token).await.expect(204);
    let next = server.sandbox_endpoint(&agent).await;
    server.capture(&next, "last").await.expect(200);
    assert_eq!(server.capture(&next, "").await.expect(429), json!({ "error": "quota_exceeded" }));
    let listed = server.get(SANDBOX, &agent.token).await.expect(200);
    assert_eq!(listed["sandbox"]["budget"]["used"], 100);
}

#[tokio::test]
async fn a_filling_pool_makes_challenges_harder_and_then_refuses() {
    let server = Fixture::with(|options| options.sandbox_pool = Some(5)).await;
    let (first, second) = (server.agent().await, server.agent().await);
    let mut slug = String::new();
    for (agent, bits) in [(&first, 2), (&first, 2), (&first, 3), (&second, 4), (&second, 4)] {
        slug = server.sandbox_endpoint(agent).await;
        assert_eq!(server.challenge().await["difficulty"], bits);
    }
    server.create_in_sandbox(&first).await.refused(409, "sandbox_endpoint_limit");
    let full = server.create_in_sandbox(&second).await.refused(503, "sandbox_full");
    assert_eq!(full.header("retry-after"), "600");
    assert_eq!(server.register().await.expect(200)["sandbox"]["status"], "full");

    server.advance_clock(24 * HOUR);
    server.capture(&slug, "").await.refused(410, "expired");
    server.sandbox_endpoint(&server.agent().await).await;
}
