//! Captured requests: taking them in, keeping them and reading them.

mod disruptions;
mod email;
mod examples;
mod feeds;
mod intake;
mod lists;
mod receive;
mod recording;
mod rows;
mod search;
mod signature;
mod stream;

use axum::routing::get;

pub use disruptions::StreamProxy;
pub(crate) use email::serve_smtp;
pub(crate) use examples::{Example, example};
pub(crate) use intake::Behaviour;
pub(crate) use receive::receive;
pub(crate) use rows::{Selection, find, list, load};

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/api/endpoints/{slug}/requests", get(lists::newest).delete(lists::clear))
        .route("/api/endpoints/{slug}/requests/paginated", get(lists::page))
        .route("/api/requests/{id}", get(lists::read))
        .route("/api/search/requests", get(search::search))
        .route("/api/search/requests/count", get(search::count))
        .route("/api/stream/{slug}", get(stream::open))
        .merge(email::routes())
}

/// What captures need beside the store.
#[derive(Default)]
pub(crate) struct Captures {
    pub(crate) feeds: feeds::Feeds,
    pub(crate) disruptions: disruptions::Disruptions,
    intake: intake::Intake,
}

impl Captures {
    /// Frees what is held for endpoints that may be gone or idle.
    pub(crate) fn sweep(&self) {
        self.feeds.sweep();
        self.intake.sweep();
    }
}
