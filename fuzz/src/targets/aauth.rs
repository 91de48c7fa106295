use std::sync::LazyLock;

use serde_json::{Value, json};
use webhooks_cc::{
    Callback, StringMap, Timestamp,
    aauth::{
        AgentVerifier, AgentVerifierOptions, Message, PrivateKey, REQUIRED_COMPONENTS, Signature,
        SignatureKey, TOKEN_TYPE, content_digest, verify_key_holder,
    },
    documents::Document,
};

use super::{block_on, fields, header_lines, headers};

const ISSUER: &str = "https://provider.example";
const URL: &str = "https://api.example/a?b=c";
const SECONDS: i64 = 1_800_000_000;

/// It is both the provider's key and the agent's.
static KEY: LazyLock<PrivateKey> = LazyLock::new(|| PrivateKey::from_seed(&[7; 32]));

/// It fetches nothing: one document stands for the provider's metadata and for its keys.
static VERIFIER: LazyLock<AgentVerifier> = LazyLock::new(|| {
    let mut jwk = KEY.public().to_jwk();
    jwk["kid"] = json!("k");
    let document = json!({ "issuer": ISSUER, "jwks_uri": format!("{ISSUER}/keys"), "keys": [jwk] });
    let fetch = move |_| Document { body: document.to_string().into(), max_age: None };
    let options = AgentVerifierOptions {
        trusted_issuers: vec![ISSUER.into()],
        authorities: vec!["api.example".into()],
        fetch: Some(Callback::from_fn(fetch)),
        ..AgentVerifierOptions::default()
    };
    AgentVerifier::new(options).unwrap()
});

fn signed(scheme: SignatureKey) -> StringMap {
    let mut headers = StringMap::from([
        ("signature-key".into(), scheme.header(&KEY).unwrap()),
        ("content-digest".into(), content_digest(b"{}")),
    ]);
    let components = REQUIRED_COMPONENTS.into_iter().chain(["@query", "content-digest"]);
    let components = components.map(str::to_owned).collect();
    let signature = Signature { label: "sig".into(), components, created: SECONDS, key_id: None };
    let proof = signature.headers(&KEY, &Message::new("POST", URL, &headers, b"{}").unwrap());
    headers.extend(proof.unwrap());
    headers
}

fn token_header() -> Value {
    json!({ "alg": "Ed25519", "typ": TOKEN_TYPE, "kid": "k" })
}

pub fn seeds() -> Vec<String> {
    let claims = json!({
        "iss": ISSUER, "dwk": "aauth-agent.json", "sub": "aauth:a@provider.example", "jti": "1",
        "parent_agent": "aauth:b@provider.example", "ps": "https://person.example",
        "iat": SECONDS, "exp": SECONDS + 60, "cnf": { "jwk": KEY.public().to_jwk() },
    });
    let token = KEY.sign_jwt(&token_header(), &claims);
    let mut naming = claims.clone();
    naming["iss"] = json!(format!("urn:jkt:sha-256:{}", KEY.public().thumbprint()));
    let header = json!({ "alg": "Ed25519", "typ": "jkt-s256+jwt", "jwk": KEY.public().to_jwk() });
    let naming = KEY.sign_jwt(&header, &naming);
    let schemes = [SignatureKey::Inline, SignatureKey::Token(&token), SignatureKey::Named(&naming)];
    let requests = schemes.map(|it| format!("{}\0{URL}\0{{}}\0", header_lines(&signed(it))));
    requests.into_iter().chain([format!("\0{URL}\0{{}}\0{claims}")]).collect()
}

/// Only the body that was signed verifies, and only as an agent of the trusted provider. Claims
/// in the last field get the provider's signature, and so reach the checks behind it.
pub fn run(input: &[u8]) {
    let [lines, url, body, claims] = fields(input);
    let headers = match serde_json::from_str(&claims) {
        Ok(claims) => signed(SignatureKey::Token(&KEY.sign_jwt(&token_header(), &claims))),
        Err(_) => headers(&lines),
    };
    let message = Message::received("POST", &url, &headers, body.as_bytes());
    let now = Timestamp::from_millis(SECONDS * 1000);
    let _ = verify_key_holder(&message, &["api.example".into()], now);
    if let Ok(agent) = block_on(VERIFIER.verify_at(&message, now)) {
        assert!(agent.agent.ends_with("@provider.example") && body == "{}", "{agent:?}");
    }
}
