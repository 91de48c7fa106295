//! Reading the delivery log.

use axum::{
    Json,
    extract::{Path, State},
};
use rusqlite::{Row, types::FromSqlError};
use serde::de::DeserializeOwned;
use serde_json::Value;
use webhooks_cc::{
    Timestamp,
    forwarding::{
        DeliveryAttempt, DeliveryCounts, DeliveryDestination, DeliveryLogEntry, DeliveryState,
        DeliverySummary, ForwardingDelivery,
    },
};

use super::DestinationList;
use crate::{
    accounts::Account,
    app::{App, Shared},
    clock::DAY,
    endpoints::{Record, is_visible, owned},
    http::{Outcome, Query, Refusal},
    store::{Db, TimeColumns},
};

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT d.id, request, kind, status, destination, attempts, created_at, finished_at,
                    due_at, last_error, format, sender_at, sender_source, target",
            $rest
        )
    };
}

fn read_delivery(row: &Row, list: &DestinationList) -> rusqlite::Result<ForwardingDelivery> {
    let destination = list.get(row.get_ref(4)?.as_str()?).map(|it| DeliveryDestination {
        id: it.shown.id.clone(),
        name: it.shown.name.clone(),
        url: Some(it.shown.url.clone()),
    });
    let attempt_log: Vec<DeliveryAttempt> =
        serde_json::from_str(row.get_ref(5)?.as_str()?).map_err(|_| FromSqlError::InvalidType)?;
    let state = DeliveryState {
        id: row.get(0)?,
        request_id: row.get(1)?,
        kind: read_word(row, 2)?,
        status: read_word(row, 3)?,
        destination,
        attempts: attempt_log.len() as u32,
        created_at: row.time(6)?,
        finished_at: row.optional_time(7)?,
        next_attempt_at: row.optional_time(8)?,
        last_status: attempt_log.first().and_then(|attempt| attempt.status),
        last_error: row.get(9)?,
        format: row.get(10)?,
        sender_at: row.optional_time(11)?,
        sender_source: row.get(12)?,
    };
    Ok(ForwardingDelivery { state, target: row.get(13)?, attempt_log })
}

fn read_word<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    Ok(T::deserialize(Value::String(row.get(column)?)).map_err(|_| FromSqlError::InvalidType)?)
}

pub(super) async fn list(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<Json<Vec<DeliveryLogEntry>>> {
    let limit = query.limit(5, 100, || Refusal::plain(400, "invalid_limit"))?;
    let before =
        query.number("before", (0.0, f64::MAX), || Refusal::plain(400, "invalid_cursor"))?;
    let status = match query.text("status") {
        None | Some("all") => None,
        status @ Some("pending" | "failed" | "skipped") => status,
        Some(_) => {
            return Err(Refusal::plain(400, "status must be all, pending, failed or skipped"));
        }
    };
    let db = app.db();
    let endpoint = owned(&app, &db, &account, &slug)?;
    let list = endpoint.settings(&db)?.destinations;
    let sql = select!(
        ", findings ->> '$.email.subject', method, arrival ->> 'path', received_at, d.seq
         FROM deliveries d JOIN requests r ON r.id = request
         WHERE d.endpoint = ?1 AND d.seq < ?2 AND (?3 IS NULL OR status = ?3)
             AND (?4 IS NULL OR destination = ?4)
         ORDER BY d.seq DESC LIMIT ?5"
    );
    let wanted =
        (endpoint.key, before.unwrap_or(i64::MAX), status, query.text("destination"), limit);
    Ok(Json(db.all(sql, wanted, |row| {
        let ForwardingDelivery { state, attempt_log, .. } = read_delivery(row, &list)?;
        Ok(DeliveryLogEntry {
            state,
            last_duration_ms: attempt_log.first().map(|attempt| attempt.duration_ms),
            subject: row.get(14)?,
            method: row.get(15)?,
            path: row.get(16)?,
            received_at: row.optional_time(17)?,
            cursor: Some(row.get::<_, i64>(18)?.to_string()),
        })
    })?))
}

/// The counts of an endpoint's deliveries, or of those to one destination.
pub(super) fn count(
    db: &Db,
    endpoint: &Record,
    destination: Option<&str>,
    now: Timestamp,
) -> Outcome<DeliverySummary> {
    let summary = db.first(
        "SELECT count(*) FILTER (WHERE status = 'succeeded' AND finished_at > ?3),
                count(*) FILTER (WHERE status = 'failed' AND finished_at > ?3),
                count(*) FILTER (WHERE status = 'skipped' AND finished_at > ?3),
                count(*) FILTER (WHERE status = 'pending'),
                count(*) FILTER (WHERE status = 'failed'), count(*)
         FROM deliveries WHERE endpoint = ?1 AND (?2 IS NULL OR destination = ?2)",
        (endpoint.key, destination, (now - DAY).as_millis()),
        |row| {
            let (delivered, failed, skipped, pending, ever_failed, total) = row.try_into()?;
            let last24h = DeliveryCounts { delivered, failed, skipped };
            Ok(DeliverySummary { last24h, pending, failed: ever_failed, total })
        },
    )?;
    Ok(summary.unwrap_or_default())
}

pub(super) async fn summary(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
) -> Outcome<Json<DeliverySummary>> {
    let db = app.db();
    count(&db, &owned(&app, &db, &account, &slug)?, None, app.clock.now()).map(Json)
}

/// One capture's deliveries, newest first.
pub(crate) fn deliveries_of(
    db: &Db,
    endpoint: &Record,
    request_id: &str,
) -> Outcome<Vec<ForwardingDelivery>> {
    let list = endpoint.settings(db)?.destinations;
    let sql = select!(
        " FROM deliveries d JOIN requests r ON r.id = request
         WHERE request = lower(?) ORDER BY d.seq DESC"
    );
    Ok(db.all(sql, [request_id], |row| read_delivery(row, &list))?)
}

/// The endpoint of a capture that the account may read.
pub(super) fn endpoint_of(app: &App, db: &Db, account: &str, request_id: &str) -> Outcome<Record> {
    match Record::of_request(db, request_id)? {
        Some(endpoint) if is_visible(app, db, &endpoint, account)? => Ok(endpoint),
        _ => Err(Refusal::plain(404, "not_found")),
    }
}

pub(super) async fn of_request(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
) -> Outcome<Json<Vec<ForwardingDelivery>>> {
    let db = app.db();
    let endpoint = endpoint_of(&app, &db, &account, &id)?;
    let mut deliveries = deliveries_of(&db, &endpoint, &id)?;
    if !endpoint.is_owned_by(&account) {
        // A URL can be a secret, and an answer can repeat it or the owner's headers.
        for delivery in &mut deliveries {
            delivery.target = None;
            delivery.state.destination.iter_mut().for_each(|it| it.url = None);
            delivery.attempt_log.iter_mut().for_each(|it| it.response_excerpt = None);
        }
    }
    Ok(Json(deliveries))
}
