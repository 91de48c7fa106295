//! What an agent can do before any person has claimed it.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{FromRequestParts, Path, State},
    http::{Method, StatusCode, request::Parts},
    response::IntoResponse,
    routing::get,
};
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::{
    SANDBOX_PATH,
    registration::{By, Registration},
};
use crate::{
    accounts::authenticate,
    app::{App, Routes, Shared},
    captures::{self, Selection},
    clock::{DAY, HOUR, MINUTE},
    endpoints::{Owner, Record, Settings},
    http::{JsonText, Outcome, Query, Refusal, merged},
    limits::Limit,
    store::Db,
};

const MAX_ENDPOINTS: usize = 3;
const MAX_PER_ENDPOINT: u32 = 25;
const BUDGET: u32 = 100;
const MAX_LISTED: i64 = 100;
const READS: Limit = Limit::new("sandbox read", 120, MINUTE);
const CREATIONS: Limit = Limit::new("sandbox create", 20, HOUR);

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(SANDBOX_PATH, get(list).post(create))
        .route("/api/agent/sandbox/endpoints/{slug}", get(read).delete(delete))
        .route("/api/agent/sandbox/endpoints/{slug}/requests", get(list_requests))
        .route("/api/agent/sandbox/requests/{id}", get(read_request))
}

/// What discovery and registration say of a sandbox.
pub(super) fn terms(app: &App) -> Value {
    json!({
        "endpoints_url": app.url(SANDBOX_PATH),
        "lifetime_seconds": DAY.as_secs(),
        "max_endpoints": MAX_ENDPOINTS,
        "max_requests_per_endpoint": MAX_PER_ENDPOINT,
        "max_requests": BUDGET,
    })
}

/// The live endpoints of all sandboxes.
pub(super) fn pool_use(db: &Db, now: Timestamp) -> Outcome<u32> {
    let sql = "SELECT count(*) FROM endpoints WHERE registration IS NOT NULL AND expires_at > ?";
    Ok(db.value(sql, [now.as_millis()])?)
}

/// Spends one capture. The budget goes first, and stays spent if the endpoint is full.
pub(crate) fn charge_sandbox(db: &Db, registration: &str, endpoint: &Record) -> Outcome<()> {
    let from_budget =
        "UPDATE registrations SET captures = captures + 1 WHERE id = ? AND captures < ?";
    let from_endpoint =
        "UPDATE endpoints SET captures = captures + 1 WHERE key = ? AND captures < ?";
    let has_room = db.run(from_budget, (registration, BUDGET))? == 1
        && db.run(from_endpoint, (endpoint.key, MAX_PER_ENDPOINT))? == 1;
    if has_room { Ok(()) } else { Err(Refusal::plain(429, "quota_exceeded")) }
}

/// The registration of a caller with a pre-claim token.
struct Sandbox(Registration);

impl FromRequestParts<Arc<App>> for Sandbox {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        let id = authenticate(app, &parts.headers)?.registration.ok_or_else(|| {
            Refusal::coded(403, "sandbox_only", "This is not an agent token. Use /api/endpoints.")
        })?;
        let registration = Registration::find(&app.db(), By::Id(&id))?
            .filter(|it| !it.is_claimed() && !it.has_expired(app.clock.now()))
            .ok_or_else(|| {
                Refusal::coded(403, "sandbox_closed", "The agent is claimed. Use /api/endpoints.")
            })?;
        if parts.method == Method::GET {
            app.limit(&READS, &id)?;
        }
        Ok(Self(registration))
    }
}

impl Sandbox {
    fn limits(&self) -> Value {
        json!({
            "expiresAt": self.0.expires_at,
            "maxEndpoints": MAX_ENDPOINTS,
            "requestLimit": MAX_PER_ENDPOINT,
            "budget": { "used": self.0.captures, "limit": BUDGET },
        })
    }

