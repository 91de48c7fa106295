//! The inspector: a page on which a person watches captures arrive, and what it reads.
//!
//! It has routes of its own because the person who runs the server also sees the sandboxes,
//! which the account API shows to nobody.

use axum::{
    Json,
    extract::{Path, State},
    routing::get,
};
use serde_json::{Value, json};
use webhooks_cc::{
    Request, email::extract_from_email, forwarding::ForwardingDelivery, inspect::to_curl,
};

use crate::{
    accounts::{MAIL_DOMAIN, Person},
    agents,
    app::{Routes, Shared},
    captures,
    endpoints::Record,
    forwarding,
    http::{Outcome, Query, Refusal, merged},
    pages::{self, SCRIPT, STYLE},
    store::Db,
};

/// The page itself, which is served at `/`.
pub(super) const PAGE: &str = include_str!("inspector.html");

const SHOWN_ENDPOINTS: u32 = 200;
const SHOWN_CAPTURES: u32 = 200;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/assets/inspector.css", get(pages::file(STYLE, include_str!("inspector.css"))))
        .route("/assets/inspector.js", get(pages::file(SCRIPT, include_str!("inspector.js"))))
        .route("/assets/capture.js", get(pages::file(SCRIPT, include_str!("capture.js"))))
        .route("/assets/deliveries.js", get(pages::file(SCRIPT, include_str!("deliveries.js"))))
        .route("/assets/elements.js", get(pages::file(SCRIPT, include_str!("elements.js"))))
        .route("/inspector/overview", get(overview))
        .route("/inspector/endpoints/{slug}", get(arrivals))
        .route("/inspector/requests/{id}", get(capture))
        .route("/inspector/requests/{id}/deliveries", get(deliveries))
}

/// The page asks for this twice a second, so it reads indexes only and counts no further than
/// it shows.
async fn overview(State(app): Shared, person: Person) -> Outcome<Json<Value>> {
    let endpoints = app.db().all(
        "SELECT slug, settings ->> 'name', account IS NULL,
                (SELECT max(seq) FROM requests WHERE endpoint = key),
                (SELECT count(*) FROM (SELECT 1 FROM requests WHERE endpoint = key LIMIT ?4 + 1))
         FROM endpoints
         WHERE (?1 IS NULL OR account = ?1) AND (expires_at IS NULL OR expires_at > ?2)
         ORDER BY key DESC LIMIT ?3",
        (person.reach(), app.clock.now().as_millis(), SHOWN_ENDPOINTS, SHOWN_CAPTURES),
        |row| {
            let (slug, is_sandbox): (String, bool) = (row.get(0)?, row.get(2)?);
            Ok(json!({
                "url": format!("{}/w/{slug}", app.webhook_url),
                "emailAddress": (!is_sandbox).then(|| format!("{slug}@{MAIL_DOMAIN}")),
                "slug": slug,
                "name": row.get::<_, Option<String>>(1)?,
                "isSandbox": is_sandbox,
                "newest": row.get::<_, Option<i64>>(3)?,
                "count": row.get::<_, u32>(4)?,
            }))
        },
    )?;
    Ok(Json(json!({
        "email": person.email,
        "endpoints": endpoints,
        "agents": agents::connected(&app, person.reach())?,
        "smtpPort": app.smtp_port,
        "shownCaptures": SHOWN_CAPTURES,
    })))
}

/// A line for each capture that was stored after the one numbered `after`, newest first.
async fn arrivals(
    State(app): Shared,
    person: Person,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<Json<Vec<Value>>> {
    let after = query.number("after", (0.0, f64::MAX), || Refusal::plain(400, "invalid_after"))?;
    let db = app.db();
    let endpoint = within_reach(&person, Record::by_slug(&db, &slug)?)?;
    Ok(Json(db.all(
        "SELECT seq, id, method, received_at, coalesce(findings ->> '$.email.subject', arrival ->> 'path'),
                findings ->> 'detectedProvider', findings ->> 'detectedEvent'
         FROM requests WHERE endpoint = ? AND seq > ? ORDER BY seq DESC LIMIT ?",
        (endpoint.key, after.unwrap_or(0), SHOWN_CAPTURES),
        |row| {
            let text = |column| row.get::<_, Option<String>>(column);
            Ok(json!({
                "seq": row.get::<_, i64>(0)?,
                "id": text(1)?,
                "method": text(2)?,
                "receivedAt": row.get::<_, i64>(3)?,
                "path": text(4)?,
                "provider": text(5)?,
                "event": text(6)?,
            }))
        },
    )?))
}

/// One capture, with the command that sends it again.
async fn capture(
    State(app): Shared,
    person: Person,
    Path(id): Path<String>,
) -> Outcome<Json<Value>> {
    let (endpoint, request) = find(&app.db(), &person, &id)?;
    let url = format!("{}/w/{}", app.webhook_url, endpoint.slug);
    let curl = to_curl(&request, &url).ok();
    let extracts = request.email.as_deref().map(|email| extract_from_email(&email.into()));
    Ok(Json(merged(serde_json::to_value(request)?, json!({ "curl": curl, "extracts": extracts }))))
}

async fn deliveries(
    State(app): Shared,
    person: Person,
    Path(id): Path<String>,
) -> Outcome<Json<Vec<ForwardingDelivery>>> {
    let db = app.db();
    let endpoint = within_reach(&person, Record::of_request(&db, &id)?)?;
    forwarding::deliveries_of(&db, &endpoint, &id).map(Json)
}

fn find(db: &Db, person: &Person, id: &str) -> Outcome<(Record, Request)> {
    let (key, json) = captures::find(db, id)?.ok_or_else(not_found)?;
    Ok((within_reach(person, Record::by_key(db, key)?)?, serde_json::from_slice(&json.0)?))
}

fn within_reach(person: &Person, endpoint: Option<Record>) -> Outcome<Record> {
    let is_theirs = |it: &Record| person.reach().is_none_or(|account| it.is_owned_by(account));
    endpoint.filter(is_theirs).ok_or_else(not_found)
}

fn not_found() -> Refusal {
    Refusal::plain(404, "not_found")
}
