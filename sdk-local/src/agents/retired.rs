//! The routes of auth.md v0.1.

use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use serde_json::json;

use crate::{app::Shared, http::Refusal};

pub(super) async fn moved(State(app): Shared) -> Response {
    let guide = app.url("/auth.md");
    let link = [(header::LINK, format!(r#"<{guide}>; rel="deprecation""#))];
    let upgrade = format!(
        "Register at {} and exchange the assertion for a token. A current SDK does both for you.",
        app.url(super::IDENTITY_PATH)
    );
    let refusal = Refusal::coded(410, "endpoint_moved", "auth.md v0.1 is retired.")
        .members(json!({ "auth_md": guide, "upgrade": upgrade }));
    (link, refusal).into_response()
}
