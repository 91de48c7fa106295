//! The server's clock, which tests can advance or stop.

use std::time::Duration;

use tokio::sync::watch;
use webhooks_cc::Timestamp;

/// The clock stops in the year 9000, so that every time it leads to can be written as a date.
pub(crate) const LAST_MOMENT: Timestamp = Timestamp::from_millis(221_845_392_000_000);

pub(crate) const MINUTE: Duration = Duration::from_secs(60);
pub(crate) const HOUR: Duration = Duration::from_hours(1);
pub(crate) const DAY: Duration = Duration::from_hours(24);

pub(crate) struct Clock {
    /// The machine's time when the clock was stopped.
    frozen_at: Option<Timestamp>,
    /// Milliseconds ahead of the machine. Sleepers watch it.
    offset: watch::Sender<i64>,
}

impl Clock {
    /// A clock that shows `start`, or else is `offset` milliseconds ahead of the machine.
    pub(crate) fn new(start: Option<Timestamp>, offset: i64, frozen: bool) -> Self {
        let machine = Timestamp::now();
        let offset = start.map_or(offset, |start| start.as_millis() - machine.as_millis());
        Self { frozen_at: frozen.then_some(machine), offset: watch::Sender::new(offset) }
    }

    pub(crate) fn now(&self) -> Timestamp {
        let machine = self.frozen_at.unwrap_or_else(Timestamp::now);
        Timestamp::from_millis(machine.as_millis().saturating_add(self.offset())).min(LAST_MOMENT)
    }

    pub(crate) fn offset(&self) -> i64 {
        *self.offset.borrow()
    }

    pub(crate) fn advance(&self, by: Duration) {
        self.offset.send_modify(|offset| {
            *offset = (Timestamp::from_millis(*offset) + by).as_millis();
        });
    }

    /// Returns once the clock shows `moment`, whether time passed or the clock was advanced.
    pub(crate) async fn sleep_until(&self, moment: Timestamp) {
        let mut advances = self.offset.subscribe();
        while self.now() < moment {
            // Either way of waking leads to another look at the clock.
            let _ = tokio::time::timeout(moment.since(self.now()), advances.changed()).await;
        }
    }
}
