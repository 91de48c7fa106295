use std::time::Duration;

use serde_json::json;
use webhooks_cc::{
    BuiltRequest, Secret, SendOptions, StringMap, Timestamp,
    aauth::{
        AgentVerifier, AgentVerifierOptions, Message, PrivateKey, REQUIRED_COMPONENTS, Signature,
        SignatureKey, SigningAgent,
    },
    build_request,
};

use super::{agent_of, get};
use crate::{
    harness::World,
    scripted::{Scripted, answer, ok},
};

const URL: &str = "https://api.example/items";

fn options(issuer: &str) -> AgentVerifierOptions {
    let authorities = vec!["API.example:443".into(), "localhost:8000".into()];
    AgentVerifierOptions { trusted_issuers: vec![issuer.into()], authorities, ..Default::default() }
}

async fn signed(agent: &SigningAgent, mut request: BuiltRequest) -> BuiltRequest {
    request.headers.extend(agent.sign(request.clone()).await.unwrap());
    request
}

/// `ok`, or the code of the refusal.
async fn verdict(verifier: &AgentVerifier, request: &BuiltRequest, at: Timestamp) -> String {
    let body = request.body.clone().unwrap_or_default();
    let message = Message::received(&request.method, &request.url, &request.headers, &body);
    verifier.verify_at(&message, at).await.map_or_else(|refusal| refusal.code, |_| "ok".into())
}

/// A provider and an agent that are only keys, so that a test can sign at any time.
struct Keys(PrivateKey, PrivateKey);

impl Keys {
    fn new(seed: u8) -> Self {
        Self(PrivateKey::from_seed(&[seed; 32]), PrivateKey::from_seed(&[0; 32]))
    }

    fn key_set(&self) -> String {
        let mut jwk = self.0.public().to_jwk();
        jwk["kid"] = self.0.public().thumbprint().into();
        json!({ "keys": [jwk] }).to_string()
    }

    fn token(&self, issuer: &str, subject: &str, at: Timestamp) -> Secret {
        let header =
            json!({ "alg": "Ed25519", "typ": "aa-agent+jwt", "kid": self.0.public().thumbprint() });
        let claims = json!({
            "iss": issuer, "dwk": "aauth-agent.json", "sub": subject, "jti": "1",
            "cnf": { "jwk": self.1.public().to_jwk() }, "iat": at.as_secs(), "exp": at.as_secs() + 300,
        });
        self.0.sign_jwt(&header, &claims)
    }

    fn request(&self, issuer: &str, subject: &str, at: Timestamp) -> BuiltRequest {
        let key = SignatureKey::Token(&self.token(issuer, subject, at)).header(&self.1).unwrap();
        let mut headers = StringMap::from([("signature-key".into(), key)]);
        let signature = Signature {
            label: "sig".into(),
            components: REQUIRED_COMPONENTS.map(String::from).into(),
            created: at.as_secs(),
            key_id: None,
        };
        let proof = signature.headers(&self.1, &Message::new("GET", URL, &headers, b"").unwrap());
        headers.extend(proof.unwrap());
        BuiltRequest { headers, ..get(URL) }
    }
}

/// A verifier whose one issuer is a server with these answers, in which `ISSUER` is its own URL.
async fn trusting(bodies: Vec<Option<String>>) -> (AgentVerifier, Scripted) {
    let provider = Scripted::start_knowing_url(|url| {
        let respond = |body: Option<String>| {
            body.map_or(answer(503, "", ""), |body| ok(body.replace("ISSUER", url)))
        };
        bodies.into_iter().map(respond).collect()
    });
    let provider = provider.await;
    (AgentVerifier::new(options(&provider.url)).unwrap(), provider)
}

fn metadata() -> Option<String> {
    Some(json!({ "issuer": "ISSUER", "jwks_uri": "ISSUER/keys" }).to_string())
}

