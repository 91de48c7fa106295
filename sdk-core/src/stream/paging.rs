//! Reading captures from the list routes, when the stream is silent or out of reach.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::{
    Error, Request, Result, Timestamp, WebhooksCC,
    requests::{ListRequestsOptions, PageOptions},
    time::deadline_after,
    waits::{Gathered, Window, clamp_poll_interval},
};

const GLANCE_ROWS: u32 = 100;
/// Keeps a page of the largest captures under the cap on an answer's size.
const PAGE_ROWS: u32 = 100;
const FIRST_CHECK: Duration = Duration::from_secs(1);
const LONGEST_CHECK: Duration = Duration::from_secs(8);
const PAUSE_WITHOUT_STREAM: Duration = Duration::from_millis(500);

/// Looks for captures that the stream should have brought.
pub(super) struct Pager {
    fixed_pause: Option<Duration>,
    pause: Duration,
    due: Instant,
    /// Whether the stream has failed, so that paging is the only source for now.
    pub(super) stands_in: bool,
    /// Why the last look failed.
    pub(super) fault: Option<Error>,
}

impl Pager {
    pub(super) fn new(poll_interval: Option<Duration>) -> Self {
        let fixed_pause = poll_interval.map(clamp_poll_interval);
        let due = Instant::now() + FIRST_CHECK;
        Self { fixed_pause, pause: FIRST_CHECK, due, stands_in: false, fault: None }
    }

    /// The stream has just spoken, so there is no need to look for a while.
    pub(super) fn stand_down(&mut self) {
        (self.stands_in, self.fault) = (false, None);
        (self.pause, self.due) = (FIRST_CHECK, Instant::now() + FIRST_CHECK);
    }

    /// The stream cannot be opened, so look now and then often.
    pub(super) fn stand_in(&mut self) {
        if !std::mem::replace(&mut self.stands_in, true) {
            self.due = Instant::now();
        }
    }

    /// Waits for its turn and returns the unseen captures, if any. Cancelling this loses nothing.
    pub(super) async fn look(
        &mut self,
        client: &WebhooksCC,
        slug: &str,
        window: &Window,
    ) -> Result<Vec<Request>> {
        sleep_until(self.due).await;
        let outcome = self.read_unseen(client, slug, window).await;
        self.fault = outcome.as_ref().err().cloned();
        self.pause = match self.stands_in {
            true => self.fixed_pause.unwrap_or(PAUSE_WITHOUT_STREAM),
            false => (self.pause * 2).min(LONGEST_CHECK),
        };
        let asked_for = self.fault.as_ref().and_then(Error::retry_after).unwrap_or_default();
        self.due = deadline_after(self.pause.max(asked_for));
        match outcome {
            Err(error) if error.may_pass() => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    async fn read_unseen(
        &self,
        client: &WebhooksCC,
        slug: &str,
        window: &Window,
    ) -> Result<Vec<Request>> {
        let since = window.resume_from();
        let glance =
            ListRequestsOptions { since: Some(since), limit: Some(GLANCE_ROWS), kind: None };
        let mut rows = client.requests().list(slug, glance).await?;
        let is_cut_short = rows.len() >= GLANCE_ROWS as usize;
        rows.retain(|row| window.is_unseen(row));
        if is_cut_short && (self.stands_in || !rows.is_empty()) {
            return page_back_to(since, client, slug, window).await;
        }
        Ok(rows)
    }
}

/// The list route keeps only the newest rows; the paginated one reaches the rest.
async fn page_back_to(
    since: Timestamp,
    client: &WebhooksCC,
    slug: &str,
    window: &Window,
) -> Result<Vec<Request>> {
    let options = PageOptions { limit: Some(PAGE_ROWS), ..PageOptions::default() };
    let pages = client.requests().iter(slug, options)?;
    let (mut unseen, mut gathered) = (Vec::new(), Gathered::default());
    while let Some(row) = pages.next().await?.filter(|row| row.received_at >= since) {
        if window.is_unseen(&row) {
            gathered.add(&row)?;
            unseen.push(row);
        }
    }
    Ok(unseen)
}
