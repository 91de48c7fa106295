//! Admitting a capture and storing it, however it arrived.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::{Mutex, MutexGuard};
use webhooks_cc::{
    Request, Timestamp, placeholders::EndpointLabel, providers::Verifier, rules::Responder,
};

use super::{
    rows::{self, NewRow},
    signature::Verdict,
};
use crate::{
    accounts, agents,
    app::App,
    endpoints::{Owner, Record},
    forwarding::{self, Outlets, Plan},
    http::{Outcome, Refusal},
    store::Db,
};

/// The store's size is compared with its limit each time this many bytes have been added.
const MEASURE_EVERY: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Intake {
    /// By the endpoint's key.
    compiled: Mutex<HashMap<i64, Arc<Behaviour>>>,
    unmeasured: AtomicUsize,
}

/// One revision of an endpoint's settings, compiled.
pub(crate) struct Behaviour {
    revision: i64,
    pub(super) label: EndpointLabel,
    pub(super) responder: Responder,
    pub(super) verifier: Option<Verifier>,
    pub(crate) outlets: Arc<Outlets>,
}

impl Behaviour {
    /// Lets go of the store before it compiles anything.
    pub(crate) fn of(app: &App, db: MutexGuard<'_, Db>, endpoint: &Record) -> Outcome<Arc<Self>> {
        let compiled = &app.captures.intake.compiled;
        let known = compiled.lock().get(&endpoint.key).cloned();
        if let Some(behaviour) = known.filter(|it| it.revision == endpoint.revision) {
            return Ok(behaviour);
        }
        let settings = endpoint.settings(&db)?;
        drop(db);
        let behaviour = Arc::new(Self {
            revision: endpoint.revision,
            label: settings.label(endpoint),
            responder: settings.responder(),
            verifier: settings.verifier()?,
            outlets: Arc::new(Outlets::of(&settings, endpoint)?),
        });
        compiled.lock().insert(endpoint.key, behaviour.clone());
        Ok(behaviour)
    }
}

/// What one commit stores.
struct Entry {
    row: NewRow,
    deliveries: Vec<Plan>,
}

impl Intake {
    pub(super) fn sweep(&self) {
        self.compiled.lock().clear();
    }
}

/// An endpoint that takes captures.
pub(super) struct Target {
    pub(super) endpoint: Record,
    pub(super) behaviour: Arc<Behaviour>,
}

impl Target {
    pub(super) fn find(app: &App, slug: &str, now: Timestamp) -> Outcome<Self> {
        let db = app.db();
        let endpoint = Record::by_slug(&db, slug)?.ok_or_else(rows::not_found)?;
        if endpoint.has_expired(now) {
            return Err(Refusal::plain(410, "expired"));
        }
        Ok(Self { behaviour: Behaviour::of(app, db, &endpoint)?, endpoint })
    }

    /// Charges a capture to the endpoint's owner, and commits it with its deliveries.
    pub(super) fn accept(
        &self,
        app: &Arc<App>,
        request: &mut Request,
        mut verdict: Option<Verdict>,
        raw_query: Option<&str>,
    ) -> Outcome<()> {
        let disruptions = &app.captures.disruptions;
        let late_commit = disruptions.commits.take();
        let late_verdict = verdict.as_ref().and_then(|_| disruptions.verdicts.take());
        if let Some(verdict) = verdict.take_if(|_| late_verdict.is_none()) {
            verdict.attach_to(request);
        }
        let row = NewRow::new(request, raw_query)?;
        // Filters see a verdict even if it is stored late.
        let mut judged = verdict.clone().map(|verdict| {
            let mut judged = request.clone();
            verdict.attach_to(&mut judged);
            judged
        });
        let deliveries = self.behaviour.outlets.plan(judged.as_mut().unwrap_or(request));
        let entry = Entry { row, deliveries };
        let (key, now) = (self.endpoint.key, request.received_at);
        {
            let db = app.db();
            // The inner refusal is committed: a full sandbox endpoint still spends its budget.
            db.atomically(|| match self.charge(app, &db, now) {
                Ok(()) if late_commit.is_none() => commit(app, &db, key, &entry).map(Ok),
                charged => Ok(charged),
            })??;
        }
        if late_commit.is_none() {
            app.captures.feeds.wake(key);
        }
        if late_commit.is_some() || late_verdict.is_some() {
            let commit = late_commit.map(|delay| (now + delay, entry));
            let verdict = late_verdict.map(|delay| now + delay).zip(verdict);
            tokio::spawn(catch_up(app.clone(), key, request.clone(), commit, verdict));
        }
        Ok(())
    }

    fn charge(&self, app: &App, db: &Db, now: Timestamp) -> Outcome<()> {
        match &self.endpoint.owner {
            Owner::Account(account) => accounts::charge(app, db, account, now),
            Owner::Sandbox(registration) => {
                agents::charge_sandbox(db, registration, &self.endpoint)
            }
        }
    }
}

fn commit(app: &Arc<App>, db: &Db, endpoint: i64, entry: &Entry) -> Outcome<()> {
    let Entry { row, deliveries } = entry;
    let unmeasured = &app.captures.intake.unmeasured;
    if let Some(limit) = app.options.retention_bytes()
        && unmeasured.fetch_add(row.size(), Relaxed) + row.size() >= MEASURE_EVERY
    {
        unmeasured.store(0, Relaxed);
        db.shrink_to(limit.saturating_sub(row.size() as u64))?;
    }
    row.insert(db, endpoint)?;
    forwarding::enqueue(app, db, endpoint, deliveries)
}

/// Stores what a test has made late, each part at its time.
async fn catch_up(
    app: Arc<App>,
    endpoint: i64,
    mut request: Request,
    late_commit: Option<(Timestamp, Entry)>,
    late_verdict: Option<(Timestamp, Verdict)>,
) -> Outcome<()> {
    if let Some((moment, entry)) = late_commit {
        app.clock.sleep_until(moment).await;
        commit(&app, &app.db(), endpoint, &entry)?;
        app.captures.feeds.wake(endpoint);
    }
    if let Some((moment, verdict)) = late_verdict {
        app.clock.sleep_until(moment).await;
        verdict.attach_to(&mut request);
        rows::update_findings(&app.db(), &request)?;
    }
    Ok(())
}
