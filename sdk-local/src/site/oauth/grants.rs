//! Redeeming codes, rotating refresh tokens and ending grants.

use std::time::Duration;

use axum::{Json, extract::State};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;
use webhooks_cc::Timestamp;

use super::check_resource;
use crate::{
    agents,
    app::{App, Shared},
    clock::{DAY, MINUTE},
    http::{Fields, Outcome, Refusal, TokenBody},
    keys::{digest, new_id, random_text},
    limits::{LOOPBACK, Limit},
    store::{Db, TimeColumns},
};

const GRANTS: Limit = Limit::new("oauth token", 600, MINUTE);
const REFRESH_LIFE: Duration = DAY.saturating_mul(90);
/// How long a client that lost the answer to a refresh has to ask again.
const GRACE: Duration = MINUTE;

/// The token endpoint: the two OAuth grants here, and the agents' own grants as ever.
pub(super) async fn token(State(app): Shared, TokenBody(body): TokenBody) -> Outcome<Json<Value>> {
    let grant = match body.text("grant_type") {
        Some("authorization_code") => redeem,
        Some("refresh_token") => refresh,
        _ => return agents::grant(State(app), TokenBody(body)).await,
    };
    app.limit(&GRANTS, LOOPBACK).map_err(|exceeded| exceeded.bare())?;
    let client = required(&body, "client_id")?;
    check_resource(&app, body.text("resource"))?;
    grant(&app, &app.db(), client, &body).map(Json)
}

/// The revocation endpoint. A refresh token takes its whole grant along.
pub(super) async fn revoke(State(app): Shared, TokenBody(body): TokenBody) -> Outcome<()> {
    let token = digest(body.text("token").unwrap_or_default());
    agents::revoke(State(app.clone()), TokenBody(body)).await?;
    app.db().run(
        "DELETE FROM registrations
         WHERE id = (SELECT registration FROM refresh_tokens WHERE digest = ?)",
        [token],
    )?;
    Ok(())
}

struct Code {
    client_name: Option<String>,
    account: String,
    expires_at: Timestamp,
    redeemed_for: Option<String>,
}

fn redeem(app: &App, db: &Db, client: &str, body: &Fields) -> Outcome<Value> {
    let code_digest = digest(required(body, "code")?);
    let (redirect_uri, verifier) =
        (required(body, "redirect_uri")?, required(body, "code_verifier")?);
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"._~-".contains(&byte);
    if !(43..=128).contains(&verifier.len()) || !verifier.bytes().all(is_unreserved) {
        let reason = "code_verifier must be 43 to 128 letters, digits or any of . _ ~ -";
        return Err(Refusal::invalid_request(reason));
    }
    // Only a call that would have succeeded counts as reuse: a code seen in a browser's history
    // must not be enough to disconnect its client.
    let code = db.first(
        "SELECT client_name, account, expires_at, registration FROM oauth_codes
         WHERE digest = ? AND client = ? AND redirect_uri = ? AND challenge = ?",
        (code_digest, client, redirect_uri, BASE64_URL_SAFE_NO_PAD.encode(digest(verifier))),
        |row| {
            Ok(Code {
                client_name: row.get(0)?,
                account: row.get(1)?,
                expires_at: row.time(2)?,
                redeemed_for: row.get(3)?,
            })
        },
    )?;
    let code = code.ok_or_else(|| {
        invalid_grant("The code is unknown, or is for another client, redirect_uri or verifier.")
    })?;
    if let Some(grant) = &code.redeemed_for {
        return end_for_reuse(db, grant);
    }
    let now = app.clock.now();
    if code.expires_at <= now {
        return Err(invalid_grant("The code has expired. Authorize again."));
    }
    agents::ensure_room(app, db, &code.account)
        .map_err(|_| invalid_grant("The account has all the agents it may. Disconnect one."))?;
    db.atomically(|| {
        let grant = new_id();
        db.run(
            "INSERT INTO registrations
                 (id, kind, client_name, account, created_at, connected_at, expires_at)
             VALUES (?1, 'oauth', ?2, ?3, ?4, ?4, ?4)",
            (&grant, &code.client_name, &code.account, now.as_millis()),
        )?;
        db.run("UPDATE oauth_codes SET registration = ? WHERE digest = ?", (&grant, code_digest))?;
        issue_pair(app, db, client, &grant)
    })
}

fn refresh(app: &App, db: &Db, client: &str, body: &Fields) -> Outcome<Value> {
    let (token, now) = (digest(required(body, "refresh_token")?), app.clock.now());
    let found: Option<(String, Option<Timestamp>)> = db.first(
        "SELECT registration, grace_ends_at FROM refresh_tokens
         WHERE digest = ? AND client = ? AND expires_at > ?",
        (token, client, now.as_millis()),
        |row| Ok((row.get(0)?, row.optional_time(1)?)),
    )?;
    let (grant, grace_ends_at) = found.ok_or_else(|| {
        invalid_grant("The refresh token is expired, revoked or another client's. Authorize again.")
    })?;
    if grace_ends_at.is_some_and(|end| end < now) {
        return end_for_reuse(db, &grant);
    }
    db.atomically(|| {
        // The current token is either the one in hand, which gets its grace, or the one whose
        // answer was lost, which nobody honest holds and so gets none.
        db.run(
            "UPDATE refresh_tokens SET grace_ends_at = iif(digest = ?, ?, -1)
             WHERE registration = ? AND grace_ends_at IS NULL",
            (token, (now + GRACE).as_millis(), &grant),
        )?;
        issue_pair(app, db, client, &grant)
    })
}

fn issue_pair(app: &App, db: &Db, client: &str, grant: &str) -> Outcome<Value> {
    let token = format!("whrt_{}", random_text(62, 48));
    db.run(
        "INSERT INTO refresh_tokens VALUES (?, ?, ?, ?, NULL)",
        (digest(&token), client, grant, (app.clock.now() + REFRESH_LIFE).as_millis()),
    )?;
    let mut pair = agents::mint_for(app, db, grant)?;
    pair["refresh_token"] = token.into();
    Ok(pair)
}

/// Two parties hold the same credential, and there is no telling which is the client.
fn end_for_reuse(db: &Db, grant: &str) -> Outcome<Value> {
    db.run("DELETE FROM registrations WHERE id = ?", [grant])?;
    Err(invalid_grant("This was used before, so its grant is now revoked. Authorize again."))
}

fn required<'a>(body: &'a Fields, name: &str) -> Outcome<&'a str> {
    let value = body.text(name).filter(|value| !value.is_empty());
    value.ok_or_else(|| Refusal::invalid_request(format!("{name} is missing.")))
}

fn invalid_grant(reason: &str) -> Refusal {
    Refusal::coded(400, "invalid_grant", reason)
}
