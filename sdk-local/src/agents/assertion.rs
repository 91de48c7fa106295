//! Identity assertions: the ES256 JWTs that an agent exchanges for tokens.

use axum::{Json, extract::State, http::header::CACHE_CONTROL, response::IntoResponse};
use serde::Deserialize;
use serde_json::json;
use webhooks_cc::Timestamp;

use super::registration::Registration;
use crate::{
    app::{App, Shared},
    http::Outcome,
    identity_providers::ASSERTION_TYP,
    jwt::{self, Jwt},
    keys::new_id,
};

/// What an exchange needs from a genuine assertion.
#[derive(Deserialize)]
pub(super) struct Claims {
    pub(super) sub: String,
    pub(super) stage: String,
    exp: i64,
}

/// The key of these assertions, and then those of the AAuth provider.
pub(super) async fn key_set(State(app): Shared) -> Outcome<impl IntoResponse> {
    let keys =
        [vec![jwt::public_jwk(&app.keys.signing)], crate::aauth::published_keys(&app)?].concat();
    Ok(([(CACHE_CONTROL, "public, max-age=300")], Json(json!({ "keys": keys }))))
}

/// An assertion of the registration at its present stage.
pub(super) fn sign(app: &App, registration: &Registration, expires: Timestamp) -> Outcome<String> {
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
    jwt::sign(&app.keys.signing, ASSERTION_TYP, claims)
}

/// The claims of an assertion that this server signed and that has not expired.
pub(super) fn verify(app: &App, assertion: &str) -> Option<Claims> {
    let jwt = Jwt::parse(assertion)
        .filter(|jwt| jwt.is_signed_by(&jwt::public_jwk(&app.keys.signing)))?;
    let claims = Claims::deserialize(jwt.claims).ok()?;
    (claims.exp > app.clock.now().as_secs()).then_some(claims)
}
