use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;
use webhooks_cc::Response;
use webhooks_cc_local::LocalServerOptions;

use crate::{harness::*, remote};

const CALLBACK: &str = "https://client.example/cb?keep=1";
const VERIFIER: &str = "a-verifier_of.more~than-forty-three-characters";

struct Client {
    world: World,
    id: Value,
}

impl Client {
    async fn new() -> Self {
        Self::on(LocalServerOptions::default()).await
    }

    async fn on(options: LocalServerOptions) -> Self {
        let world = World::with(LocalServerOptions { frozen_clock: true, ..options }).await;
        let id = body_of(&register(&world, json!({})).await)["client_id"].take();
        Self { world, id }
    }

    async fn decide(&self, bearer: &str, changes: Value) -> Response {
        let request = json!({
            "client_id": self.id, "redirect_uri": CALLBACK, "state": "a&b", "response_type": "code",
            "code_challenge": BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER)),
            "code_challenge_method": "S256", "resource": self.world.url("/mcp/"), "decision": "approve",
        });
        self.world
            .http(
                "POST /api/oauth2/authorize",
                &[("authorization", bearer)],
                changed(request, changes),
            )
            .await
    }

    /// The query of the redirect.
    async fn answer(&self, decision: &str) -> Value {
        let answer =
            body_of(&self.decide(&self.world.person(), json!({ "decision": decision })).await);
        Url::parse(answer["redirect"].as_str().unwrap()).unwrap().query_pairs().collect()
    }

    async fn token(&self, fields: Value) -> Value {
        let fields = changed(json!({ "client_id": self.id }), fields);
        body_of(&self.world.http("POST /api/oauth2/token", &[], fields).await)
    }

    async fn redeem(&self, code: &Value, changes: Value) -> Value {
        let fields = json!({ "grant_type": "authorization_code", "code": code, "redirect_uri": CALLBACK, "code_verifier": VERIFIER });
        self.token(changed(fields, changes)).await
    }

    async fn grant(&self) -> Value {
        self.redeem(&self.answer("approve").await["code"], json!({})).await
    }

    async fn refresh(&self, pair: &Value) -> Value {
        self.token(json!({ "grant_type": "refresh_token", "refresh_token": pair["refresh_token"] }))
            .await
    }

    async fn opens(&self, pair: &Value) -> bool {
        let ping = remote::message("ping", json!({}));
        remote::post(&self.world, pair["access_token"].as_str().unwrap(), ping).await.status == 200
    }

    fn agents(&self) -> usize {
        self.world.server.agents().unwrap().len()
    }
}

async fn register(world: &World, changes: Value) -> Response {
    let client = json!({ "client_name": " My\u{202e} editor\n", "redirect_uris": [CALLBACK] });
    world.http("POST /api/oauth2/register", &[], changed(client, changes)).await
}

