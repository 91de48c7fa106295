//! The capture port.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes},
    extract::Request,
    http::{HeaderName, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use webhooks_cc::MockResponse;

use super::{intake::Target, recording::record, rows::not_found, signature::Verdict};
use crate::{
    app::App,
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
            _ => Err(not_found()),
        };
    };
    let (slug, path) = target.split_once('/').unwrap_or((target, ""));
    let is_slug_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !(1..=50).contains(&slug.len()) || !slug.bytes().all(is_slug_byte) {
        return Err(Refusal::plain(400, "invalid_slug"));
    }
    let Some(mock) = capture(app, slug, path, &head, &body)? else {
        return Ok("OK".into_response());
    };
    if let Some(delay) = mock.delay {
        tokio::time::sleep(delay).await;
    }
    Ok(respond(mock))
}

/// Stores the request, and returns the response that the endpoint has for it, if any.
fn capture(
    app: &Arc<App>,
    slug: &str,
    path: &str,
    head: &Parts,
    body: &Bytes,
) -> Outcome<Option<MockResponse>> {
    let now = app.clock.now();
    let target = Target::find(app, slug, now)?;
    let mut request = record(&target.endpoint, head, path, body, now);
    if let Some(detected) = request.detect() {
        (request.detected_provider, request.detected_event) =
            (Some(detected.provider), detected.event);
    }
    let behaviour = &target.behaviour;
    let verdict = behaviour.verifier.as_ref().map(|it| Verdict::of(it, head, &request, body));
    target.accept(app, &mut request, verdict, head.uri.query())?;
    Ok(behaviour.responder.answer(&request, &behaviour.label, now).response)
}

fn respond(MockResponse { status, headers, body, .. }: MockResponse) -> Response {
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    for (name, value) in headers {
        // The framing has to describe the body that is really sent.
        if let (Ok(name), Ok(value)) =
            (HeaderName::try_from(name), HeaderValue::from_bytes(value.as_bytes()))
            && name != header::CONTENT_LENGTH
            && name != header::TRANSFER_ENCODING
        {
            response.headers_mut().append(name, value);
        }
    }
    response
}
