//! The sandbox has no stream, so waits poll. Those on one endpoint share their polls.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use tokio::time::{Instant, sleep_until};

use super::{SandboxClient, SandboxListOptions, budget::ReadBudget, requests::list_call};
use crate::{
    Error, Request, Result, Timestamp,
    process::lock,
    transport::path_segment,
    waits::{Gathered, Start, Window, clamp_poll_interval},
};

const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// How long before its deadline a wait looks for the last time.
const LAST_LOOK: Duration = Duration::from_millis(100);

/// What all the waits of one client share.
#[derive(Default)]
pub(super) struct Polling {
    pub(super) budget: ReadBudget,
    logs: Mutex<HashMap<String, Weak<SharedLog>>>,
}

impl Polling {
    fn log_of(&self, slug: &str) -> Arc<SharedLog> {
        let mut logs = lock(&self.logs);
        logs.retain(|_, log| log.strong_count() > 0);
        let entry = logs.entry(slug.to_ascii_lowercase()).or_default();
        let log = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&log);
        log
    }
}

#[derive(Default)]
struct SharedLog {
    /// One endpoint's captures in the order found; there are at most 25.
    captures: Mutex<Vec<Arc<Request>>>,
    reader: tokio::sync::Mutex<Reader>,
}

#[derive(Default)]
struct Reader {
    window: Window,
    gathered: Gathered,
    /// When the last poll went out, and how it failed.
    last_poll: Option<(Instant, Option<Error>)>,
}

/// One wait's position in an endpoint's captures.
pub(crate) struct SandboxFeed {
    client: SandboxClient,
    slug: String,
    log: Arc<SharedLog>,
    position: usize,
    start: Start,
    fixed_pause: Option<Duration>,
    pause: Duration,
    polled_at: Instant,
    /// Why the last poll failed, for a timeout to tell.
    pub(crate) fault: Option<Error>,
}

impl SandboxFeed {
    pub(super) fn new(
        client: &SandboxClient,
        slug: &str,
        start: Start,
        poll_interval: Option<Duration>,
    ) -> Result<Self> {
        Ok(Self {
            log: client.0.polling.get().log_of(path_segment("slug", slug)?),
            client: client.clone(),
            slug: slug.to_owned(),
            position: 0,
            start,
            fixed_pause: poll_interval.map(clamp_poll_interval),
            pause: Duration::ZERO,
            polled_at: Instant::now(),
            fault: None,
        })
    }

    pub(super) async fn skip_existing(&mut self) -> Result<()> {
        self.poll(Instant::now()).await?;
        self.position = lock(&self.log.captures).len();
        Ok(())
    }

    /// Polls at once and then fast again, as a new wait expects a capture soon.
    pub(crate) fn hurry(&mut self) {
        (self.pause, self.polled_at) = (Duration::ZERO, Instant::now());
    }

    /// The next capture. Cancelling this loses nothing.
    pub(crate) async fn next(&mut self, deadline: Instant) -> Result<Arc<Request>> {
        loop {
            if let Some(capture) = self.next_known() {
                return Ok(capture);
            }
            let last_look = deadline.checked_sub(LAST_LOOK).filter(|at| *at > self.polled_at);
            let due = self.polled_at + self.pause;
            let due = last_look.map_or(due, |last_look| due.min(last_look));
            if due > Instant::now() {
                sleep_until(due).await;
            }
            self.fault = match self.poll(due).await {
                Err(error) if !error.may_pass() => return Err(error),
                outcome => outcome.err(),
            };
            let longer = self.pause.mul_f64(1.5).clamp(FIRST_PAUSE, LONGEST_PAUSE);
            (self.pause, self.polled_at) = (self.fixed_pause.unwrap_or(longer), Instant::now());
        }
    }

    fn next_known(&mut self) -> Option<Arc<Request>> {
        let floor = self.start.floor(&self.client.0.api.settings.transport);
        let captures = lock(&self.log.captures);
        let unread = &captures[self.position..];
        let found = unread.iter().position(|capture| capture.received_at >= floor);
        self.position += found.map_or(unread.len(), |index| index + 1);
        found.map(|index| unread[index].clone())
    }

    /// Brings the log up to `moment`, with another wait's poll if one has gone out since.
    async fn poll(&self, moment: Instant) -> Result<()> {
        let mut reader = self.log.reader.lock().await;
        if reader.last_poll.as_ref().is_none_or(|(sent, _)| *sent < moment) {
            let polling = self.client.0.polling.get();
            polling.budget.acquire(!self.pause.is_zero()).await;
            let sent = Instant::now();
            let fault = self.read(&mut reader).await.err();
            if let Some(pause) = fault.as_ref().and_then(Error::retry_after) {
                polling.budget.pause(pause);
            }
            reader.last_poll = Some((sent, fault));
        }
        reader.last_poll.as_ref().and_then(|(_, fault)| fault.clone()).map_or(Ok(()), Err)
    }

    async fn read(&self, Reader { window, gathered, .. }: &mut Reader) -> Result<()> {
        let since = Some(window.resume_from()).filter(|since| *since > Timestamp::default());
        let call = list_call(&self.slug, &SandboxListOptions { since, limit: None })?;
        let newest_first = self.client.0.api.json(call.single_attempt()).await?;
        for capture in window.admit_all(newest_first) {
            gathered.add(&capture)?;
            lock(&self.log.captures).push(Arc::new(capture));
        }
        Ok(())
    }
}
