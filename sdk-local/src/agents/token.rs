//! The token and revocation endpoints.

use axum::{Json, extract::State};
use serde_json::{Value, json};

use super::{
    ACCOUNT_SCOPES, CLAIM_GRANT, JWT_BEARER_GRANT, SANDBOX_SCOPES, assertion, claim,
    registration::{By, Registration},
};
use crate::{
    accounts::Bearer,
    app::{App, Shared},
    clock::{HOUR, MINUTE},
    http::{Fields, Outcome, Refusal, TokenBody},
    keys::{digest, random_token},
    limits::{LOOPBACK, Limit},
    store::Db,
};

const GRANTS: Limit = Limit::new("token", 60, MINUTE);
const REVOCATIONS: Limit = Limit::new("revoke", 60, MINUTE);
const LIVE_TOKENS: u32 = 5;

pub(crate) async fn grant(State(app): Shared, TokenBody(body): TokenBody) -> Outcome<Json<Value>> {
    let grant_type = body
        .text("grant_type")
        .ok_or_else(|| Refusal::invalid_request("grant_type is missing."))?;
    app.faults.calls.lock().count_grant(grant_type);
    app.limit(&GRANTS, LOOPBACK).map_err(|exceeded| exceeded.bare())?;
    match grant_type {
        JWT_BEARER_GRANT => exchange(&app, &body),
        CLAIM_GRANT => claim::poll(&app, &body),
        _ => Err(Refusal::coded(400, "unsupported_grant_type", "See grant_types_supported.")),
    }
    .map(Json)
}

fn exchange(app: &App, body: &Fields) -> Outcome<Value> {
    let assertion = body.text("assertion").filter(|assertion| !assertion.is_empty());
    let assertion = assertion.ok_or_else(|| Refusal::invalid_request("assertion is missing."))?;
    if let Some(resource) = body.get("resource")
        && !["/api/", "/mcp"].iter().any(|path| *resource == app.url(path))
    {
        let reason = format!("Leave resource out, or send {}.", app.url("/api/"));
        return Err(Refusal::coded(400, "invalid_target", reason));
    }
    let dead = || {
        Refusal::coded(400, "invalid_grant", "The assertion is expired, revoked or not from here.")
    };
    let claims = assertion::verify(app, assertion).ok_or_else(dead)?;
    let db = app.db();
    let registration = Registration::find(&db, By::Id(&claims.sub))?
        .filter(|it| it.stage() == claims.stage && !it.has_expired(app.clock.now()))
        .ok_or_else(dead)?;
    db.atomically(|| mint(app, &db, &registration))
}

/// Issues an access token, which pushes out the registration's sixth newest.
pub(super) fn mint(app: &App, db: &Db, registration: &Registration) -> Outcome<Value> {
    let (token, now) = (random_token("whcc_"), app.clock.now());
    let (expires_at, scope) = if registration.is_claimed() {
        (now + HOUR, ACCOUNT_SCOPES.join(" "))
    } else {
        ((now + HOUR).min(registration.expires_at), SANDBOX_SCOPES.join(" "))
    };
    let Registration { id, account, .. } = registration;
    db.run(
        "INSERT INTO tokens (digest, kind, account, registration, expires_at) VALUES (?, ?, ?, ?, ?)",
        (digest(&token), Bearer::Agent.as_str(), account, id, expires_at.as_millis()),
    )?;
    db.run(
        "DELETE FROM tokens WHERE rowid IN
             (SELECT rowid FROM tokens WHERE registration = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        (id, LIVE_TOKENS),
    )?;
    Ok(json!({
        "access_token": token,
        "token_type": "Bearer",
        "expires_in": expires_at.since(now).as_secs(),
        "scope": scope,
    }))
}

/// An access token for the registration with this id.
#[cfg(feature = "site")]
pub(crate) fn mint_for(app: &App, db: &Db, id: &str) -> Outcome<Value> {
    let registration = Registration::find(db, By::Id(id))?;
    mint(app, db, &registration.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
}

pub(crate) async fn revoke(State(app): Shared, TokenBody(body): TokenBody) -> Outcome<()> {
    app.limit(&REVOCATIONS, LOOPBACK).map_err(|exceeded| exceeded.bare())?;
    let token = body.text("token").ok_or_else(|| Refusal::invalid_request("token is missing."))?;
    let sql = "DELETE FROM tokens WHERE digest = ? AND kind = ?";
    app.db().run(sql, (digest(token), Bearer::Agent.as_str()))?;
    Ok(())
}
