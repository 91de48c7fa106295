use std::{
    collections::{HashSet, VecDeque},
    fmt,
    sync::Arc,
};

use futures_util::{Stream, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::{PageOptions, Request};
use crate::{Result, Timestamp, WebhooksCC, wire::invalid_response};

/// A burst pushes old rows into later pages, but a server whose cursors loop does so for ever.
const MAX_STALE_PAGES: u32 = 1000;

/// One page of an endpoint's captures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RequestPage {
    /// The captures, newest first.
    pub items: Vec<Request>,
    /// What reads the next page; absent on the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// Whether there is a next page.
    #[serde(default)]
    pub has_more: bool,
}

/// All of an endpoint's captures, newest first and each once. Clones share one position.
#[derive(Clone)]
pub struct RequestIter(Arc<Mutex<Position>>);

struct Position {
    client: WebhooksCC,
    slug: String,
    /// What reads the next page, if there is one.
    next_page: Option<PageOptions>,
    unread: VecDeque<Request>,
    /// The oldest arrival so far, and the ids that share it.
    oldest: Option<(Timestamp, HashSet<String>)>,
}

impl RequestIter {
    pub(super) fn new(client: &WebhooksCC, slug: &str, options: PageOptions) -> Self {
        Self(Arc::new(Mutex::new(Position {
            client: client.clone(),
            slug: slug.to_owned(),
            next_page: Some(options),
            unread: VecDeque::new(),
            oldest: None,
        })))
    }

    /// The next capture, or nothing after the oldest. After an error it can be called again.
    pub async fn next(&self) -> Result<Option<Request>> {
        let mut position = self.0.lock().await;
        let mut pages = 0;
        while position.unread.is_empty() {
            let Some(options) = position.next_page.clone() else { break };
            if pages == MAX_STALE_PAGES {
                return Err(invalid_response(&format!("{pages} pages in a row with nothing new")));
            }
            pages += 1;
            position.read_page(options).await?;
        }
        Ok(position.unread.pop_front())
    }

    /// The captures as a [`Stream`].
    pub fn into_stream(self) -> impl Stream<Item = Result<Request>> + Send {
        stream::try_unfold(self, async |this| Ok(this.next().await?.map(|request| (request, this))))
    }
}

impl Position {
    async fn read_page(&mut self, options: PageOptions) -> Result<()> {
        let page = self.client.requests().list_paginated(&self.slug, options.clone()).await?;
        let moves_on = page.has_more && !page.items.is_empty() && page.cursor != options.cursor;
        let cursor = page.cursor.filter(|_| moves_on);
        self.next_page = cursor.map(|cursor| PageOptions { cursor: Some(cursor), ..options });
        for row in page.items {
            if self.is_new(&row) {
                self.unread.push_back(row);
            }
        }
        Ok(())
    }

    /// The cursor is an offset, so captures that arrive meanwhile push old rows into later pages.
    fn is_new(&mut self, row: &Request) -> bool {
        match &mut self.oldest {
            Some((arrival, _)) if row.received_at > *arrival => false,
            Some((arrival, ids)) if row.received_at == *arrival => ids.insert(row.id.clone()),
            oldest => {
                *oldest = Some((row.received_at, HashSet::from([row.id.clone()])));
                true
            }
        }
    }
}

impl fmt::Debug for RequestIter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RequestIter").finish_non_exhaustive()
    }
}
