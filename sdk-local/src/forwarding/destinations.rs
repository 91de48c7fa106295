//! The routes that read and change destinations. All are for the endpoint's owner.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::{Method, StatusCode},
};
use serde::Deserialize;
use serde_json::{Value, json};
use webhooks_cc::forwarding::{Destination, DestinationSummary, SavedDestination};

use super::{
    DestinationList, fail_stranded,
    list::{blank, change, new_secret, read_input},
    log,
};
use crate::{
    accounts::Account,
    app::{App, Shared},
    clock::MINUTE,
    endpoints::owned,
    http::{Fields, Outcome, Query, Refusal, account_body},
    limits::{Allowance, Limit},
};

const CHANGES: Limit = Limit::new("change destination", 60, MINUTE);
pub(super) const MAX_BODY: usize = 1 << 20;

/// One destination in a path. Without an id it is the one behind the `forward…` settings.
#[derive(Deserialize)]
pub(super) struct Named {
    pub(super) slug: String,
    id: Option<String>,
}

impl Named {
    /// `status` refuses a call about a forwarding URL that is not there.
    pub(super) fn index_in(&self, list: &DestinationList, status: u16) -> Outcome<usize> {
        let no_url = || Refusal::plain(status, "Save a forwardUrl first");
        self.id
            .as_ref()
            .map_or_else(|| list.forward_index().ok_or_else(no_url), |id| list.index_of(id))
    }
}

pub(super) fn saved(app: &App, account: &str, slug: &str) -> Outcome<DestinationList> {
    let db = app.db();
    Ok(owned(app, &db, account, slug)?.settings(&db)?.destinations)
}

/// Saves what `work` makes of the list, unless it fails.
fn edit<T>(
    app: &App,
    account: &str,
    slug: &str,
    work: impl FnOnce(&mut DestinationList) -> Outcome<T>,
) -> Outcome<T> {
    let db = app.db();
    let endpoint = owned(app, &db, account, slug)?;
    let mut settings = endpoint.settings(&db)?;
    let result = work(&mut settings.destinations)?;
    endpoint.save_settings(&db, &settings)?;
    fail_stranded(app, &db, &endpoint)?;
    Ok(result)
}

fn put(
    app: &App,
    list: &mut DestinationList,
    destination: SavedDestination,
    body: Fields,
) -> Outcome<Json<Destination>> {
    let input = read_input(body.0)?;
    let position = input.position;
    let changed = change(destination, input, app.clock.now());
    let index = list.put(changed.map_err(|problem| Refusal::plain(400, problem))?, position)?;
    Ok(Json(list.0[index].shown.clone()))
}

pub(super) async fn list(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<Json<Vec<Destination>>> {
    let db = app.db();
    let endpoint = owned(&app, &db, &account, &slug)?;
    let mut destinations = Vec::new();
    for SavedDestination { mut shown, .. } in endpoint.settings(&db)?.destinations.0 {
        if query.text("summary") == Some("true") {
            let counts = log::count(&db, &endpoint, Some(&shown.id), app.clock.now())?;
            shown.summary =
                Some(DestinationSummary { last24h: counts.last24h, pending: counts.pending });
        }
        destinations.push(shown);
    }
    Ok(Json(destinations))
}

pub(super) async fn create(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<(StatusCode, Allowance, Json<Destination>)> {
    let allowance = app.limit_account(&CHANGES, &account)?;
    let body = account_body(body, MAX_BODY).await?;
    let made = edit(&app, &account, &slug, |list| put(&app, list, blank(app.clock.now()), body))?;
    Ok((StatusCode::CREATED, allowance, made))
}

pub(super) async fn read(
    State(app): Shared,
    Account(account): Account,
    Path((slug, id)): Path<(String, String)>,
) -> Outcome<Json<Destination>> {
    let list = saved(&app, &account, &slug)?;
    Ok(Json(list.0[list.index_of(&id)?].shown.clone()))
}

pub(super) async fn update(
    State(app): Shared,
    Account(account): Account,
    Path((slug, id)): Path<(String, String)>,
    body: Body,
) -> Outcome<(Allowance, Json<Destination>)> {
    let allowance = app.limit_account(&CHANGES, &account)?;
    let body = account_body(body, MAX_BODY).await?;
    edit(&app, &account, &slug, |list| {
        let destination = list.0[list.index_of(&id)?].clone();
        Ok((allowance, put(&app, list, destination, body)?))
    })
}

pub(super) async fn delete(
    State(app): Shared,
    Account(account): Account,
    Path((slug, id)): Path<(String, String)>,
) -> Outcome<Json<Value>> {
    edit(&app, &account, &slug, |list| {
        list.remove(list.index_of(&id)?);
        Ok(Json(json!({ "deleted": true })))
    })
}

pub(super) async fn reorder(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<Json<Vec<Destination>>> {
    let body = account_body(body, MAX_BODY).await?;
    let ids = body.get("ids").and_then(Value::as_array);
    let place = |it: &SavedDestination| ids?.iter().position(|id| *id == it.shown.id);
    edit(&app, &account, &slug, |list| {
        if ids.map(Vec::len) != Some(list.0.len()) || list.0.iter().any(|it| place(it).is_none()) {
            return Err(Refusal::plain(400, "ids must name each of the destinations once"));
        }
        list.0.sort_by_key(place);
        list.renumber();
        Ok(Json(list.0.iter().map(|it| it.shown.clone()).collect()))
    })
}

/// Shows a secret; for a POST, a new one.
pub(super) async fn secret(
    State(app): Shared,
    Account(account): Account,
    Path(named): Path<Named>,
    method: Method,
) -> Outcome<Json<Value>> {
    let secret = if method == Method::POST {
        edit(&app, &account, &named.slug, |list| {
            let index = named.index_in(list, 404)?;
            list.0[index].secret = new_secret();
            Ok(list.0[index].secret.clone())
        })?
    } else {
        let list = saved(&app, &account, &named.slug)?;
        list.0[named.index_in(&list, 404)?].secret.clone()
    };
    Ok(Json(json!({ "secret": secret })))
}
