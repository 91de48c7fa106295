use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use webhooks_cc::{
    Callback, ClientOptions, ErrorKind, Result, Secret, WebhooksCC,
    agent::{self, ClaimAttempt},
    credentials::SlotName::Claimed,
};
use webhooks_cc_local::{AssertionOptions, TrustedProvider};

use crate::{
    harness::{EMAIL, HOUR, World, outsider},
    scripted::{Scripted, answer, ok},
};

fn mint(world: &World, claims: Value) -> Secret {
    let options =
        AssertionOptions { claims: claims.as_object().unwrap().clone(), ..Default::default() };
    world.server.identity_provider().unwrap().mint(EMAIL, options).unwrap()
}

async fn enter(world: &World, assertion: &Secret) -> Result<WebhooksCC> {
    WebhooksCC::with_identity_assertion(assertion).options(world.options()).await
}

async fn register(world: &World, assertion: &Secret) -> reqwest::Response {
    let body = json!({"type": "identity_assertion", "assertion": assertion,
                      "assertion_type": "urn:ietf:params:oauth:token-type:id-jag"});
    let url = format!("{}/api/agent/identity", world.server.base_url());
    outsider().post(url).body(body.to_string()).send().await.unwrap()
}

async fn json_of(response: reqwest::Response) -> Value {
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

#[tokio::test]
async fn a_new_person_gets_an_account_and_a_saved_connection() {
    let world = World::start().await;
    let assertion = mint(&world, json!({}));
    let pasted = format!(" {}\r\n", assertion.expose()).into();
    let client = enter(&world, &pasted).await.unwrap();
    let endpoint = client.endpoints().create(Default::default()).await.unwrap();
    assert_eq!(world.slot(Claimed).unwrap().email.as_deref(), Some(EMAIL));
    assert!(WebhooksCC::connected().options(world.options()).await.unwrap().is_some());

    assert!(enter(&world, &assertion).await.unwrap_err().message().contains("has been used"));
    let again = enter(&world, &mint(&world, json!({}))).await.unwrap();
    again.endpoints().get(&endpoint.slug).await.unwrap();
    let offered = agent::discover(world.server.base_url()).await.unwrap().identity_types;
    assert!(offered.contains(&"identity_assertion".to_owned()));
}

#[tokio::test]
async fn an_existing_account_needs_its_owner_s_approval_once() {
    let world = World::start().await;
    let owner = world.server.client_for(EMAIL).unwrap();
    let endpoint = owner.endpoints().create(Default::default()).await.unwrap();
    let unattended = enter(&world, &mint(&world, json!({}))).await.unwrap_err();
    assert!(unattended.has_code("interaction_required") && world.slot(Claimed).is_none());

    let server = world.server.clone();
    let on_interaction = Some(Callback::new(move |attempt: ClaimAttempt| {
        let server = server.clone();
        async move { server.approve(&attempt.user_code).await }
    }));
    let opening = WebhooksCC::with_identity_assertion(mint(&world, json!({})));
    let client =
        opening.options(ClientOptions { on_interaction, ..world.options() }).await.unwrap();
    client.endpoints().get(&endpoint.slug).await.unwrap();

    enter(&world, &mint(&world, json!({}))).await.unwrap();
    let other_subject = enter(&world, &mint(&world, json!({"sub": "someone else"}))).await;
    assert!(other_subject.unwrap_err().has_code("interaction_required"));
}

#[tokio::test]
async fn the_answers_as_literal_json() {
    let world = World::start().await;
    let connected = json_of(register(&world, &mint(&world, json!({}))).await).await;
    assert_eq!(connected["registration_type"], "identity_assertion");
    assert_eq!(connected["scopes"], json!(["webhooks:read", "webhooks:write"]));
    assert!(
        connected["identity_assertion"].is_string() && connected["assertion_expires"].is_string()
    );

    for (claims, code, member) in [
        (json!({"sub": "other"}), "interaction_required", "/claim/user_code"),
        (json!({"auth_time": null}), "login_required", "/max_age"),
    ] {
        let refusal = register(&world, &mint(&world, claims)).await;
        assert_eq!(refusal.status(), 401);
        let challenge = refusal.headers()["www-authenticate"].to_str().unwrap();
        assert!(challenge.starts_with(&format!(r#"AgentAuth error="{code}""#)));
        let body = json_of(refusal).await;
        assert!(body["error"] == code && body.pointer(member).is_some(), "{body}");
    }
    for _ in 1..10 {
        assert_eq!(register(&world, &mint(&world, json!({"sub": "other"}))).await.status(), 401);
    }
    let spent = register(&world, &mint(&world, json!({"sub": "other"}))).await;
    assert_eq!(json_of(spent).await["error"], "too_many_attempts");
}

#[tokio::test]
async fn every_claim_is_checked() {
    let world = World::start().await;
    let now = world.server.now().as_secs();
    let own = format!("{}/api/", world.server.base_url());
    for (claims, code, cause) in [
        (json!({"iss": "https://other.test"}), "issuer_not_enabled", "connect by email"),
        (json!({"aud": "https://other.test/api/"}), "invalid_request", "aud"),
        (json!({"aud": [own, "https://other.test"]}), "invalid_request", "aud"),
        (json!({"exp": now - 200}), "invalid_request", "exp"),
        (json!({"exp": null}), "invalid_request", "exp"),
        (json!({"iat": now - 4000}), "invalid_request", "iat"),
        (json!({"iat": now + 300}), "invalid_request", "iat"),
        (json!({"nbf": now + 300}), "invalid_request", "nbf"),
        (json!({"sub": ""}), "invalid_request", "sub"),
        (json!({"jti": null}), "invalid_request", "jti"),
        (json!({"email": "nobody"}), "invalid_request", "email"),
        (json!({"email_verified": "true"}), "invalid_request", "email_verified"),
        (json!({"auth_time": now - 4000}), "login_required", "Sign in at the identity provider"),
    ] {
        let error = enter(&world, &mint(&world, claims)).await.unwrap_err();
        assert!(error.has_code(code) && error.to_string().contains(cause), "{error}");
    }
    enter(&world, &mint(&world, json!({"exp": now - 30, "iat": now + 60, "aud": [own]})))
        .await
        .unwrap();
}

#[tokio::test]
async fn only_the_provider_s_signature_counts() {
    let world = World::start().await;
    let (genuine, other) = (mint(&world, json!({})), mint(&world, json!({"sub": "other"})));
    let [parts, other] = [&genuine, &other].map(|it| it.expose().split('.').collect::<Vec<_>>());
    let unsigned = BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none","typ":"oauth-id-jag+jwt"}"#);
    for forged in [[parts[0], other[1], parts[2]], [&unsigned, parts[1], ""]] {
        let error = enter(&world, &forged.join(".").into()).await.unwrap_err();
        assert!(error.message().contains("signature"), "{error}");
    }
    let mistake = enter(&world, &"whcc_an_api_key".into()).await.unwrap_err();
    assert_eq!(mistake.kind(), ErrorKind::InvalidInput);
}

#[tokio::test]
async fn keys_are_fetched_at_most_once_a_minute() {
    let world = World::start().await;
    let host = Scripted::start([answer(500, "", ""), ok(json!({"keys": []}))]).await;
    let assertion = mint(&world, json!({"iss": host.url}));
    let trust = |issuer: &str| {
        world.server.trust_provider(TrustedProvider { issuer: issuer.into(), ..Default::default() })
    };
    trust(&host.url).unwrap();
    for code in ["temporarily_unavailable", "invalid_request"] {
        for _ in 0..3 {
            assert!(enter(&world, &assertion).await.unwrap_err().has_code(code));
        }
        world.server.advance_clock(Duration::from_secs(61));
    }
    let fetched: Vec<_> = host.seen().into_iter().map(|seen| seen.line).collect();
    assert_eq!(fetched, ["GET /.well-known/jwks.json"; 2]);
    assert!(trust("http://plain.invalid").unwrap_err().message().contains("https"));
}

#[tokio::test]
async fn a_revocation_ends_every_credential_of_that_identity_and_no_other() {
    let world = World::start().await;
    let provider = world.server.identity_provider().unwrap();
    let bystander = provider.mint("other@example.com", Default::default()).unwrap();
    let bystander = enter(&world, &bystander).await.unwrap();
    let first = enter(&world, &mint(&world, json!({}))).await.unwrap();
    let second = enter(&world, &mint(&world, json!({}))).await.unwrap();
    first.usage().await.unwrap();

    provider.revoke(EMAIL).await.unwrap();
    for client in [first, second] {
        assert!(client.usage().await.unwrap_err().has_code("invalid_grant"));
    }
    assert!(world.slot(Claimed).is_none());
    world.server.advance_clock(2 * HOUR);
    bystander.usage().await.unwrap();
}

#[tokio::test]
async fn an_assertion_is_not_a_revocation_event() {
    let world = World::start().await;
    let url = format!("{}/api/agent/event/notify", world.server.base_url());
    let event = outsider().post(url).header("content-type", "application/secevent+jwt");
    let refusal = event.body(mint(&world, json!({})).expose().to_owned()).send().await.unwrap();
    assert_eq!(refusal.status(), 400);
    assert_eq!(json_of(refusal).await["err"], "invalid_request");
}
