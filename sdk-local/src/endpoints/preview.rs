//! What an endpoint would answer, with its saved settings or with a draft.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use webhooks_cc::{Request, RequestKind, StringMap, Timestamp, rules::ResponsePreview};

use super::{MAX_UPDATE, Record, visible};
use crate::{
    accounts::Account,
    app::Shared,
    captures::{self, Selection},
    http::{Outcome, Refusal, account_body},
    keys::new_id,
    store::Db,
};

pub(super) async fn preview(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<Json<ResponsePreview>> {
    let mut draft = account_body(body, MAX_UPDATE).await?;
    let request_id = draft.0.remove("requestId").filter(|id| !id.is_null());
    let (endpoint, mut settings, captured) = {
        let db = app.db();
        let endpoint = visible(&app, &db, &account, &slug)?;
        let captured = match request_id {
            Some(id) => Some(chosen(&db, &endpoint, id.as_str().unwrap_or_default())?),
            None => newest(&db, &endpoint)?,
        };
        let settings = endpoint.settings(&db)?;
        (endpoint, settings, captured)
    };
    settings.apply(&draft)?;
    let (now, is_sample) = (app.clock.now(), captured.is_none());
    let request = captured.unwrap_or_else(|| sample(now));
    Ok(Json(settings.responder().preview(&request, &settings.label(&endpoint), now, is_sample)))
}

fn chosen(db: &Db, endpoint: &Record, id: &str) -> Outcome<Request> {
    match captures::find(db, id)? {
        Some((key, json)) if key == endpoint.key => Ok(serde_json::from_slice(&json.0)?),
        _ => Err(Refusal::plain(404, "not_found")),
    }
}

fn newest(db: &Db, endpoint: &Record) -> Outcome<Option<Request>> {
    let selection = Selection { kind: Some(RequestKind::Http), limit: 1, ..Selection::default() };
    let json = captures::list(db, endpoint, &selection)?;
    Ok(serde_json::from_slice::<Vec<Request>>(&json.0)?.pop())
}

fn sample(now: Timestamp) -> Request {
    let body = r#"{"type":"webhooks.cc.test","message":"A sample request"}"#;
    Request {
        id: new_id(),
        method: "POST".into(),
        path: "/test".into(),
        headers: StringMap::from([("content-type".into(), "application/json".into())]),
        content_type: Some("application/json".into()),
        body: Some(body.into()),
        size: body.len() as u64,
        received_at: now,
        kind: Some(RequestKind::Http),
        ..Request::default()
    }
}
