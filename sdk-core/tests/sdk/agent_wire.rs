//! The protocol steps against literal JSON, so that a mistake shared with our server shows.

use std::time::Duration;

use serde_json::{Value, json};
use webhooks_cc::{
    ClientOptions, ErrorKind, Timestamp, WebhooksCC,
    agent::{self, ClaimStatus},
    pow::is_solution,
};

use crate::{
    harness::World,
    scripted::{Scripted, answer, ok},
};

async fn steps(answers: impl IntoIterator<Item = String>) -> (agent::Client, Scripted) {
    let server = Scripted::start(answers).await;
    let options = ClientOptions { client_name: Some("wire".into()), ..server.options() };
    (agent::Client::new(&options).unwrap(), server)
}

fn challenge(text: &str) -> Value {
    json!({"challenge": text, "algorithm": "sha256-zero-bits", "difficulty": 5, "count": 2,
           "expires_at": "2027-01-01T00:05:00.000Z"})
}

fn anonymous() -> Value {
    json!({"registration_id": "reg", "registration_type": "anonymous",
           "identity_assertion": "a.b.c", "assertion_expires": "2999-01-02T00:00:00.000Z",
           "pre_claim_scopes": ["webhooks:sandbox"], "claim_token": "clm_x",
           "claim": {"token": "clm_x", "expires_at": "2999-01-02T00:00:00.000Z", "url": "u"},
           "scopes": {"pre_claim": ["webhooks:sandbox"], "post_claim": []}})
}

fn refusal_with_challenge(code: &str) -> String {
    let mut body = challenge("second");
    body["error"] = code.into();
    answer(400, "", body)
}

#[tokio::test]
async fn an_anonymous_registration() {
    let (client, server) = steps([ok(challenge("first")), ok(anonymous())]).await;
    let registration = client.register_anonymous().await.unwrap();
    assert_eq!(registration.assertion_expires.to_string(), "2999-01-02T00:00:00.000Z");
    assert_eq!(
        (&*registration.sandbox.status, registration.sandbox.max_requests),
        ("available", 100)
    );

    let seen = server.seen();
    assert_eq!(seen[0].line, "POST /api/agent/identity/challenge");
    assert_eq!(seen[1].line, "POST /api/agent/identity");
    assert!(!seen[1].head.contains("authorization"));
    let nonces = seen[1].json()["proof_of_work"]["nonces"].clone();
    let proof = json!({"challenge": "first", "nonces": [nonces[0], nonces[1]]});
    assert_eq!(
        seen[1].json(),
        json!({"type": "anonymous", "client_name": "wire", "proof_of_work": proof})
    );
    assert!((0..2).all(|i| is_solution("first", i, nonces[i as usize].as_str().unwrap(), 5)));
}

#[tokio::test]
async fn a_refused_proof_is_made_again_once() {
    for code in ["invalid_challenge", "proof_of_work_required"] {
        let refusal = || refusal_with_challenge(code);
        let (client, server) = steps([ok(challenge("first")), refusal(), ok(anonymous())]).await;
        client.register_anonymous().await.unwrap();
        assert_eq!(server.seen()[2].json()["proof_of_work"]["challenge"], "second");

        let (client, _server) = steps([ok(challenge("first")), refusal(), refusal()]).await;
        assert!(client.register_anonymous().await.unwrap_err().has_code(code));
    }
}

#[tokio::test]
async fn too_much_work_is_refused() {
    let mut greedy = challenge("greedy");
    greedy["difficulty"] = 26.into();
    let (client, _server) = steps([ok(greedy)]).await;
    assert_eq!(client.register_anonymous().await.unwrap_err().kind(), ErrorKind::Pow);
}

#[tokio::test]
async fn the_claim_ceremony() {
    let block = json!({"user_code": "012345", "expires_in": 900, "verification_uri": "https://v"});
    let (client, server) = steps([
        ok(json!({"registration_id": "reg", "claim_token": "clm_x", "claim": block})),
        ok(json!({"registration_id": "reg", "status": "initiated", "claim_attempt": block})),
        ok(json!({"access_token": "whcc_t", "token_type": "Bearer", "scope": "s",
                  "identity_assertion": "a.b.c", "assertion_expires": "2999-01-01T00:00:00Z"})),
    ])
    .await;
    let registration = client.register_service_auth("As@Typed.example").await.unwrap();
    assert_eq!(registration.claim.interval.0, Duration::from_secs(5));
    let attempt = client.start_claim(&registration.claim_token, None).await.unwrap();
    assert_eq!((&*attempt.user_code, &*attempt.registration_id), ("012345", "reg"));
    let claimed =
        client.wait_for_claim(&registration.claim_token, Default::default()).await.unwrap();
    assert!((3500..=3600).contains(&claimed.token.expires_at.0.since(Timestamp::now()).as_secs()));

    let seen = server.seen();
    let expected =
        json!({"type": "service_auth", "login_hint": "As@Typed.example", "client_name": "wire"});
    assert_eq!(seen[0].json(), expected);
    assert_eq!(seen[1].line, "POST /api/agent/identity/claim");
    assert_eq!(seen[1].json(), json!({"claim_token": "clm_x"}));
    assert_eq!(seen[2].line, "POST /api/oauth2/token");
    assert_eq!(
        seen[2].body,
        "grant_type=urn%3Aworkos%3Aagent-auth%3Agrant-type%3Aclaim&claim_token=clm_x"
    );
}

