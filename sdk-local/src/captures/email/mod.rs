//! Mail: taking it over SMTP, and what the API adds to it and makes of it.

mod delivery;
mod extracts;
mod message;
mod parts;
mod render;
mod sample;
mod smtp;

use axum::routing::post;

pub(super) use extracts::add_extracts;
pub(crate) use smtp::serve_smtp;

use crate::app::Routes;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/api/send-test-email", post(sample::send))
        .route("/api/requests/{id}/render", post(render::render))
}
