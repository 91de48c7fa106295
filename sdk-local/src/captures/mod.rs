//! Captured requests: taking them in, keeping them and reading them.

mod lists;
mod receive;
mod recording;
mod rows;

use axum::routing::get;

pub(crate) use receive::receive;
pub(crate) use rows::{Selection, find, list};

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/api/endpoints/{slug}/requests", get(lists::newest).delete(lists::clear))
        .route("/api/endpoints/{slug}/requests/paginated", get(lists::page))
        .route("/api/requests/{id}", get(lists::read))
}