#[tokio::test]
async fn each_poll_outcome() {
    for (code, status) in [
        ("authorization_pending", ClaimStatus::Pending),
        ("slow_down", ClaimStatus::SlowDown),
        ("expired_token", ClaimStatus::Expired),
        ("access_denied", ClaimStatus::Denied),
    ] {
        let (client, _server) = steps([answer(400, "", json!({"error": code}))]).await;
        assert_eq!(client.poll_claim(&"clm_x".into()).await.unwrap().status, status);
    }
}

#[tokio::test]
async fn exchange_and_revocation_are_forms_with_no_resource() {
    let (client, server) = steps([ok(json!({"access_token": "whcc_t"})), ok("")]).await;
    let token = client.exchange(&"a.b.c".into()).await.unwrap();
    client.revoke(&token.access_token).await.unwrap();
    let seen = server.seen();
    assert!(seen[0].head.contains("content-type: application/x-www-form-urlencoded"));
    let grant = "urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer";
    assert_eq!(seen[0].body, format!("grant_type={grant}&assertion=a.b.c"));
    assert_eq!((&*seen[1].line, &*seen[1].body), ("POST /api/oauth2/revoke", "token=whcc_t"));
}

#[tokio::test]
async fn every_error_code_arrives_with_its_status_and_a_next_step() {
    for (code, status, next_step) in [
        ("invalid_request", 400, "Correct"),
        ("anonymous_not_enabled", 400, "connect an account"),
        ("invalid_login_hint", 400, "email address"),
        ("issuer_not_enabled", 400, "identity provider"),
        ("login_required", 401, "Sign in"),
        ("interaction_required", 401, "code"),
        ("invalid_claim_token", 401, "register again"),
        ("claimed_or_in_flight", 409, "wait"),
        ("claim_expired", 410, "register again"),
        ("too_many_attempts", 429, "register again"),
        ("invalid_grant", 400, "connect again"),
        ("unsupported_grant_type", 400, "Correct"),
        ("invalid_target", 400, "Correct"),
        ("endpoint_moved", 410, "auth.md"),
        ("rate_limited", 429, "Wait"),
        ("temporarily_unavailable", 503, "later"),
        ("server_error", 500, "later"),
    ] {
        let body =
            json!({"error": code, "error_description": "Prose.", "claim_token": "clm_secret"});
        let (client, _server) = steps([answer(status, "retry-after: 600\r\n", body)]).await;
        let error = client.challenge().await.unwrap_err();
        assert_eq!(error.message(), format!("{code} (HTTP {status}): Prose."));
        assert_eq!((error.kind(), error.status()), (ErrorKind::AgentAuth, Some(status)));
        assert_eq!(
            (error.code(), error.retry_after()),
            (Some(code), Some(Duration::from_secs(600)))
        );
        assert!(error.hint().unwrap().contains(next_step), "{error}");
        assert_eq!(error.details()["claim_token"], "clm_secret");
        assert!(!format!("{error} {error:?}").contains("clm_secret"));
    }
}

#[tokio::test]
async fn sandbox_refusals_and_a_missing_url() {
    let refusals = [
        (403, "sandbox_only", ErrorKind::Sandbox),
        (409, "sandbox_endpoint_limit", ErrorKind::Sandbox),
        (503, "sandbox_full", ErrorKind::Sandbox),
        (404, "not_found", ErrorKind::Sandbox),
        (429, "rate_limited", ErrorKind::RateLimited),
    ];
    let created =
        json!({"id": "e", "slug": "abc", "createdAt": 1, "emailAddress": null, "later": 1});
    let opening = [ok(challenge("c")), ok(anonymous()), ok(json!({"access_token": "whcc_t"}))];
    let refused = refusals.map(|(status, code, _)| answer(status, "", json!({"error": code})));
    let server =
        Scripted::start(opening.into_iter().chain(refused).chain([answer(201, "", created)])).await;
    let opening = WebhooksCC::sandbox().options(server.options());
    let sandbox = opening.webhook_url("https://in.example/").await.unwrap();
    for (status, code, kind) in refusals {
        let error = sandbox.endpoints().create().await.unwrap_err();
        assert_eq!((error.kind(), error.status(), error.code()), (kind, Some(status), Some(code)));
    }
    let endpoint = sandbox.endpoints().create().await.unwrap();
    assert_eq!((&*endpoint.url, &endpoint.extra["later"]), ("https://in.example/w/abc", &json!(1)));
    let last = server.seen().pop().unwrap();
    assert_eq!(last.line, "POST /api/agent/sandbox/endpoints");
    assert!(last.head.contains("authorization: Bearer whcc_t"));
}

#[tokio::test]
async fn discovery_needs_only_an_origin() {
    let world = World::start().await;
    let app = world.server.base_url();
    let found = agent::discover(app).await.unwrap();
    assert_eq!(found.issuer, app);
    assert_eq!(found.challenge_endpoint, Some(format!("{app}/api/agent/identity/challenge")));
    assert_eq!(found.identity_types, ["anonymous", "service_auth"]);

    let resource = json!({"authorization_servers": [app]});
    let api = Scripted::start([answer(404, "", ""), ok(resource)]).await;
    assert_eq!(agent::discover(&api.url).await.unwrap(), found);

    let stranger = Scripted::start([ok(json!({"issuer": "x"}))]).await;
    let error = agent::discover(&stranger.url).await.unwrap_err();
    assert!(error.message().contains("token_endpoint"), "{error}");
}
