//! The person's side of the claim ceremony.

use axum::{Json, extract::State};
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::{
    claim,
    registration::{By, MAX_WRONG_CODES, Registration},
};
use crate::{
    accounts::{self, Person},
    app::{App, Shared},
    clock::MINUTE,
    endpoints::Record,
    http::{AgentBody, Fields, Outcome, Query, Refusal},
    keys::digest,
    limits::Limit,
    store::Db,
};

const VIEWS: Limit = Limit::new("attempt", 60, MINUTE);
const COMPLETIONS: Limit = Limit::new("complete", 30, MINUTE.saturating_mul(10));

/// The registration whose current attempt has this link or code, and the address that it asks.
fn find_attempt(db: &Db, by: By) -> Outcome<(Registration, String)> {
    let found =
        Registration::find(db, by)?.and_then(|it| it.email.clone().map(|email| (it, email)));
    found.ok_or_else(|| {
        Refusal::coded(404, "not_found", "No claim is waiting: it is unknown, used or replaced.")
    })
}

fn by_link(body: &Fields) -> Outcome<By<'_>> {
    let token = body.text("claim_attempt_token");
    token
        .map(By::AttemptToken)
        .ok_or_else(|| Refusal::invalid_request("claim_attempt_token is missing."))
}

/// A code as people type it, with spaces or dashes.
fn clean_code(typed: &str) -> Outcome<String> {
    let code: String = typed.chars().filter(|&c| !c.is_whitespace() && c != '-').collect();
    let is_code = code.len() == 6 && code.bytes().all(|byte| byte.is_ascii_digit());
    is_code.then_some(code).ok_or_else(|| Refusal::invalid_request("The code has 6 digits."))
}

/// The attempt's state, and unless it is pending, how an approval is refused.
fn state(registration: &Registration, now: Timestamp) -> (&'static str, Outcome<()>) {
    let (status, state, description) = if registration.attempt_expires_at <= now {
        (410, "expired", "The code has expired. Ask the agent for a new one.")
    } else if registration.denied {
        (403, "denied", "This request was declined.")
    } else if registration.is_locked() {
        return ("locked", Err(locked()));
    } else {
        return ("pending", Ok(()));
    };
    (state, Err(Refusal::coded(status, state, description)))
}

fn locked() -> Refusal {
    Refusal::coded(403, "locked", "Too many wrong codes. Ask the agent for a new one.")
}

fn answers_for(person: &Person, email: &str) -> Outcome<()> {
    if person.is_host() || person.email == email {
        return Ok(());
    }
    Err(Refusal::coded(403, "wrong_account", "The agent asked for another account."))
}

fn agents_of(db: &Db, account: &str) -> Outcome<u32> {
    Ok(db.value("SELECT count(*) FROM registrations WHERE account = ?", [account])?)
}

pub(super) async fn describe(
    State(app): Shared,
    person: Person,
    query: Query,
) -> Outcome<Json<Value>> {
    app.limit(&VIEWS, &person.account)?;
    let (db, now) = (app.db(), app.clock.now());
    let token = query.text("attempt").unwrap_or_default();
    let (registration, email) = find_attempt(&db, By::AttemptToken(token))?;
    let matches = answers_for(&person, &email).is_ok();
    let account = accounts::find(&db, &email)?.filter(|_| matches).unwrap_or(person.account);
    let endpoints: Vec<Value> = Record::of_sandbox(&db, &registration.id, now)?
        .iter()
        .map(|endpoint| json!({ "slug": endpoint.slug, "requestCount": endpoint.captures }))
        .collect();
    Ok(Json(json!({
        "state": state(&registration, now).0,
        "clientName": registration.client_name,
        "kind": registration.kind,
        "provider": registration.provider,
        "registeredAt": registration.created_at,
        "attemptExpiresAt": registration.attempt_expires_at,
        "requestedFor": format!("{email:.1}***@{}", email.rsplit('@').next().unwrap_or_default()),
        "signedInAs": person.email,
        "emailMatches": matches,
        "codesLeft": MAX_WRONG_CODES.saturating_sub(registration.wrong_codes),
        "firstAgent": agents_of(&db, &account)? == 0,
        "endpoints": endpoints,
    })))
}

