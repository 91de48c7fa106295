//! Queueing captures again. Each redelivery is a new entry in the log.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use webhooks_cc::forwarding::{RedeliverOptions, Redeliveries, Redelivery};

use super::{Outlets, Plan, enqueue, list::not_found, log::endpoint_of, trials::read_options};
use crate::{
    accounts::Account,
    app::Shared,
    captures,
    clock::MINUTE,
    endpoints::{Record, owned},
    http::{Outcome, Query, Refusal},
    limits::{Allowance, Limit},
    store::Db,
};

const REDELIVERIES: Limit = Limit::new("redeliver", 30, MINUTE);

/// The endpoint's destinations, if the one that is named, or else any, is enabled.
fn outlets(db: &Db, endpoint: &Record, named: Option<&str>) -> Outcome<Outlets> {
    let settings = endpoint.settings(db)?;
    let outlets = Outlets::of(&settings, endpoint)?;
    match named {
        Some(id) if settings.destinations.get(id).is_none() => Err(not_found()),
        Some(id) if outlets.get(id).is_none() => {
            Err(Refusal::plain(409, "The destination is off; enable it first"))
        }
        None if outlets.is_empty() => {
            Err(Refusal::plain(409, "Forwarding is off; enable a destination first"))
        }
        _ => Ok(outlets),
    }
}

/// To the destination that is named, whatever its filter says; or else to all that take it.
fn plan(db: &Db, outlets: &Outlets, request_id: &str, named: Option<&str>) -> Outcome<Vec<Plan>> {
    let Some(mut stored) = captures::load(db, request_id)? else { return Ok(Vec::new()) };
    let plans = match named {
        None => outlets.plan(&mut stored.request),
        Some(id) => {
            let parcel = outlets.wrap(&mut stored.request, None);
            let destination = outlets.get(id).filter(|it| it.takes_kind(parcel.request));
            destination.map(|it| Plan::new(it, &parcel)).into_iter().collect()
        }
    };
    Ok(plans.into_iter().map(Plan::on_request).collect())
}

pub(super) async fn one(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
    body: Body,
) -> Outcome<(Allowance, Json<Redelivery>)> {
    let allowance = app.limit_account(&REDELIVERIES, &account)?;
    let options: RedeliverOptions = read_options(body).await?;
    let (db, named) = (app.db(), options.destination_id.as_deref());
    let endpoint = owned(&app, &db, &account, &endpoint_of(&app, &db, &account, &id)?.slug)?;
    let plans = plan(&db, &outlets(&db, &endpoint, named)?, &id, named)?;
    let first = plans.first().ok_or_else(|| Refusal::plain(409, "No destination takes this"))?;
    db.atomically(|| enqueue(&app, &db, endpoint.key, &plans))?;
    Ok((allowance, Json(Redelivery { id: first.id.clone() })))
}

/// Leaves out a failure that was delivered again since, so that a second call repeats nothing.
pub(super) async fn all_failed(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<(Allowance, Json<Redeliveries>)> {
    let allowance = app.limit_account(&REDELIVERIES, &account)?;
    let (db, named) = (app.db(), query.text("destination"));
    let endpoint = owned(&app, &db, &account, &slug)?;
    let outlets = outlets(&db, &endpoint, named)?;
    let failed: Vec<(String, String)> = db.all(
        "SELECT request, destination FROM deliveries d
         WHERE endpoint = ?1 AND status = 'failed' AND (?2 IS NULL OR destination = ?2)
             AND NOT EXISTS (SELECT 1 FROM deliveries INDEXED BY deliveries_by_request
                 WHERE request = d.request AND destination = d.destination AND seq > d.seq)
         ORDER BY (SELECT seq FROM requests WHERE id = d.request)",
        (endpoint.key, named),
        |row| row.try_into(),
    )?;
    let mut plans = Vec::new();
    for (request_id, destination) in failed {
        plans.extend(plan(&db, &outlets, &request_id, Some(&destination))?);
    }
    db.atomically(|| enqueue(&app, &db, endpoint.key, &plans))?;
    Ok((allowance, Json(Redeliveries { queued: plans.len() as u32 })))
}
