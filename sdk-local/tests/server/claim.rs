use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::fixture::*;

const CLAIM: &str = "/api/agent/identity/claim";
const AGENTS: &str = "/api/agent/registrations";

fn person(server: &Fixture, email: &str) -> String {
    bearer_in(&server.person_url_for(email).unwrap())
}

async fn complete(server: &Fixture, person: &str, attempt: &Attempt, code: &str) -> Reply {
    let body = json!({ "claim_attempt_token": attempt.token, "user_code": code });
    server.call(&format!("POST {CLAIM}/complete"), person, body).await
}

async fn deny(server: &Fixture, person: &str, attempt: &Attempt) -> Reply {
    let body = json!({ "claim_attempt_token": attempt.token });
    server.call(&format!("POST {CLAIM}/deny"), person, body).await
}

async fn view(server: &Fixture, person: &str, attempt: &Attempt) -> Reply {
    server.get(&format!("{CLAIM}/attempt?attempt={}", attempt.token), person).await
}

/// A server on which an agent has asked Jane, and her bearer.
async fn asking_jane() -> (Fixture, Agent, Attempt, String) {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let attempt = server.attempt(&agent.claim_token, JANE).await;
    let jane = person(&server, JANE);
    (server, agent, attempt, jane)
}

#[tokio::test]
async fn a_claim_moves_the_sandbox_to_the_account() {
    let server = Fixture::start().await;
    let (agent, jane) = (server.agent().await, person(&server, JANE));
    let slug = server.sandbox_endpoint(&agent).await;
    server.capture(&slug, "before").await.expect(200);

    let started = server.start_claim(&agent.claim_token, JANE).await.expect(200);
    let attempt = Attempt::from(&started["claim_attempt"]);
    assert_eq!(
        started,
        json!({
            "registration_id": agent.id, "status": "initiated",
            "claim_attempt_id": format!("cla_{:.24}", hex::encode(Sha256::digest(&attempt.token))),
            "expires_at": "2026-10-10T12:15:00.000Z", "claim_attempt": started["claim_attempt"],
        })
    );
    server.poll(&agent.claim_token).await.refused(400, "authorization_pending");
    assert_eq!(
        view(&server, &jane, &attempt).await.expect(200),
        json!({
            "state": "pending", "clientName": null, "kind": "anonymous", "provider": null,
            "registeredAt": START, "attemptExpiresAt": START + 900_000,
            "requestedFor": "j***@example.com", "signedInAs": JANE, "emailMatches": true,
            "codesLeft": 5, "firstAgent": true, "endpoints": [{ "slug": slug, "requestCount": 1 }],
        })
    );

    let typed = format!(" {}-{} ", &attempt.code[..3], &attempt.code[3..]);
    assert_eq!(
        complete(&server, &jane, &attempt, &typed).await.expect(200),
        json!({ "status": "connected", "adopted": [slug], "firstAgent": true })
    );
    complete(&server, &jane, &attempt, &attempt.code).await.refused(404, "not_found");
    server.get(SANDBOX, &agent.token).await.refused(401, "Invalid token");
    server.exchange(&agent.assertion).await.refused(400, "invalid_grant");
    server.start_claim(&agent.claim_token, JANE).await.refused(409, "claimed_or_in_flight");

    let connection = server.poll(&agent.claim_token).await.expect(200);
    let token = text(&connection["access_token"]);
    assert_eq!(
        connection,
        json!({
            "access_token": token, "token_type": "Bearer", "expires_in": 3600,
            "scope": "webhooks:read webhooks:write", "assertion_expires": "2027-01-08T12:00:00.000Z",
            "identity_assertion": text(&connection["identity_assertion"]),
        })
    );
    server.poll(&agent.claim_token).await.refused(400, "invalid_grant");
    server.get(SANDBOX, &token).await.refused(403, "sandbox_closed");
    let path = format!("/api/endpoints/{slug}");
    assert_eq!(server.get(&path, &token).await.expect(200)["isEphemeral"], false);

    server.advance_clock(48 * HOUR);
    let kept = server.get(&format!("{path}/requests"), &server.api_key_for(JANE).unwrap()).await;
    assert_eq!(column(&kept.expect(200), "body"), json!(["before"]));
    server.get(&path, server.api_key()).await.expect(404);
}