pub(super) async fn complete(
    State(app): Shared,
    person: Person,
    AgentBody(body): AgentBody,
) -> Outcome<Json<Value>> {
    app.limit(&COMPLETIONS, &person.account)?;
    let code = clean_code(body.text("user_code").unwrap_or_default())?;
    let db = app.db();
    let (registration, email) = find_attempt(&db, by_link(&body)?)?;
    state(&registration, app.clock.now()).1?;
    answers_for(&person, &email)?;
    if registration.code_digest != Some(digest(&code)) {
        let sql = "UPDATE registrations SET wrong_codes = wrong_codes + 1 WHERE id = ?";
        db.run(sql, [&registration.id])?;
        return Err(match MAX_WRONG_CODES - registration.wrong_codes - 1 {
            0 => locked(),
            remaining => Refusal::coded(400, "wrong_code", "That is not the agent's code.")
                .members(json!({ "remaining": remaining })),
        });
    }
    db.atomically(|| {
        // Whoever runs the server gave the agent their own address, and expects it in the account
        // that their API key opens.
        accounts::add_address(&db, &person.account, &email)?;
        connect(&app, &db, &registration, &email).map(Json)
    })
}

/// The number of the account's agents, if it may have one more.
pub(crate) fn ensure_room(app: &App, db: &Db, account: &str) -> Outcome<u32> {
    let agents = agents_of(db, account)?;
    if agents >= app.options.max_agents() {
        let reason = "This account has all the agents it may. Disconnect one first.";
        return Err(Refusal::coded(409, "too_many_agents", reason));
    }
    Ok(agents)
}

/// Joins the agent to the account of `email`, with its sandbox's endpoints.
pub(super) fn connect(
    app: &App,
    db: &Db,
    registration: &Registration,
    email: &str,
) -> Outcome<Value> {
    let account = accounts::find_or_create(db, email)?;
    let agents = ensure_room(app, db, &account)?;
    let (id, now) = (&registration.id, app.clock.now().as_millis());
    db.run(
        "UPDATE registrations
         SET account = ?, connected_at = ?, attempt_digest = NULL, code_digest = NULL WHERE id = ?",
        (&account, now, id),
    )?;
    db.run("DELETE FROM tokens WHERE registration = ?", [id])?;
    let adopted: Vec<String> = db.all(
        "UPDATE endpoints SET account = ?, registration = NULL, expires_at = NULL
         WHERE registration = ? RETURNING slug",
        (&account, id),
        |row| row.get(0),
    )?;
    Ok(json!({ "status": "connected", "adopted": adopted, "firstAgent": agents == 0 }))
}

pub(super) async fn deny(
    State(app): Shared,
    person: Person,
    AgentBody(body): AgentBody,
) -> Outcome<Json<Value>> {
    let db = app.db();
    let (registration, email) = find_attempt(&db, by_link(&body)?)?;
    answers_for(&person, &email)?;
    decline(&db, &registration)?;
    Ok(Json(json!({ "status": "denied" })))
}

fn decline(db: &Db, registration: &Registration) -> Outcome<()> {
    db.run("UPDATE registrations SET denied = 1 WHERE id = ?", [&registration.id])?;
    Ok(())
}

pub(crate) fn approve_code(app: &App, code: &str) -> Outcome<()> {
    decide(app, code, |db, registration, email| {
        state(registration, app.clock.now()).1?;
        connect(app, db, registration, email).map(drop)
    })
}

pub(crate) fn decline_code(app: &App, code: &str) -> Outcome<()> {
    decide(app, code, |db, registration, _| decline(db, registration))
}

/// Plays the person whom the claim with this code asks.
fn decide(
    app: &App,
    code: &str,
    decision: impl FnOnce(&Db, &Registration, &str) -> Outcome<()>,
) -> Outcome<()> {
    let db = app.db();
    let (registration, email) = find_attempt(&db, By::UserCode(&clean_code(code)?))?;
    db.atomically(|| decision(&db, &registration, &email))?;
    if let Some(claim_digest) = registration.claim_digest {
        claim::forget_polls(app, claim_digest);
    }
    Ok(())
}
