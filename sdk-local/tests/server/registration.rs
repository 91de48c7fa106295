use std::path::PathBuf;

use serde_json::{Value, json};
use webhooks_cc::IsoTime;

use crate::fixture::*;

#[tokio::test]
async fn an_anonymous_registration_has_both_shapes() {
    let server = Fixture::start().await;
    let reply = server.register().await;
    assert_eq!(reply.header("cache-control"), "no-store");
    let body = reply.expect(200);
    let (id, assertion, token) =
        (&body["registration_id"], &body["identity_assertion"], text(&body["claim_token"]));
    assert!(token.starts_with("clm_") && token.len() == 36);
    let (expires, claim_url) =
        ("2026-10-11T12:00:00.000Z", server.url("/api/agent/identity/claim"));
    let (before, after) = (json!(["webhooks:sandbox"]), json!(["webhooks:read", "webhooks:write"]));
    assert_eq!(
        body,
        json!({
            "registration_id": id, "registration_type": "anonymous",
            "identity_assertion": assertion, "assertion_expires": expires,
            "pre_claim_scopes": before, "post_claim_scopes": after,
            "claim_url": claim_url, "claim_token": token, "claim_token_expires": expires,
            "sandbox": {
                "status": "available", "endpoints_url": server.url(SANDBOX),
                "lifetime_seconds": 86400, "max_endpoints": 3,
                "max_requests_per_endpoint": 25, "max_requests": 100,
            },
            "id": id, "type": "anonymous",
            "identity": { "assertion": assertion, "expires_at": expires },
            "claim": { "token": token, "expires_at": expires, "url": claim_url },
            "scopes": { "pre_claim": before, "post_claim": after },
        })
    );
}

#[tokio::test]
async fn service_auth_starts_an_attempt() {
    let server = Fixture::hosted().await;
    let body = server.service_auth("  Jane@Example.COM ").await.expect(200);
    let Attempt { code, token } = Attempt::from(&body["claim"]);
    assert!(code.len() == 6 && code.parse::<u32>().is_ok());
    assert!(token.starts_with("cat_") && token.len() == 36);
    assert_eq!(
        body,
        json!({
            "registration_id": body["registration_id"], "registration_type": "service_auth",
            "claim_url": server.url("/api/agent/identity/claim"),
            "claim_token": body["claim_token"], "claim_token_expires": "2026-10-11T12:00:00.000Z",
            "post_claim_scopes": ["webhooks:read", "webhooks:write"],
            "claim": {
                "user_code": code, "expires_in": 900, "interval": 0,
                "verification_uri": server.url(&format!("/agent/claim?attempt={token}")),
            },
        })
    );
    server.start_claim(&text(&body["claim_token"]), JANE).await.expect(200);
}

#[tokio::test]
async fn a_login_hint_is_one_address_that_a_person_reads() {
    let server = Fixture::start().await;
    let long = format!("{}@example.com", "a".repeat(243));
    for email in [
        "",
        "jane",
        "jane@host",
        "a@b@c.de",
        "é@x.de",
        "a@-x.de",
        "a@x..de",
        "a@mailhooks.cc",
        &long,
    ] {
        server.service_auth(email).await.refused(400, "invalid_login_hint");
    }
    server.service_auth("o'neil+x@notmailhooks.cc").await.expect(200);
}

#[tokio::test]
async fn a_client_name_is_cleaned_and_never_refused() {
    let server = Fixture::start().await;
    let name = format!(" \u{7}a\nb{}", "é".repeat(100));
    let body = json!({ "type": "service_auth", "login_hint": JANE, "client_name": name });
    let registration = server.post(IDENTITY, body).await.expect(200);
    server.approve(&text(&registration["claim"]["user_code"])).await.unwrap();
    assert_eq!(server.agents().unwrap()[0].client_name, Some(format!("ab{}", "é".repeat(62))));
}

#[tokio::test]
async fn a_body_that_is_no_registration_is_an_invalid_request() {
    let server = Fixture::start().await;
    let oversized = json!({ "type": "anonymous", "client_name": "x".repeat(16 << 10) });
    for body in [Value::Null, json!([]), json!({}), json!({ "type": "other" }), oversized] {
        server.post(IDENTITY, body).await.refused(400, "invalid_request");
    }
}

#[tokio::test]
async fn no_identity_provider_is_trusted() {
    let server = Fixture::start().await;
    let id_jag = |assertion| {
        let kind = "urn:ietf:params:oauth:token-type:id-jag";
        json!({ "type": "identity_assertion", "assertion_type": kind, "assertion": assertion })
    };
    // {"alg":"ES256","typ":"oauth-id-jag+jwt"} and {"iss":"https://idp.example"}
    let jwt = "eyJhbGciOiJFUzI1NiIsInR5cCI6Im9hdXRoLWlkLWphZytqd3QifQ.\
               eyJpc3MiOiJodHRwczovL2lkcC5leGFtcGxlIn0.c2ln";
    server.post(IDENTITY, id_jag(jwt)).await.refused(400, "issuer_not_enabled");
    server.post(IDENTITY, id_jag("text")).await.refused(400, "invalid_request");
}

