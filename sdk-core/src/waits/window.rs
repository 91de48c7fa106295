use std::{collections::BTreeSet, time::Duration};

use crate::{Request, Timestamp, transport::Transport};

/// A capture is stamped before it is stored, so it can turn up this long after a newer one.
const LATE_COMMIT: Duration = Duration::from_secs(30);
const DEFAULT_LOOKBACK: Duration = Duration::from_secs(5 * 60);

/// The earliest arrival that a reader wants.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start {
    At(Timestamp),
    /// Five minutes before this moment of the local clock, translated to the server's.
    ShortlyBefore(Timestamp),
}

impl Start {
    pub(crate) fn for_wait(since: Option<Timestamp>) -> Self {
        since.map_or_else(|| Self::ShortlyBefore(Timestamp::now()), Self::At)
    }

    /// The moment by the server's clock, as well as that is known so far.
    pub(crate) fn floor(self, transport: &Transport) -> Timestamp {
        match self {
            Self::At(since) => since,
            Self::ShortlyBefore(call) => transport.server_clock.at(call) - DEFAULT_LOOKBACK,
        }
    }
}

/// Remembers recent captures, so that a reader can go back for late ones and repeat none.
#[derive(Default)]
pub(crate) struct Window {
    floor: Timestamp,
    newest: Timestamp,
    seen: BTreeSet<(Timestamp, String)>,
}

impl Window {
    pub(crate) fn set_floor(&mut self, floor: Timestamp) {
        self.floor = floor;
    }

    /// The earliest arrival, inclusive, of any capture that may still be unseen.
    pub(crate) fn resume_from(&self) -> Timestamp {
        self.floor.max(self.newest - LATE_COMMIT).max(Timestamp::default())
    }

    pub(crate) fn is_unseen(&self, capture: &Request) -> bool {
        capture.received_at >= self.resume_from() && !self.seen.contains(&key(capture))
    }

    /// Notes a capture, and says whether it is new and wanted.
    pub(crate) fn admit(&mut self, capture: &Request) -> bool {
        if capture.received_at < self.floor || !self.seen.insert(key(capture)) {
            return false;
        }
        self.newest = self.newest.max(capture.received_at);
        // Twice the window, since a replay may still be under way when a live capture moves it.
        let forgettable = self.newest - 2 * LATE_COMMIT;
        while self.seen.first().is_some_and(|(arrival, _)| *arrival < forgettable) {
            self.seen.pop_first();
        }
        true
    }

    /// The new captures of a list, oldest first.
    pub(crate) fn admit_all(&mut self, mut rows: Vec<Request>) -> impl Iterator<Item = Request> {
        rows.retain(|row| self.is_unseen(row));
        // Lists come newest first; reversing keeps the server's order among equal times.
        rows.reverse();
        rows.sort_by_key(|row| row.received_at);
        rows.into_iter().filter(|row| self.admit(row))
    }
}

fn key(capture: &Request) -> (Timestamp, String) {
    (capture.received_at, capture.id.clone())
}
