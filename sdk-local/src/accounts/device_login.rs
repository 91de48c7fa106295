//! Device login: a person types a code, and the machine that asked for it gets an API key.
//!
//! A login in progress is kept in memory only, so a restart ends it as its expiry would.

use std::{collections::HashMap, time::Duration};

use axum::{
    Json,
    extract::State,
    routing::{get, post},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::{Bearer, HOST_EMAIL, Person, find_or_create};
use crate::{
    app::{App, Routes, Shared},
    clock::{DAY, MINUTE},
    http::{AgentBody, Outcome, Query, Refusal},
    keys::{TokenDigest, digest, random_text, random_token},
    limits::{LOOPBACK, Limit},
};

const CODE_LIFE: Duration = MINUTE.saturating_mul(15);
const KEY_LIFE: Duration = DAY.saturating_mul(90);
const MAX_WAITING: usize = 1000;
/// Without the characters that look like others.
const ALPHABET: &str = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CODE_LENGTH: usize = 8;

const STARTS: Limit = Limit::new("device-code", 10, MINUTE);
const POLLS: Limit = Limit::new("device-poll", 30, MINUTE);
const APPROVALS: Limit = Limit::new("device-authorize", 10, MINUTE);
const CLAIMS: Limit = Limit::new("device-claim", 10, MINUTE);

/// The logins in progress, by device code.
#[derive(Default)]
pub(crate) struct DeviceLogins(Mutex<Waiting>);

type Waiting = HashMap<TokenDigest, Login>;

struct Login {
    user_code: String,
    expires_at: Timestamp,
    approved_by: Option<Person>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/api/auth/device-code", post(start))
        .route("/api/auth/device-poll", get(poll))
        .route("/api/auth/device-authorize", post(authorize))
        .route("/api/auth/device-claim", post(claim))
}

fn with_live<T>(app: &App, work: impl FnOnce(&mut Waiting) -> T) -> T {
    let (mut logins, now) = (app.device_logins.0.lock(), app.clock.now());
    logins.retain(|_, login| login.expires_at > now);
    work(&mut logins)
}

async fn start(State(app): Shared) -> Outcome<Json<Value>> {
    app.limit_account(&STARTS, LOOPBACK)?;
    let characters = std::iter::repeat_with(|| random_text(36, 1).to_ascii_uppercase());
    let user_code: String =
        characters.filter(|it| ALPHABET.contains(it)).take(CODE_LENGTH).collect();
    let (device_code, expires_at) = (random_text(62, 32), app.clock.now() + CODE_LIFE);
    let (first, second) = user_code.split_at(CODE_LENGTH / 2);
    let offer = json!({
        "deviceCode": device_code,
        "userCode": format!("{first}-{second}"),
        "expiresAt": expires_at,
        "verificationUrl": app.url("/cli/verify"),
        "interval": app.options.claim_interval().as_secs(),
    });
    with_live(&app, |logins| {
        if logins.len() >= MAX_WAITING {
            return Err(Refusal::plain(429, "Too many logins are waiting").retry_after(MINUTE));
        }
        logins.insert(digest(&device_code), Login { user_code, expires_at, approved_by: None });
        Ok(Json(offer))
    })
}

async fn poll(State(app): Shared, query: Query) -> Outcome<Json<Value>> {
    app.limit_account(&POLLS, LOOPBACK)?;
    let code = query.text("code").ok_or_else(|| Refusal::plain(400, "Missing code"))?;
    let status = with_live(&app, |logins| match logins.get(&digest(code)) {
        Some(Login { approved_by: Some(_), .. }) => "authorized",
        Some(_) => "pending",
        None => "expired",
    });
    Ok(Json(json!({ "status": status })))
}

async fn authorize(
    State(app): Shared,
    person: Person,
    AgentBody(body): AgentBody,
) -> Outcome<Json<Value>> {
    app.limit_account(&APPROVALS, &person.account)?;
    let answer = json!({ "success": true, "email": person.email });
    approve(&app, body.text("userCode").unwrap_or_default(), person).map(|()| Json(answer))
}

async fn claim(State(app): Shared, AgentBody(body): AgentBody) -> Outcome<Json<Value>> {
    app.limit_account(&CLAIMS, LOOPBACK)?;
    let code = digest(body.text("deviceCode").unwrap_or_default());
    let person = with_live(&app, |logins| {
        let person = logins.get_mut(&code)?.approved_by.take()?;
        logins.remove(&code).and(Some(person))
    });
    let Person { account, email } = person.ok_or_else(|| Refusal::plain(400, "Claim failed"))?;
    let (key, expires_at) = (random_token("whcc_"), app.clock.now() + KEY_LIFE);
    app.db().run(
        "INSERT INTO tokens (digest, kind, account, expires_at) VALUES (?, ?, ?, ?)",
        (digest(&key), Bearer::ApiKey.as_str(), &account, expires_at.as_millis()),
    )?;
    Ok(Json(json!({ "apiKey": key, "userId": account, "email": email })))
}

/// A code as people type it: in any case, with or without its dash.
fn clean(typed: &str) -> String {
    typed.replace(|c: char| c == '-' || c.is_whitespace(), "").to_ascii_uppercase()
}

fn approve(app: &App, typed: &str, person: Person) -> Outcome<()> {
    let code = clean(typed);
    with_live(app, |logins| {
        let mut waiting = logins.values_mut().filter(|login| login.approved_by.is_none());
        let login = waiting.find(|login| login.user_code == code);
        let login =
            login.ok_or_else(|| Refusal::plain(400, "The code is wrong, expired or used"))?;
        login.approved_by = Some(person);
        Ok(())
    })
}

/// Whether this is the code of a login. A claim's is shorter.
pub(crate) fn is_login_code(typed: &str) -> bool {
    clean(typed).len() == CODE_LENGTH
}

/// Plays the person who runs the server.
pub(crate) fn approve_login(app: &App, typed: &str) -> Outcome<()> {
    let account = find_or_create(&app.db(), HOST_EMAIL)?;
    approve(app, typed, Person { account, email: HOST_EMAIL.into() })
}
