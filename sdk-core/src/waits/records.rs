use std::{
    collections::{HashMap, HashSet},
    sync::Mutex,
    time::Duration,
};

use tokio::sync::OnceCell;

use super::Start;
use crate::{
    Error, ErrorKind, Request, Result, WebhooksCC,
    process::lock,
    requests::{ListRequestsOptions, PageOptions},
    transport::backoff_with_jitter,
};

/// A signature that is still unchecked after this long will stay so.
const VERDICT_PATIENCE: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(2);
const FETCHES_BEFORE_LISTING: u32 = 3;
const PAGE_ROWS: u32 = 1000;
/// A page costs about as much as this many single fetches.
const FETCHES_PER_PAGE: usize = 250;

/// Fetches the whole record of a capture that came as a stream frame.
pub(crate) struct Records {
    client: WebhooksCC,
    slug: String,
    ahead: Mutex<ReadAhead>,
    checks_signatures: OnceCell<bool>,
    /// Why the latest fetch is being tried again.
    pub(super) fault: Mutex<Option<Error>>,
}

/// In a burst, one list brings the records of the frames that are about to follow.
struct ReadAhead {
    by_id: HashMap<String, Request>,
    fetches: u32,
    list_after: u32,
}

impl Records {
    pub(crate) fn new(client: WebhooksCC, slug: &str) -> Self {
        let ahead =
            ReadAhead { by_id: HashMap::new(), fetches: 0, list_after: FETCHES_BEFORE_LISTING };
        Self {
            client,
            slug: slug.to_owned(),
            ahead: Mutex::new(ahead),
            checks_signatures: OnceCell::new(),
            fault: Mutex::default(),
        }
    }

    /// The record, or nothing if the capture has been deleted. It rides out passing faults.
    pub(crate) async fn fetch(&self, frame: &Request) -> Result<Option<Request>> {
        if let Some(record) = self.read_ahead(frame).await {
            return Ok(Some(record));
        }
        for attempt in 1.. {
            let answer = self.client.requests().get_once(&frame.id).await;
            lock(&self.fault).take();
            let error = match answer {
                Ok(record) => return Ok(Some(record)),
                Err(error) if error.may_pass() || error.is_bare_404() => error,
                Err(error) if error.kind() == ErrorKind::NotFound => break,
                Err(error) => return Err(error),
            };
            let pause = backoff_with_jitter(FIRST_RETRY, attempt).min(LONGEST_RETRY);
            let pause = error.retry_after().unwrap_or_default().max(pause);
            *lock(&self.fault) = Some(error);
            tokio::time::sleep(pause).await;
        }
        Ok(None)
    }

    /// Those of many records that paging back reaches for less than fetching each would cost.
    pub(super) async fn page_back(&self, ids: HashSet<&str>) -> HashMap<String, Request> {
        let (mut found, mut cursor) = (HashMap::new(), None);
        for _ in 0..ids.len() / FETCHES_PER_PAGE {
            let options = PageOptions { limit: Some(PAGE_ROWS), cursor, kind: None };
            let Ok(page) = self.client.requests().list_paginated(&self.slug, options).await else {
                break;
            };
            let wanted = page.items.into_iter().filter(|row| ids.contains(row.id.as_str()));
            found.extend(wanted.map(|row| (row.id.clone(), row)));
            cursor = page.cursor;
            if found.len() == ids.len() || !page.has_more || cursor.is_none() {
                break;
            }
        }
        found
    }

    async fn read_ahead(&self, frame: &Request) -> Option<Request> {
        {
            let mut ahead = lock(&self.ahead);
            if let Some(record) = ahead.by_id.remove(&frame.id) {
                return Some(record);
            }
            ahead.fetches += 1;
            if ahead.fetches <= ahead.list_after {
                return None;
            }
            // A list keeps the newest rows, so it is of no use deep in a backlog: try less often.
            (ahead.fetches, ahead.list_after) = (0, ahead.list_after.saturating_mul(2).max(1));
        }
        let since = Some(frame.received_at);
        let options = ListRequestsOptions { since, limit: Some(PAGE_ROWS), kind: None };
        let rows = self.client.requests().list(&self.slug, options).await.ok()?;
        let mut ahead = lock(&self.ahead);
        ahead.by_id = rows.into_iter().map(|row| (row.id.clone(), row)).collect();
        let record = ahead.by_id.remove(&frame.id)?;
        ahead.list_after = FETCHES_BEFORE_LISTING;
        Some(record)
    }

    /// How long before `start` the endpoint's newest capture arrived, if it was before.
    pub(super) async fn newest_before(&self, start: Start) -> Option<Duration> {
        let options = ListRequestsOptions { since: None, limit: Some(1), kind: None };
        let newest = self.client.requests().list(&self.slug, options).await.ok()?.pop()?;
        let floor = start.floor(&self.client.api.settings.transport);
        (newest.received_at < floor).then(|| floor.since(newest.received_at))
    }

    /// Whether the server may still be checking this capture's signature.
    pub(super) async fn verdict_may_come(&self, capture: &Request) -> bool {
        let now = self.client.api.settings.transport.server_clock.now();
        let is_open = capture.signature_verified.is_none()
            && capture.signature_error.is_none()
            && !capture.is_email()
            && now.since(capture.received_at) < VERDICT_PATIENCE;
        let ask = async || {
            let endpoint = self.client.endpoints().get(&self.slug).await;
            endpoint.map(|endpoint| endpoint.signing_provider.is_some())
        };
        is_open && self.checks_signatures.get_or_try_init(ask).await.map_or(true, |it| *it)
    }
}
