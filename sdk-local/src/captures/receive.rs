//! The capture port.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{HeaderValue, Method, header},
    response::{IntoResponse, Response},
};

use super::{recording::record, rows::NewRow};
use crate::{
    accounts, agents,
    app::App,
    endpoints::{Owner, Record},
    http::{Outcome, Refusal, read_body},
};

const MAX_BODY: usize = 1 << 20;
const ANY: HeaderValue = HeaderValue::from_static("*");

/// Answers any request to the capture port, whatever its `Host`.
pub(crate) async fn receive(app: Arc<App>, request: Request) -> Response {
    let answer = |request: Request| async { route(&app, request).await.into_response() };
    let mut response = app.faults.around(request, answer).await;
    response.headers_mut().entry(header::ACCESS_CONTROL_ALLOW_ORIGIN).or_insert(ANY);
    response
}

async fn route(app: &Arc<App>, request: Request) -> Outcome<Response> {
    let (head, body) = request.into_parts();
    let body = read_body(body, MAX_BODY).await?;
    if head.method == Method::OPTIONS {
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, ANY),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, ANY),
        ];
        return Ok(allowed.into_response());
    }
    let Some(target) = head.uri.path().strip_prefix("/w/") else {
        return match head.uri.path() {
            "/health" => Ok("OK".into_response()),
            _ => Err(Refusal::plain(404, "not_found")),
        };
    };
    let (slug, path) = target.split_once('/').unwrap_or((target, ""));
    let is_slug_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !(1..=50).contains(&slug.len()) || !slug.bytes().all(is_slug_byte) {
        return Err(Refusal::plain(400, "invalid_slug"));
    }
    let (db, now) = (app.db(), app.clock.now());
    let endpoint = Record::by_slug(&db, slug)?.ok_or_else(|| Refusal::plain(404, "not_found"))?;
    if endpoint.has_expired(now) {
        return Err(Refusal::plain(410, "expired"));
    }
    match &endpoint.owner {
        Owner::Account(account) => accounts::charge(app, &db, account, now)?,
        Owner::Sandbox(registration) => agents::charge_sandbox(&db, registration, &endpoint)?,
    }
    NewRow::new(&record(&endpoint, &head, path, &body, now))?.insert(&db, endpoint.key)?;
    if let Some(limit) = app.options.retention_bytes() {
        db.shrink_to(limit)?;
    }
    Ok("OK".into_response())
}
