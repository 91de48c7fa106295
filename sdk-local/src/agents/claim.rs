//! The agent's side of the claim ceremony: asking for a code, and polling.

use std::time::Duration;

use axum::{Json, extract::State};
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::{
    assertion,
    registration::{ANONYMOUS, By, Registration},
    token,
};
use crate::{
    accounts::normalize_email,
    app::{App, Shared},
    clock::{DAY, HOUR, MINUTE},
    http::{AgentBody, Fields, Outcome, Refusal, merged},
    keys::{TokenDigest, digest, random_text, random_token},
    limits::{LOOPBACK, Limit},
    store::Db,
};

const STARTS: Limit = Limit::new("claim", 20, HOUR);
const MAX_ATTEMPTS: u32 = 10;
const ATTEMPT_LIFETIME: Duration = MINUTE.saturating_mul(15);
const CONNECTION_LIFETIME: Duration = DAY.saturating_mul(90);

pub(super) struct Attempt {
    id: String,
    expires_at: Timestamp,
    /// What the agent shows to the person.
    pub(super) block: Value,
}

pub(super) fn login_hint(value: &Value) -> Outcome<String> {
    value.as_str().and_then(normalize_email).ok_or_else(|| {
        Refusal::coded(400, "invalid_login_hint", "Give one email address that a person reads.")
    })
}

fn claim_token(body: &Fields) -> Outcome<&str> {
    let token = body.text("claim_token");
    token.filter(|token| token.starts_with("clm_") && token.len() <= 64).ok_or_else(|| {
        Refusal::invalid_request("claim_token must be the clm_ token from the registration.")
    })
}

/// Replaces the registration's link and code.
pub(super) fn begin_attempt(
    app: &App,
    db: &Db,
    registration: &Registration,
    email: &str,
) -> Outcome<Attempt> {
    // Codes are unique, so that a test can approve by the code alone.
    let mut code = random_text(10, 6);
    while Registration::find(db, By::UserCode(&code))?.is_some() {
        code = random_text(10, 6);
    }
    let (token, now) = (random_token("cat_"), app.clock.now());
    let expires_at = (now + ATTEMPT_LIFETIME).min(registration.expires_at);
    db.run(
        "UPDATE registrations SET email = ?, attempts = attempts + 1, attempt_digest = ?,
             code_digest = ?, attempt_expires_at = ?, wrong_codes = 0, denied = 0
         WHERE id = ?",
        (email, digest(&token), digest(&code), expires_at.as_millis(), &registration.id),
    )?;
    let block = json!({
        "user_code": code,
        "expires_in": expires_at.since(now).as_secs(),
        "verification_uri": app.url(&format!("/agent/claim?attempt={token}")),
        "interval": app.options.claim_interval().as_secs(),
    });
    Ok(Attempt { id: format!("cla_{}", hex::encode(&digest(&token)[..12])), expires_at, block })
}

pub(super) async fn start(State(app): Shared, AgentBody(body): AgentBody) -> Outcome<Json<Value>> {
    app.limit(&STARTS, LOOPBACK)?;
    let token = claim_token(&body)?;
    let email = body.get("email").map(login_hint).transpose()?;
    let db = app.db();
    let registration = Registration::find(&db, By::ClaimToken(token))?.ok_or_else(|| {
        Refusal::coded(401, "invalid_claim_token", "The claim token is unknown. Register again.")
    })?;
    if registration.is_claimed() {
        return Err(Refusal::coded(409, "claimed_or_in_flight", "Already approved. Poll for it."));
    }
    if registration.has_expired(app.clock.now()) {
        return Err(Refusal::coded(
            410,
            "claim_expired",
            "The registration ended. Register again.",
        ));
    }
    let email = person_to_ask(&registration, email)?;
    require_attempts_left(&registration)?;
    let attempt = begin_attempt(&app, &db, &registration, &email)?;
    Ok(Json(json!({
        "registration_id": registration.id,
        "claim_attempt_id": attempt.id,
        "status": "initiated",
        "expires_at": attempt.expires_at.to_iso(),
        "claim_attempt": attempt.block,
    })))
}

pub(super) fn require_attempts_left(registration: &Registration) -> Outcome<()> {
    if registration.attempts >= MAX_ATTEMPTS {
        return Err(Refusal::coded(429, "too_many_attempts", "No codes are left. Register again."));
    }
    Ok(())
}

/// An anonymous registration names its person each time; the others are bound to theirs.
fn person_to_ask(registration: &Registration, given: Option<String>) -> Outcome<String> {
    let bound = registration.email.clone().filter(|_| registration.kind != ANONYMOUS);
    match (bound, given) {
        (Some(bound), Some(given)) if bound != given => {
            Err(Refusal::coded(400, "invalid_login_hint", "It was registered for another address."))
        }
        (bound, given) => bound.or(given).ok_or_else(|| {
            Refusal::invalid_request("An anonymous registration needs the person's email.")
        }),
    }
}

fn pace(app: &App) -> Limit {
    Limit::new("poll", 1, app.options.claim_interval())
}

/// Lets the next poll through at once, as if the person had taken their time.
pub(super) fn forget_polls(app: &App, claim_digest: TokenDigest) {
    app.windows.clear(&pace(app), &hex::encode(claim_digest));
}

/// The claim grant.
pub(super) fn poll(app: &App, body: &Fields) -> Outcome<Value> {
    let token = claim_token(body)?;
    let now = app.clock.now();
    let refuse = |code: &str, description: &str| Err(Refusal::coded(400, code, description));
    if app.windows.take(&pace(app), &hex::encode(digest(token)), now).is_err() {
        return refuse("slow_down", "Polled too soon. Add 5 seconds to the interval.");
    }
    let db = app.db();
    match Registration::find(&db, By::ClaimToken(token))? {
        None => refuse("invalid_grant", "The claim token is unknown or spent. Register again."),
        Some(it) if it.is_claimed() => db.atomically(|| collect(app, &db, &it)),
        Some(it) if it.has_expired(now) => refuse("expired_token", "The registration ended."),
        Some(it) if it.denied => refuse("access_denied", "The person declined."),
        Some(it) if it.attempt_expires_at <= now || it.is_locked() => {
            refuse("expired_token", "There is no live code. Ask the claim endpoint for one.")
        }
        Some(_) => refuse("authorization_pending", "The person has not approved yet."),
    }
}

/// Hands over the connection, which spends the claim token.
fn collect(app: &App, db: &Db, registration: &Registration) -> Outcome<Value> {
    db.run("UPDATE registrations SET claim_digest = NULL WHERE id = ?", [&registration.id])?;
    Ok(merged(token::mint(app, db, registration)?, connection_assertion(app, registration)?))
}

/// The members that let a connected agent get tokens from now on.
pub(super) fn connection_assertion(app: &App, registration: &Registration) -> Outcome<Value> {
    let expires = app.clock.now() + CONNECTION_LIFETIME;
    Ok(json!({
        "identity_assertion": assertion::sign(app, registration, expires)?,
        "assertion_expires": expires.to_iso(),
    }))
}
