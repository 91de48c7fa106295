//! Sending what is due. Each destination with work has a task, so a slow one delays no other.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::sync::Notify;
use webhooks_cc::{
    Timestamp,
    forwarding::{Courier, DeliveryAttempt, DeliveryStatus, SavedDestination},
};

use super::{Outlets, fail_stranded};
use crate::{
    app::App,
    captures::{self, Behaviour},
    clock::LAST_MOMENT,
    endpoints::Record,
    http::{Outcome, Refusal},
    store::TimeColumns,
};

/// How many tries a destination has under way, unless it keeps order.
const WIDTH: usize = 8;
/// Keeps a store that fails, as on a full disk, from being hammered.
const AFTER_FAULT: Duration = Duration::from_secs(1);

pub(crate) struct Lanes {
    pub(super) courier: Courier,
    /// By the destination's id: its endpoint's key, and what wakes its task. A destination with a
    /// pending delivery is always here, because entries come and go only while the store is locked.
    running: Mutex<HashMap<String, (i64, Arc<Notify>)>>,
}

impl Lanes {
    pub(crate) fn new() -> Outcome<Self> {
        Ok(Self { courier: Courier::new().map_err(Refusal::internal)?, running: Mutex::default() })
    }

    /// The endpoint's destinations that have work. They are woken to read its settings again.
    pub(super) fn of_endpoint(&self, key: i64) -> Vec<String> {
        let running = self.running.lock();
        let lanes = running.iter().filter(|(_, (endpoint, _))| *endpoint == key);
        lanes.inspect(|(_, (_, news))| news.notify_one()).map(|(id, _)| id.clone()).collect()
    }
}

/// Takes up the deliveries that were pending when the server stopped.
pub(crate) fn resume(app: &Arc<App>) -> Outcome<()> {
    let db = app.db();
    let sql = "SELECT endpoint, destination FROM deliveries WHERE status = 'pending' GROUP BY 2";
    for (endpoint, id) in db.all(sql, [], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))? {
        wake(app, endpoint, &id);
    }
    Ok(())
}

/// Tells a destination's task of new work, starting it if need be. The store must be locked.
pub(super) fn wake(app: &Arc<App>, endpoint: i64, destination: &str) {
    let mut running = app.lanes.running.lock();
    if let Some((_, news)) = running.get(destination) {
        return news.notify_one();
    }
    let news = Arc::new(Notify::new());
    running.insert(destination.into(), (endpoint, news.clone()));
    tokio::spawn(Lane { app: app.clone(), endpoint, destination: destination.into() }.run(news));
}

struct Lane {
    app: Arc<App>,
    endpoint: i64,
    destination: String,
}

/// What a lane does next.
#[derive(Default)]
struct Step {
    start: Vec<(i64, Arc<Outlets>)>,
    wake_at: Option<Timestamp>,
    is_last: bool,
}

impl Lane {
    async fn run(self, news: Arc<Notify>) {
        let mut tries = FuturesUnordered::new();
        let mut under_way = Vec::new();
        loop {
            let Ok(step) = self.next_step(&under_way) else {
                tokio::time::sleep(AFTER_FAULT).await;
                continue;
            };
            if step.is_last {
                return;
            }
            for (seq, outlets) in step.start {
                under_way.push(seq);
                tries.push(self.try_once(seq, outlets));
            }
            tokio::select! {
                Some(ended) = tries.next() => under_way.retain(|seq| *seq != ended),
                () = news.notified() => {}
                () = self.app.clock.sleep_until(step.wake_at.unwrap_or(LAST_MOMENT)),
                    if step.wake_at.is_some() => {}
            }
        }
    }

    fn next_step(&self, under_way: &[i64]) -> Outcome<Step> {
        let Self { app, endpoint, destination: id } = self;
        let db = app.db();
        let endpoint = Record::by_key(&db, *endpoint)?;
        let behaviour = endpoint.as_ref().map(|it| Behaviour::of(app, db, it)).transpose()?;
        let outlets = behaviour.map(|it| it.outlets.clone());
        let destination = outlets.as_ref().and_then(|it| it.get(id));
        self.choose(endpoint.as_ref(), outlets.as_ref().zip(destination), under_way)
    }

