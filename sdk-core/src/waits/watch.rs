use std::{
    fmt, future,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout_at},
};

use super::{
    Records, Start, WaitOptions,
    backlog::{Backlog, Candidate},
    search::Search,
};
use crate::{
    Error, Request, Result, process::lock, sandbox::SandboxFeed, stream::StreamFeed,
    time::deadline_after,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long before its end a wait looks for captures that were too old for it.
const LAST_LOOK: Duration = Duration::from_millis(250);

/// Where an endpoint's captures come from, each once and in order.
pub(crate) enum Source {
    Sandbox(SandboxFeed),
    Account(Box<StreamFeed>),
}

/// A cursor over one endpoint's captures. Each wait on it takes the next match.
///
/// Captures that a wait passes over stay for later waits, and a wait that fails takes nothing.
/// Clones share the cursor, and their waits may run at the same time.
#[derive(Clone)]
pub struct Watch(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) slug: String,
    pub(super) backlog: Mutex<Backlog>,
    /// Fetches what stream frames lack; the sandbox has no need of it.
    pub(super) records: Option<Records>,
    /// False when there will be no later wait to keep anything for.
    pub(super) is_reused: bool,
    /// Changes when captures are given back, at places that a running wait may have passed.
    pub(super) returns: watch::Sender<()>,
    source: tokio::sync::Mutex<Source>,
    arrival: Notify,
}

impl Watch {
    pub(crate) fn new(slug: &str, source: Source) -> Self {
        Self::over(slug, source, true)
    }

    pub(crate) fn single_use(slug: &str, source: Source) -> Self {
        Self::over(slug, source, false)
    }

    fn over(slug: &str, source: Source, is_reused: bool) -> Self {
        let records = match &source {
            Source::Sandbox(_) => None,
            Source::Account(feed) => Some(Records::new(feed.client().clone(), slug)),
        };
        Self(Arc::new(Shared {
            slug: slug.to_owned(),
            backlog: Mutex::default(),
            records,
            is_reused,
            returns: watch::Sender::default(),
            source: tokio::sync::Mutex::new(source),
            arrival: Notify::new(),
        }))
    }

    /// The endpoint that it watches.
    pub fn slug(&self) -> &str {
        &self.0.slug
    }

    /// Takes the oldest capture that matches and that no earlier wait took.
    pub async fn wait_for(&self, options: WaitOptions) -> Result<Request> {
        Ok(self.wait_for_all(1, options).await?.swap_remove(0))
    }

    /// Takes the oldest `count` such captures, oldest first.
    pub async fn wait_for_all(&self, count: u32, options: WaitOptions) -> Result<Vec<Request>> {
        if count == 0 {
            return Err(Error::invalid_input("The count must be at least 1")
                .with_code("count_out_of_range"));
        }
        if let Ok(Source::Sandbox(feed)) = self.0.source.try_lock().as_deref_mut() {
            feed.hurry();
        }
        let timeout = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = deadline_after(timeout);
        let (start, mut too_old_by) = (Start::for_wait(options.since), None);
        let last_look = async {
            if let Some(records) = self.0.records.as_ref().filter(|_| !self.0.is_reused) {
                sleep(timeout - LAST_LOOK.min(timeout / 2)).await;
                too_old_by = Box::pin(records.newest_before(start)).await;
            }
            future::pending().await
        };
        let mut search = Search::new(&self.0, count as usize, options);
        let outcome = tokio::select! {
            biased;
            outcome = timeout_at(deadline, search.run(deadline)) => outcome,
            never = last_look => never,
        };
        outcome.unwrap_or_else(|_| Err(search.into_timeout(timeout, too_old_by)))
    }
}

impl Shared {
    /// The first capture at or after `place`. Cancelling this loses nothing.
    pub(super) async fn candidate_from(&self, place: u64, deadline: Instant) -> Result<Candidate> {
        loop {
            let arrival = self.arrival.notified();
            if let Some(candidate) = lock(&self.backlog).first_from(place) {
                return Ok(candidate);
            }
            // Whichever wait gets the source reads for all of them.
            tokio::select! {
                biased;
                () = arrival => {}
                mut source = self.source.lock() => self.read_one(&mut source, deadline).await?,
            }
        }
    }

    async fn read_one(&self, source: &mut Source, deadline: Instant) -> Result<()> {
        lock(&self.backlog).ensure_room()?;
        let (request, is_complete) = match source {
            Source::Sandbox(feed) => (feed.next(deadline).await?, true),
            Source::Account(feed) => {
                let capture = feed.next_capture().await?;
                (Arc::new(capture.request), capture.is_complete)
            }
        };
        lock(&self.backlog).push(request, is_complete);
        self.arrival.notify_waiters();
        Ok(())
    }

    pub(super) fn give_back(&self, taken: Vec<Candidate>) {
        let mut backlog = lock(&self.backlog);
        taken.into_iter().for_each(|candidate| backlog.put(candidate));
        self.returns.send_replace(());
    }

    /// Why the server could not be read just now, if it could not.
    pub(super) fn fault(&self) -> Option<Error> {
        if let Some(fault) = self.records.as_ref().and_then(|it| lock(&it.fault).take()) {
            return Some(fault);
        }
        match &*self.source.try_lock().ok()? {
            Source::Sandbox(feed) => feed.fault.clone(),
            Source::Account(feed) => feed.fault().cloned(),
        }
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").field("slug", &self.slug()).finish_non_exhaustive()
    }
}
