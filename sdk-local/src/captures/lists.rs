//! The routes that list, read and clear an account's captures.

use axum::{
    extract::{Path, State},
    http::StatusCode,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};
use webhooks_cc::{RequestKind, Timestamp};

use super::{
    email::add_extracts,
    rows::{self, Listed, Selection},
};
use crate::{
    accounts::Account,
    app::{App, Shared},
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

fn wants_extracts(query: &Query) -> Outcome<bool> {
    match query.text("extracts") {
        None | Some("false") => Ok(false),
        Some("true") => Ok(true),
        Some(_) => Err(Refusal::plain(400, "invalid_extracts")),
    }
}

fn selection(query: &Query) -> Outcome<Selection> {
    let limit = query.limit(50, 1000, bad("invalid_limit"))?;
    Ok(Selection { kind: kind(query)?, limit, ..Selection::default() })
}

/// `out` followed by an array of the selected captures, and whether there are more.
fn write_selected(
    mut out: Vec<u8>,
    app: &App,
    (account, slug): (&str, &str),
    selection: &Selection,
    wants_extracts: bool,
) -> Outcome<(Vec<u8>, bool)> {
    let Listed { has_more, mails } = {
        let db = app.db();
        rows::write_list(&mut out, &db, &endpoints::visible(app, &db, account, slug)?, selection)?
    };
    if wants_extracts && !mails.is_empty() {
        // Reading a thousand large mails takes a while, and other calls should not wait for it.
        out = tokio::task::block_in_place(|| add_extracts(app, slug, out, &mails))?;
    }
    Ok((out, has_more))
}

pub(super) async fn newest(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    query: Query,
) -> Outcome<JsonText> {
    let since = query.time("since", bad("invalid_since"))?;
    let selection = Selection { since, ..selection(&query)? };
    let (out, _) =
        write_selected(Vec::new(), &app, (&account, &slug), &selection, wants_extracts(&query)?)?;
    Ok(JsonText(out))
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
    let opening = br#"{"items":"#.to_vec();
    let (mut out, has_more) =
        write_selected(opening, &app, (&account, &slug), &selection, wants_extracts(&query)?)?;
    if has_more {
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
    let wants_extracts = wants_extracts(&query)?;
    let (endpoint, JsonText(json)) = visible_capture(&app, &account, &id)?;
    let mail = (wants_extracts && rows::is_email(&app.db(), &id)?).then_some(0..json.len());
    add_extracts(&app, &endpoint.slug, json, mail.as_slice()).map(JsonText)
}

/// A capture that the account may read, and its endpoint.
pub(super) fn visible_capture(app: &App, account: &str, id: &str) -> Outcome<(Record, JsonText)> {
    let db = app.db();
    if let Some((endpoint, request)) = rows::find(&db, id)?
        && let Some(endpoint) = Record::by_key(&db, endpoint)?
        && endpoints::is_visible(app, &db, &endpoint, account)?
    {
        return Ok((endpoint, request));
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
