//! Putting deliveries in the queue, and taking out those that can no longer go.

use std::{sync::Arc, time::Duration};

use webhooks_cc::{
    Timestamp,
    forwarding::{DeliveryStatus, Parcel, SavedDestination, SenderTime},
};

use crate::{app::App, endpoints::Record, http::Outcome, keys::new_id, store::Db};

/// A delivery that is worked out before the store is locked.
pub(crate) struct Plan {
    pub(super) id: String,
    request: String,
    destination: String,
    format: &'static str,
    sender: Option<SenderTime>,
    delay: Duration,
    throttle: Duration,
    has_looped: bool,
}

impl Plan {
    pub(super) fn new(destination: &SavedDestination, parcel: &Parcel<'_>) -> Self {
        let shown = &destination.shown;
        Self {
            id: new_id(),
            request: parcel.request.id.clone(),
            destination: shown.id.clone(),
            format: destination.format_for(parcel.request).as_str(),
            sender: parcel.sender_time(shown.sent_field.as_deref()),
            delay: Duration::from_secs(shown.delay_seconds.into()),
            throttle: Duration::from_secs(shown.throttle_seconds.into()),
            has_looped: parcel.has_looped(),
        }
    }

    /// What the owner asks for is neither held back nor skipped.
    pub(super) fn on_request(self) -> Self {
        Self { delay: Duration::ZERO, throttle: Duration::ZERO, has_looped: false, ..self }
    }

    fn reason_to_skip(&self, db: &Db, now: Timestamp) -> Outcome<Option<&'static str>> {
        if self.has_looped {
            return Ok(Some(
                "Forwarding loop: this came through the endpoint before, or through 5",
            ));
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM deliveries
                   WHERE destination = ? AND status != 'skipped' AND created_at > ?)";
        let is_throttled = !self.throttle.is_zero()
            && db.value(sql, (&self.destination, (now - self.throttle).as_millis()))?;
        Ok(is_throttled.then_some("Throttled"))
    }
}

/// Call it in the transaction that stores the capture, so that a crash keeps both or neither.
pub(crate) fn enqueue(app: &Arc<App>, db: &Db, endpoint: i64, plans: &[Plan]) -> Outcome<()> {
    for plan in plans {
        let now = app.clock.now();
        let skipped = plan.reason_to_skip(db, now)?;
        let (status, due_at, finished_at) = match skipped {
            Some(_) => (DeliveryStatus::Skipped, None, Some(now.as_millis())),
            None => (DeliveryStatus::Pending, Some((now + plan.delay).as_millis()), None),
        };
        db.run(
            "INSERT INTO deliveries (id, request, endpoint, destination, status, created_at, due_at,
                 finished_at, last_error, format, sender_at, sender_source)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rusqlite::params![
                plan.id,
                plan.request,
                endpoint,
                plan.destination,
                status.as_str(),
                now.as_millis(),
                due_at,
                finished_at,
                skipped,
                plan.format,
                plan.sender.as_ref().map(|sender| sender.at.as_millis()),
                plan.sender.as_ref().map(|sender| &sender.source),
            ],
        )?;
        if skipped.is_none() {
            super::lanes::wake(app, endpoint, &plan.destination);
        }
    }
    Ok(())
}

/// Fails what waits for a destination that is off or gone. Call it after a change of settings.
pub(crate) fn fail_stranded(app: &App, db: &Db, endpoint: &Record) -> Outcome<()> {
    let list = endpoint.settings(db)?.destinations;
    for id in app.lanes.of_endpoint(endpoint.key) {
        let reason = match list.get(&id) {
            Some(destination) if destination.shown.enabled => continue,
            Some(_) => "The destination was turned off",
            None => "The destination was deleted",
        };
        db.run(
            "UPDATE deliveries SET status = 'failed', due_at = NULL, finished_at = ?, last_error = ?
             WHERE destination = ? AND status = 'pending'",
            (app.clock.now().as_millis(), reason, id),
        )?;
    }
    Ok(())
}