    fn choose(
        &self,
        endpoint: Option<&Record>,
        enabled: Option<(&Arc<Outlets>, &SavedDestination)>,
        under_way: &[i64],
    ) -> Outcome<Step> {
        let (sql, width) = match enabled {
            Some((_, destination)) if destination.shown.keep_order => (
                "SELECT seq, due_at FROM deliveries WHERE destination = ? AND status = 'pending'
                 ORDER BY seq LIMIT 1",
                1,
            ),
            _ => (
                "SELECT seq, due_at FROM deliveries WHERE destination = ? AND status = 'pending'
                 ORDER BY due_at, seq LIMIT 8",
                WIDTH,
            ),
        };
        let (db, mut step) = (self.app.db(), Step::default());
        let waiting = db.all(sql, [&self.destination], |row| Ok((row.get(0)?, row.time(1)?)))?;
        if waiting.is_empty() {
            step.is_last = under_way.is_empty();
            if step.is_last {
                self.app.lanes.running.lock().remove(&self.destination);
            }
            return Ok(step);
        }
        let Some((outlets, _)) = enabled else {
            // A capture that was on its way in when the settings changed. This wakes the lane.
            endpoint.map_or(Ok(()), |endpoint| fail_stranded(&self.app, &db, endpoint))?;
            return Ok(step);
        };
        let now = self.app.clock.now();
        let idle = waiting.into_iter().filter(|(seq, _)| !under_way.contains(seq));
        for (seq, due_at) in idle.take(width.saturating_sub(under_way.len())) {
            if due_at > now {
                step.wake_at = Some(due_at);
                break;
            }
            step.start.push((seq, outlets.clone()));
        }
        Ok(step)
    }

    async fn try_once(&self, seq: i64, outlets: Arc<Outlets>) -> i64 {
        if self.send_and_record(seq, &outlets).await.is_err() {
            tokio::time::sleep(AFTER_FAULT).await;
        }
        seq
    }

    async fn send_and_record(&self, seq: i64, outlets: &Outlets) -> Outcome<()> {
        let app = &self.app;
        let sql = "SELECT request, attempts FROM deliveries WHERE seq = ? AND status = 'pending'";
        let row: Option<(String, String)> = app.db().first(sql, [seq], |row| row.try_into())?;
        let Some(((request_id, attempts), destination)) = row.zip(outlets.get(&self.destination))
        else {
            return Ok(());
        };
        let Some(mut stored) = captures::load(&app.db(), &request_id)? else { return Ok(()) };
        let mut attempts: Vec<DeliveryAttempt> = serde_json::from_str(&attempts)?;
        let (number, now) = (attempts.len() + 1, app.clock.now());
        let parcel = outlets.wrap(&mut stored.request, stored.raw_query.as_deref());
        let format = destination.format_for(parcel.request).as_str();

        let (target, attempt, pause) = match destination.build(&parcel, number, now) {
            Ok(built) => {
                let target = Some(built.url.clone());
                (target, app.lanes.courier.send(built, now).await, destination.pause_after(number))
            }
            // Building it again would fail again.
            Err(error) => {
                let error = Some(error.to_string());
                (None, DeliveryAttempt { attempted_at: now, error, ..Default::default() }, None)
            }
        };
        let error = attempt.error.clone();
        let (status, due_at) = match (&error, pause) {
            (None, _) => (DeliveryStatus::Succeeded, None),
            (Some(_), Some(pause)) => (DeliveryStatus::Pending, Some((now + pause).as_millis())),
            (Some(_), None) => (DeliveryStatus::Failed, None),
        };
        attempts.insert(0, attempt);
        let (attempts, db) = (serde_json::to_string(&attempts)?, app.db());
        let finished_at = due_at.is_none().then(|| app.clock.now().as_millis());
        db.atomically(|| {
            let sql = "UPDATE deliveries SET attempts = ?, format = ?, target = ? WHERE seq = ?";
            db.run(sql, (attempts, format, target, seq))?;
            // One that was failed meanwhile, with its destination, is not tried again.
            db.run(
                "UPDATE deliveries SET status = ?1, due_at = ?2, finished_at = ?3, last_error = ?4
                 WHERE seq = ?5 AND (status = 'pending' OR ?1 = 'succeeded')",
                (status.as_str(), due_at, finished_at, error, seq),
            )?;
            Ok(())
        })
    }
}
