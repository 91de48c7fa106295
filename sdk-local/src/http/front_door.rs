//! The check before, and the headers after, every call to the API port.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::Refusal;
use crate::app::Shared;

pub(crate) async fn front_door(State(app): Shared, request: Request, next: Next) -> Response {
    let is_oauth = request.uri().path().starts_with("/api/oauth2/");
    let mut response = if names_loopback(request.headers()) {
        next.run(request).await
    } else {
        let reason = "This port answers only to 127.0.0.1, localhost and [::1] in Host.";
        Refusal::coded(403, "invalid_host", reason).into_response()
    };

    let base = &app.base_url;
    let is_unauthorized = response.status() == StatusCode::UNAUTHORIZED;
    let headers = response.headers_mut();
    let links = format!(
        r#"<{base}/auth.md>; rel="auth.md", <{base}/.well-known/api-catalog>; rel="api-catalog""#
    );
    let links = match headers.remove(header::LINK) {
        Some(own) => format!("{links}, {}", own.to_str().unwrap_or_default()),
        None => links,
    };
    set_unless_present(headers, header::LINK, &links);
    set_unless_present(headers, header::CACHE_CONTROL, "no-store");
    set_unless_present(headers, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    if is_oauth {
        set_unless_present(headers, header::PRAGMA, "no-cache");
    }
    if is_unauthorized {
        let challenge =
            format!(r#"Bearer resource_metadata="{base}/.well-known/oauth-protected-resource""#);
        set_unless_present(headers, header::WWW_AUTHENTICATE, &challenge);
    }
    response
}

/// A page whose own name was pointed at 127.0.0.1 still sends that name, and is turned away.
fn names_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|name| host.host().eq_ignore_ascii_case(name))
    })
}

fn set_unless_present(headers: &mut HeaderMap, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        headers.entry(name).or_insert(value);
    }
}
