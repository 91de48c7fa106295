//! What an endpoint would answer, with its saved settings or with a draft.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use webhooks_cc::{RequestKind, rules::ResponsePreview};

use super::{MAX_UPDATE, visible};
use crate::{
    accounts::Account,
    app::Shared,
    captures::{self, Example},
    http::{Outcome, account_body},
};

pub(super) async fn preview(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<Json<ResponsePreview>> {
    let mut draft = account_body(body, MAX_UPDATE).await?;
    let request_id = draft.0.remove("requestId").filter(|id| !id.is_null());
    let request_id = request_id.as_ref().map(|id| id.as_str().unwrap_or_default());
    let now = app.clock.now();
    let (mut settings, endpoint, Example { stored, is_sample }) = {
        let db = app.db();
        let endpoint = visible(&app, &db, &account, &slug)?;
        let example = captures::example(&db, &endpoint, request_id, Some(RequestKind::Http), now)?;
        (endpoint.settings(&db)?, endpoint, example)
    };
    settings.apply(&draft, now)?;
    let label = settings.label(&endpoint);
    Ok(Json(settings.responder().preview(&stored.request, &label, now, is_sample)))
}
