//! Failures on request, and a count of calls, for tests of clients.

mod calls;

use std::time::Duration;

use axum::{
    body::Body,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::{
    Error, Result, StringMap,
    time::{Millis, optional_millis},
};

pub use calls::Calls;

use crate::{
    app::Shared,
    http::{HangUp, read_body},
};

/// A failure to inject, on either port. It takes exactly one of `status`, `delay` and `drop`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Fault {
    /// The method to match; any by default.
    pub method: Option<String>,
    /// The start of the path to match, such as `/api/oauth2/token`; any by default.
    pub path: String,
    /// How many calls fail; 1 by default.
    pub times: Option<u32>,
    /// Answers with this status instead of handling the call.
    pub status: Option<u16>,
    /// The body that goes with `status`; a JSON error by default.
    pub body: Option<String>,
    /// The headers that go with `status`, such as `Retry-After`.
    pub headers: StringMap,
    /// Waits this long, in real time, and then handles the call.
    #[serde(with = "optional_millis")]
    #[schemars(with = "Option<Millis>")]
    pub delay: Option<Duration>,
    /// Closes the connection without an answer.
    pub drop: Option<DropPoint>,
}

/// When a fault closes the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DropPoint {
    /// The call has no effect.
    BeforeHandling,
    /// The call has its effect, and the answer is lost.
    AfterHandling,
}

#[derive(Clone)]
enum Effect {
    Answer(StatusCode, HeaderMap, String),
    Delay(Duration),
    Drop(DropPoint),
}

struct Waiting {
    method: Option<String>,
    path: String,
    remaining: u32,
    effect: Effect,
}

#[derive(Default)]
pub(crate) struct Faults {
    waiting: Mutex<Vec<Waiting>>,
    pub(crate) calls: Mutex<Calls>,
}

impl Fault {
    fn effect(&self) -> Result<Effect> {
        let has_content = self.body.is_some() || !self.headers.is_empty();
        match (self.status, self.delay, self.drop) {
            (Some(status), None, None) => self.answer(status),
            (None, Some(delay), None) if !has_content => Ok(Effect::Delay(delay)),
            (None, None, Some(point)) if !has_content => Ok(Effect::Drop(point)),
            _ => Err(Error::invalid_input(
                "A fault takes exactly one of status (with its body and headers), delay and drop",
            )),
        }
    }

    fn answer(&self, status: u16) -> Result<Effect> {
        let status = StatusCode::from_u16(status)
            .ok()
            .filter(|_| (200..600).contains(&status))
            .ok_or_else(|| Error::invalid_input("A fault's status must be from 200 to 599"))?;
        let mut headers = HeaderMap::new();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in &self.headers {
            let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
            else {
                return Err(Error::invalid_input(format!("{name:?} is not a valid header")));
            };
            headers.insert(name, value);
        }
        let code = match status.as_u16() {
            429 => "rate_limited",
            503 => "temporarily_unavailable",
            500.. => "server_error",
            _ => "injected_fault",
        };
        let standard = || format!(r#"{{"error":"{code}","error_description":"Injected fault."}}"#);
        Ok(Effect::Answer(status, headers, self.body.clone().unwrap_or_else(standard)))
    }
}

impl Faults {
    pub(crate) fn inject(&self, fault: Fault) -> Result<()> {
        let effect = fault.effect()?;
        let Fault { method, path, times, .. } = fault;
        if !path.is_empty() && !path.starts_with('/') {
            return Err(Error::invalid_input("A fault's path must start with /"));
        }
        let remaining = times.unwrap_or(1);
        if remaining > 0 {
            self.waiting.lock().push(Waiting { method, path, remaining, effect });
        }
        Ok(())
    }

    pub(crate) fn clear(&self) {
        self.waiting.lock().clear();
    }

    fn take(&self, request: &Request) -> Option<Effect> {
        let mut waiting = self.waiting.lock();
        let method = request.method().as_str();
        let index = waiting.iter().position(|fault| {
            request.uri().path().starts_with(&fault.path)
                && fault.method.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
        })?;
        waiting[index].remaining -= 1;
        Some(match waiting[index].remaining {
            0 => waiting.remove(index).effect,
            _ => waiting[index].effect.clone(),
        })
    }

    /// Answers `request` with `handle`, unless a fault is waiting for it.
    pub(crate) async fn around<F: Future<Output = Response>>(
        &self,
        request: Request,
        handle: impl FnOnce(Request) -> F,
    ) -> Response {
        let effect = self.take(&request);
        match effect {
            Some(Effect::Answer(status, headers, body)) => {
                // Reading the body to its end keeps the connection usable.
                let _ = read_body(request.into_body(), 0).await;
                return (status, headers, Body::from(body)).into_response();
            }
            Some(Effect::Drop(DropPoint::BeforeHandling)) => return hang_up(),
            Some(Effect::Delay(delay)) => tokio::time::sleep(delay).await,
            Some(Effect::Drop(DropPoint::AfterHandling)) | None => {}
        }
        let response = handle(request).await;
        if matches!(effect, Some(Effect::Drop(_))) { hang_up() } else { response }
    }
}

fn hang_up() -> Response {
    let mut response = Response::default();
    response.extensions_mut().insert(HangUp);
    response
}

/// The layer around every API route.
pub(crate) async fn count_and_inject(State(app): Shared, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    app.faults.calls.lock().count_route(request.method(), route);
    app.faults.around(request, |request| next.run(request)).await
}
