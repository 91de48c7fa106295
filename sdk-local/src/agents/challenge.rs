//! Proof-of-work challenges: signed, so that nothing is stored until one is spent.

use axum::{Json, extract::State};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use webhooks_cc::{
    Timestamp,
    pow::{ALGORITHM, is_solution},
};

use super::{CHALLENGE_PATH, sandbox};
use crate::{
    app::{App, Shared},
    clock::MINUTE,
    http::{Outcome, Refusal},
    keys::{hmac_sha256, random_bytes},
    limits::{LOOPBACK, Limit},
    store::Db,
};

pub(super) const CHALLENGES: Limit = Limit::new("challenge", 30, MINUTE);
const LIFETIME_SECONDS: i64 = 300;
const SKEW_SECONDS: i64 = 60;
const MAX_LENGTH: usize = 512;

#[derive(Serialize, Deserialize)]
struct Payload {
    v: u8,
    id: String,
    iat: i64,
    exp: i64,
    d: u32,
    n: u32,
    aud: String,
}

impl Payload {
    fn expires_at(&self) -> Timestamp {
        Timestamp::from_millis(self.exp.saturating_mul(1000))
    }
}

fn audience(app: &App) -> &str {
    app.options.pow_audience.as_ref().unwrap_or(&app.base_url)
}

fn mac(app: &App, signed: &str) -> String {
    let secret = match &app.options.pow_secret {
        Some(secret) => secret.expose().to_owned(),
        None => app.keys.derive("proof of work"),
    };
    BASE64.encode(hmac_sha256(secret.as_bytes(), signed))
}

/// One bit more when the pool of endpoints is half full, and two from four fifths.
fn difficulty(app: &App, db: &Db) -> Outcome<u32> {
    let used = u64::from(sandbox::pool_use(db, app.clock.now())?);
    let pool = u64::from(app.options.sandbox_pool());
    let extra = u32::from(used * 2 >= pool) + u32::from(used * 5 >= pool * 4);
    Ok((app.options.pow_difficulty() + extra).min(app.options.max_pow_difficulty()))
}

fn fresh(app: &App, db: &Db) -> Outcome<Value> {
    let now = app.clock.now().as_secs();
    let payload = Payload {
        v: 1,
        id: BASE64.encode(random_bytes::<16>()),
        iat: now,
        exp: now + LIFETIME_SECONDS,
        d: difficulty(app, db)?,
        n: app.options.pow_count(),
        aud: audience(app).to_owned(),
    };
    let signed = format!("pow1.{}", BASE64.encode(serde_json::to_vec(&payload)?));
    Ok(json!({
        "challenge": format!("{signed}.{}", mac(app, &signed)),
        "algorithm": ALGORITHM,
        "difficulty": payload.d,
        "count": payload.n,
        "expires_at": payload.expires_at().to_iso(),
    }))
}

pub(super) fn require_anonymous_enabled(app: &App) -> Outcome<()> {
    if app.options.anonymous_disabled {
        let reason = "Anonymous registration is off. Register with type service_auth.";
        return Err(Refusal::coded(400, "anonymous_not_enabled", reason));
    }
    Ok(())
}

pub(super) async fn issue(State(app): Shared) -> Outcome<Json<Value>> {
    require_anonymous_enabled(&app)?;
    app.limit(&CHALLENGES, LOOPBACK)?;
    fresh(&app, &app.db()).map(Json)
}

/// A refusal that carries a new challenge, so that the agent can try again at once.
pub(super) fn refuse(app: &App, db: &Db, code: &str, description: &str) -> Refusal {
    match fresh(app, db) {
        Ok(challenge) => Refusal::coded(400, code, description)
            .members(challenge)
            .members(json!({ "challenge_endpoint": app.url(CHALLENGE_PATH) })),
        Err(failure) => failure,
    }
}

/// Accepts a proof, once.
pub(super) fn spend(app: &App, db: &Db, proof: &Value) -> Outcome<()> {
    let invalid = |reason: &str| {
        let description = format!("The proof was refused: {reason}. Solve the challenge here.");
        refuse(app, db, "invalid_challenge", &description)
    };
    let payload = check(app, proof).map_err(invalid)?;
    let stored = db.run(
        "INSERT OR IGNORE INTO spent_challenges VALUES (?, ?)",
        (&payload.id, payload.expires_at().as_millis()),
    )?;
    if stored == 0 { Err(invalid("already used")) } else { Ok(()) }
}

fn check(app: &App, proof: &Value) -> Result<Payload, &'static str> {
    let challenge = proof["challenge"].as_str().ok_or("malformed")?;
    let nonces = proof["nonces"].as_array().ok_or("malformed")?;
    let payload = open(app, challenge)?;
    let now = app.clock.now().as_secs();
    if payload.exp <= now || payload.iat > now + SKEW_SECONDS {
        return Err("expired");
    }
    if payload.aud != audience(app) {
        return Err("wrong_audience");
    }
    if u32::try_from(nonces.len()) != Ok(payload.n) {
        return Err("wrong_count");
    }
    for (index, nonce) in (0..).zip(nonces) {
        let nonce = nonce.as_str().filter(|nonce| is_nonce(nonce)).ok_or("bad_nonce")?;
        if !is_solution(challenge, index, nonce, payload.d) {
            return Err("insufficient_work");
        }
    }
    Ok(payload)
}

fn open(app: &App, challenge: &str) -> Result<Payload, &'static str> {
    let parts: Vec<&str> = challenge.splitn(4, '.').collect();
    let (["pow1", payload, given], ..=MAX_LENGTH) = (parts.as_slice(), challenge.len()) else {
        return Err("malformed");
    };
    if !bool::from(mac(app, &format!("pow1.{payload}")).as_bytes().ct_eq(given.as_bytes())) {
        return Err("bad_mac");
    }
    let json = BASE64.decode(payload).or(Err("malformed"))?;
    serde_json::from_slice(&json).ok().filter(|payload: &Payload| payload.v == 1).ok_or("malformed")
}

fn is_nonce(text: &str) -> bool {
    (1..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}
