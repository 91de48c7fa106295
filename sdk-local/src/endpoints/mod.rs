//! An account's endpoints.

mod record;
mod settings;

use std::time::Duration;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::StatusCode,
    routing::get,
};
use serde_json::{Value, json};
use webhooks_cc::{Endpoint, Timestamp};

pub(crate) use record::{Owner, Record};
pub(crate) use settings::Settings;

use crate::{
    accounts::Account,
    app::{App, Routes, Shared},
    clock::{HOUR, MINUTE},
    http::{Fields, Outcome, Refusal, account_body},
    limits::{Allowance, Limit},
    store::Db,
};

const CREATIONS: Limit = Limit::new("create endpoint", 30, MINUTE.saturating_mul(10));
const EPHEMERAL_LIFETIME: Duration = HOUR.saturating_mul(12);
const MAX_BODY: usize = 64 << 10;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/api/endpoints", get(list).post(create))
        .route("/api/endpoints/{slug}", get(read).delete(delete))
}

/// Whether the account may read the endpoint and its captures.
pub(crate) fn is_visible(app: &App, endpoint: &Record, account: &str) -> bool {
    !endpoint.has_expired(app.clock.now()) && endpoint.is_owned_by(account)
}

/// An endpoint that the account may read. Someone else's is as absent as a missing one.
pub(crate) fn visible(app: &App, db: &Db, account: &str, slug: &str) -> Outcome<Record> {
    let endpoint = Record::by_slug(db, slug)?.filter(|it| is_visible(app, it, account));
    endpoint.ok_or_else(|| Refusal::plain(404, "Endpoint not found"))
}

fn show(app: &App, db: &Db, endpoint: &Record) -> Outcome<Endpoint> {
    Ok(endpoint.to_wire(app, endpoint.settings(db)?))
}

async fn list(State(app): Shared, Account(account): Account) -> Outcome<Json<Value>> {
    let db = app.db();
    let owned = Record::of_account(&db, &account, app.clock.now())?;
    let owned = owned.iter().map(|it| show(&app, &db, it)).collect::<Outcome<Vec<_>>>()?;
    Ok(Json(json!({ "owned": owned, "shared": [] })))
}

fn expiry(body: &Fields, now: Timestamp) -> Outcome<Option<Timestamp>> {
    let given = |name: &str| body.get(name).filter(|value| !value.is_null());
    let is_ephemeral = given("isEphemeral").map_or(Some(false), Value::as_bool);
    let is_ephemeral =
        is_ephemeral.ok_or_else(|| Refusal::plain(400, "isEphemeral must be a boolean"))?;
    let Some(expires_at) = given("expiresAt") else {
        return Ok(is_ephemeral.then_some(now + EPHEMERAL_LIFETIME));
    };
    match expires_at.as_f64().map(|millis| Timestamp::from_millis(millis as i64)) {
        Some(expires_at) if expires_at > now => Ok(Some(expires_at)),
        _ => Err(Refusal::plain(400, "expiresAt must be a future timestamp")),
    }
}

async fn create(
    State(app): Shared,
    Account(account): Account,
    body: Body,
) -> Outcome<(Allowance, Json<Endpoint>)> {
    let allowance = app.limit_account(&CREATIONS, &account)?;
    let body = account_body(body, MAX_BODY).await?;
    let now = app.clock.now();
    let expires_at = expiry(&body, now)?;
    let mut settings = Settings::default();
    settings.apply(&body)?;
    let endpoint = Record::create(&app.db(), Owner::Account(account), now, expires_at, &settings)?;
    Ok((allowance, Json(endpoint.to_wire(&app, settings))))
}

async fn read(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
) -> Outcome<Json<Endpoint>> {
    let db = app.db();
    show(&app, &db, &visible(&app, &db, &account, &slug)?).map(Json)
}

async fn delete(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
) -> Outcome<StatusCode> {
    let db = app.db();
    visible(&app, &db, &account, &slug)?.delete(&db)?;
    Ok(StatusCode::NO_CONTENT)
}
