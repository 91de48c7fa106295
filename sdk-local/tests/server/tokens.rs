use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use serde_json::{Value, json};

use crate::fixture::*;

const TOKEN: &str = "/api/oauth2/token";

/// The header and the claims of a JWT, once its signature is checked against the key set.
async fn open(server: &Fixture, jwt: &str) -> (Value, Value) {
    let key = server.get("/.well-known/jwks.json", "").await.expect(200)["keys"][0].clone();
    let coordinate = |name| BASE64.decode(text(&key[name])).unwrap();
    let point = [vec![4], coordinate("x"), coordinate("y")].concat();
    let (signed, signature) = jwt.rsplit_once('.').unwrap();
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, point)
        .verify(signed.as_bytes(), &BASE64.decode(signature).unwrap())
        .unwrap();
    let parse = |part| serde_json::from_slice::<Value>(&BASE64.decode(part).unwrap()).unwrap();
    let (header, claims) = signed.split_once('.').unwrap();
    assert_eq!(parse(header)["kid"], key["kid"]);
    (parse(header), parse(claims))
}

#[tokio::test]
async fn assertions_verify_with_the_published_key() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let (header, claims) = open(&server, &agent.assertion).await;
    assert_eq!(header, json!({ "alg": "ES256", "typ": "oauth-id-jag+jwt", "kid": header["kid"] }));
    assert_eq!(
        claims,
        json!({
            "iss": server.base_url(), "aud": server.base_url(), "sub": agent.id,
            "jti": text(&claims["jti"]), "iat": START / 1000, "exp": START / 1000 + 86400,
            "stage": "pre_claim",
        })
    );

    let (_, claims) = open(&server, &text(&server.connect(JANE).await["identity_assertion"])).await;
    let claimed =
        json!([claims["stage"], claims["email"], claims["email_verified"], claims["exp"]]);
    assert_eq!(claimed, json!(["claimed", JANE, true, START / 1000 + 90 * 86400]));
}

#[tokio::test]
async fn an_exchange_takes_a_form() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let form =
        format!("grant_type={}&assertion={}", JWT_BEARER.replace(':', "%3A"), agent.assertion);
    let request = server.http.post(server.url(TOKEN)).body(form);
    let reply = send(request.header("content-type", "application/x-www-form-urlencoded")).await;
    assert_eq!([reply.header("cache-control"), reply.header("pragma")], ["no-store", "no-cache"]);
    let token = text(&reply.json["access_token"]);
    assert!(token.starts_with("whcc_") && token.len() == 37);
    assert_eq!(
        reply.expect(200),
        json!({
            "access_token": token, "token_type": "Bearer", "expires_in": 3600,
            "scope": "webhooks:sandbox",
        })
    );
}

#[tokio::test]
async fn bad_grants_are_refused() {
    let (server, elsewhere) = (Fixture::start().await, Fixture::start().await);
    let assertion = server.agent().await.assertion;
    let aimed_at = |resource: String| json!({ "grant_type": JWT_BEARER, "assertion": assertion, "resource": resource });
    for (body, code) in [
        (json!({}), "invalid_request"),
        (json!({ "grant_type": JWT_BEARER }), "invalid_request"),
        (json!({ "grant_type": "password" }), "unsupported_grant_type"),
        (json!({ "grant_type": JWT_BEARER, "assertion": "a.b.c" }), "invalid_grant"),
        (aimed_at(server.url("/api")), "invalid_target"),
    ] {
        server.post(TOKEN, body).await.refused(400, code);
    }
    for path in ["/api/", "/mcp"] {
        server.post(TOKEN, aimed_at(server.url(path))).await.expect(200);
    }
    elsewhere.exchange(&assertion).await.refused(400, "invalid_grant");
}

#[tokio::test]
async fn only_the_newest_five_tokens_work() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    for _ in 0..4 {
        server.exchange(&agent.assertion).await.expect(200);
    }
    server.get(SANDBOX, &agent.token).await.expect(200);
    server.exchange(&agent.assertion).await.expect(200);
    server.get(SANDBOX, &agent.token).await.refused(401, "Invalid token");
}

#[tokio::test]
async fn tokens_and_assertions_expire() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    let connection = text(&server.connect(JANE).await["identity_assertion"]);
    server.advance_clock(HOUR);
    server.get(SANDBOX, &agent.token).await.refused(401, "Invalid token");
    server.advance_clock(23 * HOUR - MINUTE);
    assert_eq!(server.exchange(&agent.assertion).await.expect(200)["expires_in"], 60);
    server.advance_clock(MINUTE);
    server.exchange(&agent.assertion).await.refused(400, "invalid_grant");

    server.advance_clock(89 * 24 * HOUR - SECOND);
    assert_eq!(server.exchange(&connection).await.expect(200)["expires_in"], 3600);
    server.advance_clock(SECOND);
    server.exchange(&connection).await.refused(400, "invalid_grant");
}

#[tokio::test]
async fn revoking_ends_one_agent_token_and_no_key() {
    let server = Fixture::start().await;
    let agent = server.agent().await;
    for token in [agent.token.as_str(), server.api_key(), "unknown"] {
        let reply = server.post("/api/oauth2/revoke", json!({ "token": token })).await;
        assert_eq!((reply.status, reply.text.as_str()), (200, ""));
    }
    server.post("/api/oauth2/revoke", json!({})).await.refused(400, "invalid_request");
    server.get(SANDBOX, &agent.token).await.expect(401);
    server.exchange(&agent.assertion).await.expect(200);
    server.read("/api/usage").await;
}