#[tokio::test]
async fn every_client_is_public_and_has_safe_redirects() {
    let world = World::new().await;
    let wishes = json!({ "token_endpoint_auth_method": "client_secret_post", "client_uri": "http://client.example", "application_type": "native" });
    let response = register(&world, wishes).await;
    assert_eq!(response.status, 201);
    let expected = json!({
        "client_name": "My editor", "client_uri": null, "client_secret": null, "application_type": "native",
        "token_endpoint_auth_method": "none", "grant_types": ["authorization_code", "refresh_token"],
    });
    assert_has(&body_of(&response), expected);
    let capture = format!("{}/w/abc", world.server.webhook_url());
    let long = format!("https://client.example/{}", "x".repeat(1500));
    for (changes, error) in [
        (json!({ "redirect_uris": null }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": vec![CALLBACK; 11] }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": [CALLBACK, capture] }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": [long, long, long] }), "invalid_redirect_uri"),
        (json!({ "grant_types": ["client_credentials"] }), "invalid_client_metadata"),
        (json!({ "response_types": "code" }), "invalid_client_metadata"),
    ] {
        assert_eq!(body_of(&register(&world, changes).await)["error"], error);
    }
}

#[tokio::test]
async fn only_a_persons_decision_on_a_sound_request_redirects() {
    let client = Client::new().await;
    let (world, person) = (&client.world, client.world.person());
    for (changes, error) in [
        (json!({ "client_id": null }), "invalid_request"),
        (json!({ "client_id": "whoc_nobody", "redirect_uri": null }), "invalid_client"),
        (json!({ "client_id": "no URL" }), "invalid_client"),
        (
            json!({ "redirect_uri": "https://client.example/cb", "response_type": "token" }),
            "invalid_request",
        ),
        (json!({ "state": "s".repeat(2049) }), "invalid_request"),
        (json!({ "response_type": "token", "code_challenge": null }), "unsupported_response_type"),
        (json!({ "code_challenge_method": "plain" }), "invalid_request"),
        (json!({ "code_challenge": "short" }), "invalid_request"),
        (json!({ "resource": "https://other.example/mcp" }), "invalid_target"),
        (json!({ "decision": null }), "invalid_request"),
    ] {
        assert_has(
            &body_of(&client.decide(&person, changes).await),
            json!({ "error": error, "redirect": null }),
        );
    }
    assert_eq!(
        client.decide(&format!("Bearer {}", world.server.api_key()), json!({})).await.status,
        403
    );
    assert_eq!(client.decide("", json!({})).await.status, 401);
    let twice = format!(
        "GET /api/oauth2/authorize?client_id={0}&client_id={0}",
        client.id.as_str().unwrap()
    );
    let refusal = body_of(&world.http(&twice, &[("authorization", &person)], Value::Null).await);
    assert_says(&refusal["error_description"], "client_id is missing");

    let rest = json!({ "keep": "1", "state": "a&b", "iss": world.server.base_url() });
    assert_eq!(
        client.answer("deny").await,
        changed(rest.clone(), json!({ "error": "access_denied" }))
    );
    assert_has(&client.answer("approve").await, rest);
}

#[tokio::test]
async fn a_code_works_once_for_its_own_client_and_soon() {
    let client = Client::new().await;
    let code = client.answer("approve").await["code"].take();
    for (changes, error) in [
        (json!({ "client_id": "whoc_other" }), "invalid_grant"),
        (json!({ "redirect_uri": "https://client.example/cb" }), "invalid_grant"),
        (json!({ "code_verifier": "x".repeat(43) }), "invalid_grant"),
        (json!({ "code_verifier": "x".repeat(42) }), "invalid_request"),
        (json!({ "code": null }), "invalid_request"),
        (json!({ "resource": "https://other.example/mcp" }), "invalid_target"),
        (json!({ "grant_type": "password" }), "unsupported_grant_type"),
    ] {
        assert_eq!(client.redeem(&code, changes).await["error"], error);
    }
    let pair = client.redeem(&code, json!({})).await;
    assert_has(
        &pair,
        json!({ "token_type": "Bearer", "expires_in": 3600, "scope": "webhooks:read webhooks:write" }),
    );
    assert!(client.opens(&pair).await);
    assert_has(
        &json!(client.world.server.agents().unwrap()),
        json!([{ "kind": "oauth", "clientName": "My editor" }]),
    );

    let unused = client.answer("approve").await["code"].take();
    client.world.server.advance_clock(Duration::from_mins(5));
    assert_eq!(client.redeem(&unused, json!({})).await["error"], "invalid_grant");
    assert!(client.opens(&pair).await);
    assert_eq!(client.redeem(&code, json!({})).await["error"], "invalid_grant");
    assert!(!client.opens(&pair).await && client.agents() == 0);
}

#[tokio::test]
async fn a_rotated_token_has_a_minute_of_grace() {
    let client = Client::new().await;
    let first = client.grant().await;
    let lost = client.refresh(&first).await;
    assert_ne!(lost["refresh_token"], first["refresh_token"]);
    client.world.server.advance_clock(Duration::from_secs(60));
    let second = client.refresh(&first).await;
    assert!(client.opens(&second).await);

    client.world.server.advance_clock(Duration::from_secs(1));
    assert_eq!(client.refresh(&first).await["error"], "invalid_grant");
    assert!(!client.opens(&second).await);
    assert_eq!(client.refresh(&second).await["error"], "invalid_grant");
}

#[tokio::test]
async fn a_superseded_token_revokes_at_once() {
    let client = Client::new().await;
    let first = client.grant().await;
    let (lost, second) = (client.refresh(&first).await, client.refresh(&first).await);
    assert_eq!(client.refresh(&lost).await["error"], "invalid_grant");
    assert!(!client.opens(&second).await && client.agents() == 0);
}

#[tokio::test]
async fn a_grant_ends_by_idleness_revocation_or_disconnection() {
    let client = Client::new().await;
    let (server, days) = (&client.world.server, |count: u64| Duration::from_hours(24 * count));
    let mut pair = client.grant().await;
    for _ in 0..2 {
        server.advance_clock(days(89));
        assert!(!client.opens(&pair).await);
        pair = client.refresh(&pair).await;
        assert!(client.opens(&pair).await);
    }
    let stolen = json!({ "grant_type": "refresh_token", "refresh_token": pair["refresh_token"], "client_id": "whoc_other" });
    assert_eq!(client.token(stolen).await["error"], "invalid_grant");
    server.advance_clock(days(90));
    assert_eq!(client.refresh(&pair).await["error"], "invalid_grant");
    assert_eq!(client.agents(), 0);

    let pair = client.grant().await;
    for (token, agents) in
        [(&json!("unknown"), 1), (&pair["access_token"], 1), (&pair["refresh_token"], 0)]
    {
        let response =
            client.world.http("POST /api/oauth2/revoke", &[], json!({ "token": token })).await;
        assert_eq!((response.status, response.body.len(), client.agents()), (200, 0, agents));
    }
    let pair = client.grant().await;
    server.disconnect(&server.agents().unwrap()[0].id).unwrap();
    assert!(!client.opens(&pair).await);
    assert_eq!(client.refresh(&pair).await["error"], "invalid_grant");
}

#[tokio::test]
async fn a_grant_counts_among_the_agents() {
    let client = Client::on(LocalServerOptions { max_agents: Some(1), ..Default::default() }).await;
    let spare = client.answer("approve").await["code"].take();
    client.grant().await;
    assert_eq!(client.redeem(&spare, json!({})).await["error"], "invalid_grant");
    let refusal = client.decide(&client.world.person(), json!({})).await;
    assert_eq!((refusal.status, &body_of(&refusal)["error"]), (409, &json!("too_many_agents")));
}

#[tokio::test]
async fn the_data_file_keeps_grants_but_no_token() {
    let folder = tempfile::tempdir().unwrap();
    let options =
        || LocalServerOptions { data: Some(folder.path().join("data.db")), ..Default::default() };
    let client = Client::on(options()).await;
    let code = client.answer("approve").await["code"].take();
    let pair = client.redeem(&code, json!({})).await;
    client.world.server.close().await;

    let stored = String::from_utf8_lossy(&std::fs::read(folder.path().join("data.db")).unwrap())
        .into_owned();
    assert!(stored.contains("My editor"));
    for secret in [&code, &pair["access_token"], &pair["refresh_token"]] {
        assert!(!stored.contains(secret.as_str().unwrap()));
    }
    let restarted = Client { world: World::with(options()).await, id: client.id };
    assert!(restarted.opens(&restarted.refresh(&pair).await).await);
}