    fn show(&self, app: &App, endpoint: &Record) -> Value {
        let own = json!({ "requestCount": endpoint.captures, "sandbox": self.limits() });
        merged(json!(endpoint.to_wire(app, Settings::default())), own)
    }

    fn owned(&self, app: &App, endpoint: Option<Record>) -> Outcome<Record> {
        endpoint
            .filter(|it| matches!(&it.owner, Owner::Sandbox(id) if *id == self.0.id))
            .filter(|it| !it.has_expired(app.clock.now()))
            .ok_or_else(not_found)
    }

    fn endpoint(&self, app: &App, db: &Db, slug: &str) -> Outcome<Record> {
        self.owned(app, Record::by_slug(db, slug)?)
    }
}

fn not_found() -> Refusal {
    Refusal::coded(404, "not_found", "This sandbox has no such endpoint or request.")
}

async fn create(State(app): Shared, sandbox: Sandbox) -> Outcome<impl IntoResponse> {
    let Registration { id, expires_at, .. } = &sandbox.0;
    let allowance = app.limit(&CREATIONS, id)?;
    let (db, now) = (app.db(), app.clock.now());
    if Record::of_sandbox(&db, id, now)?.len() >= MAX_ENDPOINTS {
        let reason = format!("A sandbox has at most {MAX_ENDPOINTS} endpoints. Delete one.");
        return Err(Refusal::coded(409, "sandbox_endpoint_limit", reason));
    }
    if pool_use(&db, now)? >= app.options.sandbox_pool() {
        let reason = "All sandbox endpoints are taken. Try later, or connect to an account.";
        return Err(
            Refusal::coded(503, "sandbox_full", reason).retry_after(Duration::from_secs(600))
        );
    }
    let owner = Owner::Sandbox(id.clone());
    let endpoint = Record::create(&db, owner, now, Some(*expires_at), &Settings::default())?;
    Ok((StatusCode::CREATED, allowance, Json(sandbox.show(&app, &endpoint))))
}

async fn list(State(app): Shared, sandbox: Sandbox) -> Outcome<Json<Value>> {
    let endpoints = Record::of_sandbox(&app.db(), &sandbox.0.id, app.clock.now())?;
    let endpoints: Vec<Value> = endpoints.iter().map(|it| sandbox.show(&app, it)).collect();
    Ok(Json(json!({ "endpoints": endpoints, "sandbox": sandbox.limits() })))
}

async fn read(
    State(app): Shared,
    sandbox: Sandbox,
    Path(slug): Path<String>,
) -> Outcome<Json<Value>> {
    let endpoint = sandbox.endpoint(&app, &app.db(), &slug)?;
    Ok(Json(sandbox.show(&app, &endpoint)))
}

async fn delete(
    State(app): Shared,
    sandbox: Sandbox,
    Path(slug): Path<String>,
) -> Outcome<StatusCode> {
    let db = app.db();
    sandbox.endpoint(&app, &db, &slug)?.delete(&db)?;
    Ok(StatusCode::NO_CONTENT)
}

async fn list_requests(
    State(app): Shared,
    sandbox: Sandbox,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<JsonText> {
    let since = query.time("since", || Refusal::invalid_request("since must be epoch ms."))?;
    let too_low = || Refusal::invalid_request("limit must be a number, at least 1.");
    let limit = query.limit(MAX_LISTED, MAX_LISTED, too_low)?;
    let db = app.db();
    let endpoint = sandbox.endpoint(&app, &db, &slug)?;
    captures::list(&db, &endpoint, &Selection { since, limit, ..Selection::default() })
}

async fn read_request(
    State(app): Shared,
    sandbox: Sandbox,
    Path(id): Path<String>,
) -> Outcome<JsonText> {
    let db = app.db();
    let (endpoint, request) = captures::find(&db, &id)?.ok_or_else(not_found)?;
    sandbox.owned(&app, Record::by_key(&db, endpoint)?)?;
    Ok(request)
}
