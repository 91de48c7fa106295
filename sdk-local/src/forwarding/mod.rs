//! Destinations, and the delivery of captures to them.

mod destinations;
mod lanes;
mod list;
mod log;
mod outlets;
mod queue;
mod redelivery;
mod targets;
mod trials;

use axum::routing::{get, post, put};

pub(crate) use lanes::{Lanes, resume};
pub(crate) use list::DestinationList;
#[cfg(feature = "site")]
pub(crate) use log::deliveries_of;
pub(crate) use outlets::Outlets;
pub(crate) use queue::{Plan, enqueue, fail_stranded};

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    let of_endpoint = Routes::new()
        .route("/destinations", get(destinations::list).post(destinations::create))
        .route("/destinations/order", put(destinations::reorder))
        .route("/destinations/preview", post(trials::preview))
        .route(
            "/destinations/{id}",
            get(destinations::read).patch(destinations::update).delete(destinations::delete),
        )
        .route("/destinations/{id}/secret", get(destinations::secret).post(destinations::secret))
        .route("/destinations/{id}/test", post(trials::test))
        .route("/forwarding", get(destinations::secret).post(destinations::secret))
        .route("/forwarding/test", post(trials::test))
        .route("/deliveries", get(log::list))
        .route("/deliveries/summary", get(log::summary))
        .route("/deliveries/redeliver-failed", post(redelivery::all_failed));
    Routes::new()
        .nest("/api/endpoints/{slug}", of_endpoint)
        .route("/api/requests/{id}/deliveries", get(log::of_request).post(redelivery::one))
}
