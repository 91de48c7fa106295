use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use http::{HeaderMap, header::DATE};

use crate::Timestamp;

/// `Date` counts whole seconds, and servers refresh it about once a second.
const DATE_PRECISION_MS: i64 = 2000;

/// The server's clock, as far as its `Date` headers show it.
#[derive(Default)]
pub(crate) struct ServerClock {
    ahead_by_ms: AtomicI64,
    ahead_by_at_least_ms: AtomicI64,
}

impl ServerClock {
    /// Learns from an answer to a request that left at `sent`.
    pub(super) fn observe(&self, sent: Timestamp, headers: &HeaderMap) {
        let Some(date) = date_of(headers) else { return };
        let at_least = date.as_millis() - Timestamp::now().as_millis();
        let at_most = date.as_millis() + DATE_PRECISION_MS - sent.as_millis();
        // The local clock is finer, so it stands while the header agrees with it. Otherwise the
        // earliest reading is taken, which errs toward reading more captures.
        let agrees = (at_least..=at_most).contains(&0);
        self.ahead_by_ms.store(if agrees { 0 } else { at_least }, Relaxed);
        self.ahead_by_at_least_ms.store(at_least, Relaxed);
    }

    /// What the server's clock showed when the local one showed `local`.
    pub(crate) fn at(&self, local: Timestamp) -> Timestamp {
        Timestamp::from_millis(local.as_millis().saturating_add(self.ahead_by_ms.load(Relaxed)))
    }

    /// The least that the server's clock can have shown when the local one showed `local`.
    pub(crate) fn earliest_at(&self, local: Timestamp) -> Timestamp {
        let ahead_by_ms = self.ahead_by_at_least_ms.load(Relaxed);
        Timestamp::from_millis(local.as_millis().saturating_add(ahead_by_ms))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.at(Timestamp::now())
    }
}

pub(crate) fn date_of(headers: &HeaderMap) -> Option<Timestamp> {
    http_date(headers.get(DATE)?.to_str().ok()?)
}

pub(crate) fn http_date(text: &str) -> Option<Timestamp> {
    httpdate::parse_http_date(text).ok().map(Timestamp::from)
}