#[tokio::test]
async fn what_was_signed_is_what_verifies() {
    let world = World::start().await;
    let agent = agent_of(world.server.base_url());
    let verifier = AgentVerifier::new(options(world.server.base_url())).unwrap();
    let post = |url: &str| build_request(url, &SendOptions::body("one")).unwrap();
    let request = signed(&agent, post(&format!("{URL}?a=1"))).await;
    let elsewhere = signed(&agent, post("https://other.example/items")).await;
    let bodiless = signed(&agent, BuiltRequest { body: None, ..post(URL) }).await;

    let mut withheld = bodiless.clone();
    withheld.set_header("Content-Length", "5");

    for (request, expected) in [
        (bodiless.clone(), "ok"),
        (withheld, "invalid_signature"),
        (request.clone(), "ok"),
        (BuiltRequest { url: "/items?a=1".into(), ..request.clone() }, "ok"),
        (BuiltRequest { url: "http://10.0.0.1:81/items?a=1".into(), ..request.clone() }, "ok"),
        (BuiltRequest { url: "/items?a=2".into(), ..request.clone() }, "invalid_signature"),
        (BuiltRequest { url: "not a url".into(), ..request.clone() }, "invalid_signature"),
        (BuiltRequest { body: Some("two".into()), ..request.clone() }, "invalid_signature"),
        (BuiltRequest { body: None, ..request.clone() }, "invalid_signature"),
        (BuiltRequest { body: Some("added".into()), ..bodiless }, "invalid_input"),
        (elsewhere, "invalid_signature"),
    ] {
        let verdict = verdict(&verifier, &request, Timestamp::now()).await;
        assert_eq!(verdict, expected, "{} {:?}", request.url, request.body);
    }
    assert_eq!(world.server.calls().route("GET /.well-known/jwks.json"), 1);
}

#[tokio::test]
async fn a_provider_vouches_only_for_its_own_domain_and_only_if_trusted() {
    let (keys, now) = (Keys::new(1), Timestamp::now());
    let (verifier, provider) = trusting(vec![metadata(), Some(keys.key_set())]).await;
    let stranger = keys.request("https://stranger.example", "aauth:a@stranger.example", now);
    assert_eq!(verdict(&verifier, &stranger, now).await, "invalid_key");
    let impostor = keys.request(&provider.url, "aauth:a@bank.example", now);
    assert_eq!(verdict(&verifier, &impostor, now).await, "invalid_jwt");
    assert!(provider.seen().is_empty());
}

#[tokio::test]
async fn keys_are_fetched_once_a_minute_at_most_and_outlast_an_outage_by_a_day() {
    let (old, new, start) = (Keys::new(1), Keys::new(2), Timestamp::now());
    let answers =
        vec![metadata(), Some(old.key_set()), metadata(), Some(new.key_set()), None, None];
    let (verifier, provider) = trusting(answers).await;
    for (seconds, keys, expected, fetches) in [
        (0, &old, "ok", 2),
        (59, &new, "unknown_key", 2),
        (60, &new, "ok", 4),
        (61, &old, "unknown_key", 4),
        (3600, &new, "ok", 5),
        (3601, &new, "ok", 5),
        (90_000, &new, "unknown_key", 6),
    ] {
        let at = start + Duration::from_secs(seconds);
        let request = keys.request(&provider.url, "aauth:a@127.0.0.1", at);
        let verdict = verdict(&verifier, &request, at).await;
        assert_eq!((&*verdict, provider.seen().len()), (expected, fetches), "after {seconds} s");
    }
}

#[tokio::test]
async fn keys_come_from_the_issuer_and_are_small() {
    let (keys, now) = (Keys::new(1), Timestamp::now());
    let foreign = json!({ "issuer": "ISSUER", "jwks_uri": "https://other.example/keys" });
    let padded = keys.key_set() + &" ".repeat(64 * 1024);
    for (answers, expected) in [
        (vec![Some(foreign.to_string())], "invalid_key"),
        (vec![metadata(), Some(padded)], "unknown_key"),
    ] {
        let (verifier, provider) = trusting(answers).await;
        let request = keys.request(&provider.url, "aauth:a@127.0.0.1", now);
        assert_eq!(verdict(&verifier, &request, now).await, expected);
    }
}

#[test]
fn issuers_and_authorities_are_required() {
    let whole = options("https://ap.example");
    assert!(AgentVerifier::new(whole.clone()).is_ok());
    let anyone = AgentVerifierOptions { trusted_issuers: vec![], ..whole.clone() };
    let slip = AgentVerifierOptions { required_components: vec!["query".into()], ..whole.clone() };
    assert!(AgentVerifier::new(slip).unwrap_err().to_string().contains("@query"));
    let anywhere = AgentVerifierOptions { authorities: vec![], ..whole };
    assert!(AgentVerifier::new(anyone).is_err() && AgentVerifier::new(anywhere).is_err());
}