#[tokio::test]
async fn the_default_challenge_is_the_hosted_one() {
    let server =
        Fixture::with(|options| (options.pow_difficulty, options.pow_count) = (None, None));
    let challenge = server.await.challenge().await;
    assert!(text(&challenge["challenge"]).starts_with("pow1."));
    assert_eq!(
        challenge,
        json!({
            "challenge": challenge["challenge"], "algorithm": "sha256-zero-bits",
            "difficulty": 18, "count": 32, "expires_at": "2026-10-10T12:05:00.000Z",
        })
    );
}

#[tokio::test]
async fn a_refusal_carries_a_challenge_that_works() {
    let server = Fixture::start().await;
    let missing = server.post(IDENTITY, json!({ "type": "anonymous" })).await;
    let null = server.prove(Value::Null).await;
    for (reply, code) in [(missing, "proof_of_work_required"), (null, "invalid_challenge")] {
        let body = reply.refused(400, code).json;
        assert_eq!(body["challenge_endpoint"], server.url("/api/agent/identity/challenge"));
        server.prove(solve(&body)).await.expect(200);
    }
}

async fn assert_proof_refused(server: &Fixture, proof: Value, reason: &str) {
    let reply = server.prove(proof).await.refused(400, "invalid_challenge");
    assert!(text(&reply.json["error_description"]).contains(reason), "{reason}: {}", reply.text);
}

#[tokio::test]
async fn each_flaw_of_a_proof_is_named() {
    let sharing_a_secret = || {
        Fixture::with(|options| {
            (options.pow_secret, options.pow_difficulty) = (Some("shared".into()), Some(6));
        })
    };
    let (server, elsewhere) = (sharing_a_secret().await, sharing_a_secret().await);
    let good = solve(&server.challenge().await);
    let (challenge, first) = (text(&good["challenge"]), &good["nonces"][0]);
    let is_idle = |nonce: &String| !webhooks_cc::pow::is_solution(&challenge, 1, nonce, 6);
    let idle = (0..1000).map(|n| n.to_string()).find(is_idle);
    for (challenge, nonces, reason) in [
        ("pow1.a".to_owned(), good["nonces"].clone(), "malformed"),
        (format!("{challenge}{}", "a".repeat(512)), good["nonces"].clone(), "malformed"),
        (format!("{challenge}a"), good["nonces"].clone(), "bad_mac"),
        (challenge.clone(), json!([first]), "wrong_count"),
        (challenge.clone(), json!([first, 1]), "bad_nonce"),
        (challenge.clone(), json!([first, "1".repeat(17)]), "bad_nonce"),
        (challenge.clone(), json!([first, idle]), "insufficient_work"),
    ] {
        let proof = json!({ "challenge": challenge, "nonces": nonces });
        assert_proof_refused(&server, proof, reason).await;
    }
    assert_proof_refused(&elsewhere, good.clone(), "wrong_audience").await;

    server.advance_clock(299 * SECOND);
    server.prove(good.clone()).await.expect(200);
    assert_proof_refused(&server, good.clone(), "already used").await;
    server.advance_clock(SECOND);
    assert_proof_refused(&server, good, "expired").await;
}

#[tokio::test]
async fn the_proofs_of_the_vectors_are_accepted() {
    let ours = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../conformance/vectors");
    for folder in [ours].into_iter().chain(std::env::var_os("WHK_VECTORS_DIR").map(PathBuf::from)) {
        let file: Value =
            serde_json::from_slice(&std::fs::read(folder.join("pow.json")).unwrap()).unwrap();
        let server = Fixture::with(|options| {
            options.pow_secret = Some(text(&file["secret"]).into());
            options.pow_audience = Some(text(&file["audience"]));
            options.start_time = Some(text(&file["issuedAt"]).parse::<IsoTime>().unwrap().0);
        })
        .await;
        let vectors = file["vectors"].as_array().unwrap();
        assert!(!vectors.is_empty());
        for vector in vectors {
            let proof = json!({ "challenge": vector["challenge"], "nonces": vector["nonces"] });
            server.prove(proof).await.expect(200);
        }
    }
}

#[tokio::test]
async fn anonymous_registration_can_be_off_or_at_capacity() {
    let off = Fixture::with(|options| options.anonymous_disabled = true).await;
    for path in [IDENTITY, "/api/agent/identity/challenge"] {
        off.post(path, json!({ "type": "anonymous" })).await.refused(400, "anonymous_not_enabled");
    }
    off.service_auth(JANE).await.expect(200);

    let small = Fixture::with(|options| options.max_sandboxes = Some(1)).await;
    small.register().await.expect(200);
    let reply = small.register().await.refused(503, "temporarily_unavailable");
    assert_eq!(reply.header("retry-after"), "600");
    small.advance_clock(24 * HOUR);
    small.register().await.expect(200);
}