#[tokio::test]
async fn whoever_runs_the_server_approves_for_their_own_address() {
    let server = Fixture::start().await;
    let (agent, host) = (server.agent().await, bearer_in(server.person_url()));
    let slug = server.sandbox_endpoint(&agent).await;
    let attempt = server.attempt(&agent.claim_token, "me@work.example").await;
    assert_eq!(view(&server, &host, &attempt).await.expect(200)["emailMatches"], true);
    complete(&server, &host, &attempt, &attempt.code).await.expect(200);
    server.poll(&agent.claim_token).await.expect(200);
    assert_eq!(column(&server.read("/api/endpoints").await["owned"], "slug"), json!([slug]));
}

#[tokio::test]
async fn no_key_or_agent_passes_for_a_person() {
    let (server, agent, attempt, _) = asking_jane().await;
    let connected = text(&server.connect(JANE).await["access_token"]);
    for (bearer, status) in [
        (agent.token.as_str(), 403),
        (&connected, 403),
        (server.api_key(), 403),
        (&attempt.token, 401),
        ("", 401),
    ] {
        complete(&server, bearer, &attempt, &attempt.code).await.expect(status);
        deny(&server, bearer, &attempt).await.expect(status);
        view(&server, bearer, &attempt).await.expect(status);
        server.get(AGENTS, bearer).await.expect(status);
    }
    let page = server.get(&format!("/agent/claim?attempt={}", attempt.token), "").await;
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert!(page.status == 200 && !page.text.contains(&bearer_in(server.person_url())));
}

#[tokio::test]
async fn another_account_is_refused_at_no_cost() {
    let (server, _, attempt, _) = asking_jane().await;
    let other = person(&server, "other@example.com");
    complete(&server, &other, &attempt, attempt.wrong_code()).await.refused(403, "wrong_account");
    deny(&server, &other, &attempt).await.refused(403, "wrong_account");
    let seen = view(&server, &other, &attempt).await.expect(200);
    assert_eq!(json!([seen["emailMatches"], seen["codesLeft"]]), json!([false, 5]));
}

#[tokio::test]
async fn five_wrong_codes_lock_an_attempt_until_it_is_renewed() {
    let (server, agent, attempt, jane) = asking_jane().await;
    complete(&server, &jane, &attempt, "12345").await.refused(400, "invalid_request");
    for remaining in [4, 3, 2, 1] {
        let reply = complete(&server, &jane, &attempt, attempt.wrong_code()).await;
        assert_eq!(reply.refused(400, "wrong_code").json["remaining"], remaining);
    }
    for code in [attempt.wrong_code(), &attempt.code] {
        complete(&server, &jane, &attempt, code).await.refused(403, "locked");
    }
    server.poll(&agent.claim_token).await.refused(400, "expired_token");

    let renewed = server.attempt(&agent.claim_token, JANE).await;
    view(&server, &jane, &attempt).await.refused(404, "not_found");
    complete(&server, &jane, &renewed, &renewed.code).await.expect(200);
}

#[tokio::test]
async fn a_denial_holds_until_the_next_attempt() {
    let (server, agent, attempt, jane) = asking_jane().await;
    assert_eq!(deny(&server, &jane, &attempt).await.expect(200), json!({ "status": "denied" }));
    complete(&server, &jane, &attempt, &attempt.code).await.refused(403, "denied");
    server.poll(&agent.claim_token).await.refused(400, "access_denied");

    let again = server.attempt(&agent.claim_token, JANE).await;
    server.poll(&agent.claim_token).await.refused(400, "authorization_pending");
    server.decline(&again.code).await.unwrap();
    server.poll(&agent.claim_token).await.refused(400, "access_denied");
    assert!(server.approve(&again.code).await.unwrap_err().has_code("denied"));
    assert!(server.approve(again.wrong_code()).await.unwrap_err().has_code("not_found"));
}

#[tokio::test]
async fn codes_and_registrations_expire() {
    let (server, agent, attempt, jane) = asking_jane().await;
    server.advance_clock(15 * MINUTE);
    assert_eq!(view(&server, &jane, &attempt).await.expect(200)["state"], "expired");
    complete(&server, &jane, &attempt, &attempt.code).await.refused(410, "expired");
    server.poll(&agent.claim_token).await.refused(400, "expired_token");

    server.advance_clock(24 * HOUR - 16 * MINUTE);
    let last = server.start_claim(&agent.claim_token, JANE).await.expect(200);
    assert_eq!(last["claim_attempt"]["expires_in"], 60);
    server.advance_clock(MINUTE);
    server.poll(&agent.claim_token).await.refused(400, "expired_token");
    server.start_claim(&agent.claim_token, JANE).await.refused(410, "claim_expired");
}

