//! The routes that list, read and clear an account's captures.

use axum::{
    extract::{Path, State},
    http::StatusCode,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};
use webhooks_cc::{RequestKind, Timestamp};

use super::rows::{self, Selection};
use crate::{
    accounts::Account,
    app::Shared,
    endpoints::{self, Record},
    http::{JsonText, Outcome, Query, Refusal},
};

/// An offset, as on the hosted service, so that clients meet the same repeats between pages.
#[derive(Serialize, Deserialize)]
struct Cursor {
    offset: u32,
}

pub(super) fn bad(error: &'static str) -> impl FnOnce() -> Refusal {
    move || Refusal::plain(400, error)
}

pub(super) fn kind(query: &Query) -> Outcome<Option<RequestKind>> {
    match query.text("kind") {
        None => Ok(None),
        Some("http") => Ok(Some(RequestKind::Http)),
        Some("email") => Ok(Some(RequestKind::Email)),
        Some(_) => Err(Refusal::plain(400, "invalid_kind")),
    }
}

fn check_extracts(query: &Query) -> Outcome<()> {
    match query.text("extracts") {
        None | Some("true" | "false") => Ok(()),
        Some(_) => Err(Refusal::plain(400, "invalid_extracts")),
    }
}

fn selection(query: &Query) -> Outcome<Selection> {
    check_extracts(query)?;
    let limit = query.limit(50, 1000, bad("invalid_limit"))?;
    Ok(Selection { kind: kind(query)?, limit, ..Selection::default() })
}

pub(super) async fn newest(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<JsonText> {
    let since = query.time("since", bad("invalid_since"))?;
    let selection = Selection { since, ..selection(&query)? };
    let db = app.db();
    rows::list(&db, &endpoints::visible(&app, &db, &account, &slug)?, &selection)
}

pub(super) async fn page(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<JsonText> {
    let cursor = query.text("cursor").map_or(Some(Cursor { offset: 0 }), |text| {
        serde_json::from_slice(&BASE64.decode(text).ok()?).ok()
    });
    let Cursor { offset } = cursor.ok_or_else(bad("invalid_cursor"))?;
    let selection = Selection { offset: offset.into(), ..selection(&query)? };
    let db = app.db();
    let endpoint = endpoints::visible(&app, &db, &account, &slug)?;
    let mut out = br#"{"items":"#.to_vec();
    if rows::write_list(&mut out, &db, &endpoint, &selection)? {
        let next = Cursor { offset: offset.saturating_add(selection.limit as u32) };
        let next = BASE64.encode(serde_json::to_vec(&next)?);
        out.extend(format!(r#","cursor":"{next}","hasMore":true}}"#).bytes());
    } else {
        out.extend(br#","hasMore":false}"#);
    }
    Ok(JsonText(out))
}

pub(super) async fn read(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
    query: Query,
) -> Outcome<JsonText> {
    check_extracts(&query)?;
    let db = app.db();
    if let Some((endpoint, request)) = rows::find(&db, &id)?
        && let Some(endpoint) = Record::by_key(&db, endpoint)?
        && endpoints::is_visible(&app, &db, &endpoint, &account)?
    {
        return Ok(request);
    }
    Err(rows::not_found())
}

pub(super) async fn clear(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<StatusCode> {
    let before = query.time("before", bad("Invalid before timestamp"))?;
    let db = app.db();
    let endpoint = endpoints::owned(&app, &db, &account, &slug)?;
    db.run(
        "DELETE FROM requests WHERE endpoint = ? AND received_at < ?",
        (endpoint.key, before.map_or(i64::MAX, Timestamp::as_millis)),
    )?;
    Ok(StatusCode::NO_CONTENT)
}
