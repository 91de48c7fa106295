//! An account's endpoints.

mod access;
mod preview;
mod record;
mod settings;

use std::time::Duration;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde_json::{Value, json};
use webhooks_cc::{Endpoint, Timestamp};

pub(crate) use access::{is_visible, owned, visible};
pub(crate) use record::{Owner, Record};
pub(crate) use settings::Settings;

use crate::{
    accounts::Account,
    app::{App, Routes, Shared},
    clock::{HOUR, MINUTE},
    forwarding,
    http::{Fields, Outcome, Refusal, account_body},
    limits::{Allowance, Limit},
    store::Db,
    teams,
};

const CREATIONS: Limit = Limit::new("create endpoint", 30, MINUTE.saturating_mul(10));
const EPHEMERAL_LIFETIME: Duration = HOUR.saturating_mul(12);
const MAX_CREATION: usize = 64 << 10;
const MAX_UPDATE: usize = 2 << 20;
/// What a member of a team may change on an endpoint that is shared with it.
const MEMBERS_SETTINGS: [&str; 3] = ["name", "mockResponse", "responseRules"];

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/api/endpoints", get(list).post(create))
        .route("/api/endpoints/{slug}", get(read).patch(update).delete(delete))
        .route("/api/endpoints/{slug}/responses/preview", post(preview::preview))
}

/// The endpoint as one account sees it.
fn show(app: &App, db: &Db, endpoint: &Record, account: &str) -> Outcome<Endpoint> {
    let wire = endpoint.to_wire(app, endpoint.settings(db)?);
    let teams = teams::shares(db, endpoint, account)?;
    Ok(if endpoint.is_owned_by(account) {
        Endpoint { shared_with: teams, ..wire }
    } else {
        let from_team = teams.first().cloned();
        let (notification_url, forward_url, forward_headers) = (None, None, Vec::new());
        Endpoint {
            from_team,
            from_teams: teams,
            notification_url,
            forward_url,
            forward_headers,
            ..wire
        }
    })
}

async fn list(State(app): Shared, Account(account): Account) -> Outcome<Json<Value>> {
    let db = app.db();
    let (mut owned, mut shared) = (Vec::new(), Vec::new());
    for endpoint in Record::open_to(&db, &account, app.clock.now())? {
        let group = if endpoint.is_owned_by(&account) { &mut owned } else { &mut shared };
        group.push(show(&app, &db, &endpoint, &account)?);
    }
    Ok(Json(json!({ "owned": owned, "shared": shared })))
}

/// Takes the members about expiry out of the body.
fn expiry(body: &mut Fields, now: Timestamp) -> Outcome<Option<Timestamp>> {
    let mut given = |name: &str| body.0.shift_remove(name).filter(|value| !value.is_null());
    let is_ephemeral = given("isEphemeral").map_or(Some(false), |value| value.as_bool());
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
    let mut body = account_body(body, MAX_CREATION).await?;
    if body.get("mockResponse").is_some_and(|it| !it.is_null() && !settings::is_whole_response(it))
    {
        return Err(Refusal::plain(400, "mockResponse needs status, body and headers"));
    }
    let now = app.clock.now();
    let expires_at = expiry(&mut body, now)?;
    let mut settings = Settings::default();
    settings.apply(&body, now)?;
    let endpoint = Record::create(&app.db(), Owner::Account(account), now, expires_at, &settings)?;
    Ok((allowance, Json(endpoint.to_wire(&app, settings))))
}

async fn read(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
) -> Outcome<Json<Endpoint>> {
    let db = app.db();
    show(&app, &db, &visible(&app, &db, &account, &slug)?, &account).map(Json)
}

async fn update(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<Json<Endpoint>> {
    let body = account_body(body, MAX_UPDATE).await?;
    let db = app.db();
    let is_for_members = body.0.keys().all(|key| MEMBERS_SETTINGS.contains(&key.as_str()));
    let endpoint = if is_for_members { visible } else { owned }(&app, &db, &account, &slug)?;
    let mut settings = endpoint.settings(&db)?;
    settings.apply(&body, app.clock.now())?;
    endpoint.save_settings(&db, &settings)?;
    forwarding::fail_stranded(&app, &db, &endpoint)?;
    show(&app, &db, &endpoint, &account).map(Json)
}

async fn delete(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
) -> Outcome<StatusCode> {
    let db = app.db();
    let endpoint = owned(&app, &db, &account, &slug)?;
    endpoint.delete(&db)?;
    app.captures.feeds.wake(endpoint.key);
    Ok(StatusCode::NO_CONTENT)
}