#[tokio::test]
async fn starting_a_claim_is_refused_in_order() {
    let server = Fixture::start().await;
    let anonymous = server.agent().await.claim_token;
    let bound = text(&server.service_auth(JANE).await.expect(200)["claim_token"]);
    server.poll(&anonymous).await.refused(400, "expired_token");
    for (body, status, code) in [
        (json!({ "claim_token": "x", "email": "x" }), 400, "invalid_request"),
        (json!({ "claim_token": "clm_x", "email": "x" }), 400, "invalid_login_hint"),
        (json!({ "claim_token": "clm_x", "email": JANE }), 401, "invalid_claim_token"),
        (json!({ "claim_token": bound, "email": null }), 400, "invalid_login_hint"),
        (json!({ "claim_token": bound, "email": "other@example.com" }), 400, "invalid_login_hint"),
        (json!({ "claim_token": anonymous }), 400, "invalid_request"),
    ] {
        server.post(CLAIM, body).await.refused(status, code);
    }
    for _ in 0..9 {
        server.post(CLAIM, json!({ "claim_token": bound })).await.expect(200);
    }
    let reply = server.start_claim(&bound, JANE).await.refused(429, "too_many_attempts");
    assert!(!reply.headers.contains_key("retry-after"));
}

#[tokio::test]
async fn polling_too_soon_does_not_restart_the_interval() {
    let server = Fixture::with(|options| options.claim_interval = Some(5 * SECOND)).await;
    let registration = server.service_auth(JANE).await.expect(200);
    assert_eq!(registration["claim"]["interval"], 5);
    let token = text(&registration["claim_token"]);
    server.poll(&token).await.refused(400, "authorization_pending");
    server.advance_clock(4 * SECOND);
    server.poll(&token).await.refused(400, "slow_down");
    server.advance_clock(SECOND);
    server.poll(&token).await.refused(400, "authorization_pending");
    server.approve(&text(&registration["claim"]["user_code"])).await.unwrap();
    server.poll(&token).await.expect(200);

    server.poll("other").await.refused(400, "invalid_request");
    server.poll(&format!("clm_{}", "a".repeat(61))).await.refused(400, "invalid_request");
}

#[tokio::test]
async fn a_full_account_leaves_the_agent_waiting() {
    let server = Fixture::with(|options| options.max_agents = Some(1)).await;
    server.connect(JANE).await;
    let (agent, jane) = (server.agent().await, person(&server, JANE));
    let attempt = server.attempt(&agent.claim_token, JANE).await;
    complete(&server, &jane, &attempt, &attempt.code).await.refused(409, "too_many_agents");
    server.poll(&agent.claim_token).await.refused(400, "authorization_pending");
    server.disconnect(&server.agents().unwrap()[0].id).unwrap();
    complete(&server, &jane, &attempt, &attempt.code).await.expect(200);
}

#[tokio::test]
async fn disconnecting_kills_credentials_and_keeps_endpoints() {
    let server = Fixture::start().await;
    let connection = server.connect(JANE).await;
    let (token, jane) = (text(&connection["access_token"]), person(&server, JANE));
    server.advance_clock(MINUTE);
    let endpoint = server.call("POST /api/endpoints", &token, Value::Null).await.expect(200);
    let listed = server.get(AGENTS, &jane).await.expect(200);
    let id = text(&listed[0]["id"]);
    assert_eq!(
        listed,
        json!([{
            "id": id, "clientName": null, "kind": "service_auth",
            "connectedAt": START, "lastUsedAt": START + 60_000,
        }])
    );

    let (path, other) = (format!("{AGENTS}/{id}"), person(&server, "other@example.com"));
    assert_eq!(server.get(AGENTS, &other).await.expect(200), json!([]));
    server.delete(&path, &other).await.refused(404, "not_found");
    server.delete(&path, &jane).await.expect(204);
    server.get("/api/usage", &token).await.expect(401);
    server.exchange(&text(&connection["identity_assertion"])).await.refused(400, "invalid_grant");
    server.capture(&text(&endpoint["slug"]), "").await.expect(200);
}
