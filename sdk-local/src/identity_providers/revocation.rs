//! A provider's notice that one of its identities is revoked (RFC 8935).

use std::time::Duration;

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::{
    EVENT_TYP, REVOKED_EVENT,
    checks::{CLOCK_TOLERANCE, has_type, is_addressed_to, moment, spend, text},
    trust::Distrust,
};
use crate::{
    app::{App, Shared},
    clock::DAY,
    http::{Outcome, read_body},
    jwt::Jwt,
};

const MAX_BYTES: usize = 16 * 1024;
/// Providers deliver again after an outage, so an event may be days old.
const MAX_AGE: Duration = DAY.saturating_mul(7);

/// The `err` and the `description` of a refusal.
type Objection = (&'static str, &'static str);

struct Revocation {
    issuer: String,
    subject: String,
    id: String,
}

pub(super) async fn notify(
    State(app): Shared,
    headers: HeaderMap,
    body: Body,
) -> Outcome<Response> {
    let body = read_body(body, MAX_BYTES).await.unwrap_or_default();
    let revocation = match check(&app, &headers, String::from_utf8_lossy(&body).trim()).await {
        Ok(revocation) => revocation,
        Err((err, description)) => {
            let body = Json(json!({ "err": err, "description": description }));
            return Ok((StatusCode::BAD_REQUEST, body).into_response());
        }
    };
    let (Revocation { issuer, subject, id }, db, now) = (revocation, app.db(), app.clock.now());
    db.atomically(|| {
        // A repeat is acknowledged, but must not end what has been connected since.
        if spend(&db, &issuer, &id, now, now + MAX_AGE + CLOCK_TOLERANCE)? {
            let sql = "DELETE FROM registrations WHERE provider = ? AND subject = ?";
            db.run(sql, (&issuer, &subject))?;
        }
        Ok(StatusCode::ACCEPTED.into_response())
    })
}

async fn check(app: &App, headers: &HeaderMap, token: &str) -> Result<Revocation, Objection> {
    let invalid = |description| ("invalid_request", description);
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !media_type.is_some_and(|it| it.to_ascii_lowercase().starts_with("application/secevent+jwt"))
    {
        return Err(invalid("Send the token as application/secevent+jwt."));
    }
    let jwt = Jwt::parse(token).filter(|jwt| has_type(&jwt.header, EVENT_TYP));
    let jwt = jwt.ok_or(invalid("The body must be a JWT whose typ is secevent+jwt."))?;
    let now = app.clock.now();
    let issuer =
        app.trusted_providers.signer(&jwt, now).await.map_err(|distrust| match distrust {
            Distrust::UnknownIssuer => {
                ("invalid_issuer", "This identity provider is not trusted here.")
            }
            Distrust::KeysUnavailable => ("invalid_key", "The provider's keys are out of reach."),
            Distrust::BadSignature => ("invalid_key", "The signature is not the provider's."),
        })?;
    let claims = &jwt.claims;
    if !is_addressed_to(claims, &app.base_url) && !is_addressed_to(claims, &app.url("/api/")) {
        return Err(("invalid_audience", "aud must name this server."));
    }
    let lifetime = now - MAX_AGE..=now + CLOCK_TOLERANCE;
    if !moment(claims, "iat").is_some_and(|issued| lifetime.contains(&issued)) {
        return Err(invalid("iat must be within the last week."));
    }
    claims["events"].get(REVOKED_EVENT).ok_or(invalid("See events_supported in the metadata."))?;
    let subject = text(claims, "sub").or_else(|| text(&claims["sub_id"], "sub"));
    Ok(Revocation {
        issuer: issuer.to_owned(),
        subject: subject.ok_or(invalid("sub is missing."))?.to_owned(),
        id: text(claims, "jti").ok_or(invalid("jti is missing."))?.to_owned(),
    })
}
