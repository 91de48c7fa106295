//! Placing a call among an endpoint's captures, which another machine's clock has stamped.

use std::time::Duration;

use url::Url;

use crate::{
    Timestamp,
    transport::{Api, Call, date_of, is_loopback},
};

/// The time of `call` by the server's clock. Every capture that was sent after it has a later one.
///
/// `latest_before` gives the latest arrival that there may be, up to a moment. If the local clock
/// is ahead by less than a `Date` header shows, that capture may really have come after the call.
pub(super) async fn on_the_server(
    api: &Api,
    slug: &str,
    call: Timestamp,
    latest_before: impl FnOnce(Timestamp) -> Option<Timestamp>,
) -> Timestamp {
    let clock = &api.settings.transport.server_clock;
    let (believed, earliest) = (clock.at(call), clock.earliest_at(call));
    let shares_the_clock = Url::parse(&api.settings.base_url).is_ok_and(|url| is_loopback(&url));
    let doubtful = latest_before(believed).filter(|&it| it > earliest && !shares_the_clock);
    match doubtful {
        Some(arrival) if may_lag_by(api, slug, believed.since(arrival)).await => earliest,
        _ => believed,
    }
}

/// Asks `lag` after a whole second of the local clock, when a server whose clock is further behind
/// than that still shows the second before. This takes up to a second.
async fn may_lag_by(api: &Api, slug: &str, lag: Duration) -> bool {
    let now = Timestamp::now();
    let second = Timestamp::from_millis(((now - lag).as_secs() + 1) * 1000);
    tokio::time::sleep((second + lag).since(now)).await;
    let answer = api.open(&Call::get(format!("/api/endpoints/{slug}"))).await;
    answer.ok().and_then(|answer| date_of(answer.headers())).is_none_or(|date| date < second)
}
