//! Identity assertions: the ES256 JWTs that an agent exchanges for tokens.

use axum::{Json, extract::State};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED, KeyPair, UnparsedPublicKey},
};
use serde::Deserialize;
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::registration::Registration;
use crate::{
    app::{App, Shared},
    http::{Outcome, Refusal},
    keys::{digest, new_id},
};

/// What an exchange needs from a genuine assertion.
#[derive(Deserialize)]
pub(super) struct Claims {
    pub(super) sub: String,
    pub(super) stage: String,
    exp: i64,
}

fn public_jwk(app: &App) -> Value {
    // An uncompressed point: a tag byte, then the two coordinates.
    let point = app.keys.signing.public_key().as_ref();
    let (x, y) = (BASE64.encode(&point[1..33]), BASE64.encode(&point[33..]));
    // The thumbprint of RFC 7638.
    let kid =
        BASE64.encode(digest(&format!(r#"{{"crv":"P-256","kty":"EC","x":"{x}","y":"{y}"}}"#)));
    json!({ "kty": "EC", "crv": "P-256", "x": x, "y": y, "kid": kid, "alg": "ES256", "use": "sig" })
}

pub(super) async fn key_set(State(app): Shared) -> Json<Value> {
    Json(json!({ "keys": [public_jwk(&app)] }))
}

/// An assertion of the registration at its present stage.
pub(super) fn sign(app: &App, registration: &Registration, expires: Timestamp) -> Outcome<String> {
    let header =
        json!({ "alg": "ES256", "typ": "oauth-id-jag+jwt", "kid": public_jwk(app)["kid"] });
    let mut claims = json!({
        "iss": app.base_url,
        "aud": app.base_url,
        "sub": registration.id,
        "jti": new_id(),
        "iat": app.clock.now().as_secs(),
        "exp": expires.as_secs(),
        "stage": registration.stage(),
    });
    if registration.is_claimed() {
        claims["email"] = json!(registration.email);
        claims["email_verified"] = json!(true);
    }
    let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let signature = app.keys.signing.sign(&SystemRandom::new(), signed.as_bytes());
    Ok(format!("{signed}.{}", BASE64.encode(signature.map_err(Refusal::internal)?)))
}

/// The claims of an assertion that this server signed and that has not expired.
pub(super) fn verify(app: &App, assertion: &str) -> Option<Claims> {
    let (signed, signature) = assertion.rsplit_once('.')?;
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, app.keys.signing.public_key())
        .verify(signed.as_bytes(), &BASE64.decode(signature).ok()?)
        .ok()?;
    let (_, claims) = signed.split_once('.')?;
    let claims: Claims = serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()?;
    (claims.exp > app.clock.now().as_secs()).then_some(claims)
}
