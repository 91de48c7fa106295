use serde::Deserialize;

use super::{
    ClearRequestsOptions, ListRequestsOptions, PageOptions, Request, RequestIter, RequestKind,
    RequestPage, SearchOptions, SortOrder,
};
use crate::{
    Result, SubscribeOptions, Subscription, Timestamp, Unparsed, WaitOptions, Watch, WatchOptions,
    WebhooksCC,
    endpoints::endpoint_path,
    stream::StreamFeed,
    time::TimeBound,
    transport::{Call, path_segment},
    waits::{Source, Start},
};

/// The account's captures.
#[derive(Debug, Clone, Copy)]
pub struct Requests<'a>(pub(crate) &'a WebhooksCC);

impl WebhooksCC {
    /// The account's captures.
    pub fn requests(&self) -> Requests<'_> {
        Requests(self)
    }
}

impl Requests<'_> {
    /// An endpoint's newest captures, newest first.
    pub async fn list(self, slug: &str, options: ListRequestsOptions) -> Result<Vec<Request>> {
        self.list_unparsed(slug, options).await?.parse()
    }

    /// [`list`](Self::list), leaving the parsing to the caller.
    pub async fn list_unparsed(
        self,
        slug: &str,
        options: ListRequestsOptions,
    ) -> Result<Unparsed<Vec<Request>>> {
        let call = with_extracts(format!("{}/requests", endpoint_path(slug)?))
            .query("limit", options.limit)
            .query("since", options.since.map(Timestamp::as_millis))
            .query("kind", options.kind.map(RequestKind::as_str));
        self.0.api.unparsed(call).await
    }

    /// One page of an endpoint's captures, newest first.
    pub async fn list_paginated(self, slug: &str, options: PageOptions) -> Result<RequestPage> {
        self.list_paginated_unparsed(slug, options).await?.parse()
    }

    /// [`list_paginated`](Self::list_paginated), leaving the parsing to the caller.
    pub async fn list_paginated_unparsed(
        self,
        slug: &str,
        options: PageOptions,
    ) -> Result<Unparsed<RequestPage>> {
        let call = with_extracts(format!("{}/requests/paginated", endpoint_path(slug)?))
            .query("limit", options.limit)
            .query("cursor", options.cursor)
            .query("kind", options.kind.map(RequestKind::as_str));
        self.0.api.unparsed(call).await
    }

    /// All of an endpoint's captures, newest first, read a page at a time and without repeats.
    pub fn iter(self, slug: &str, options: PageOptions) -> Result<RequestIter> {
        Ok(RequestIter::new(self.0, path_segment("slug", slug)?, options))
    }

    /// One capture.
    pub async fn get(self, id: &str) -> Result<Request> {
        self.0.api.json(with_extracts(request_path(id)?)).await
    }

    /// [`Self::get`] for a caller that does its own retrying.
    pub(crate) async fn get_once(self, id: &str) -> Result<Request> {
        self.0.api.json(with_extracts(request_path(id)?).single_attempt()).await
    }

    /// Captures from any of the account's endpoints.
    pub async fn search(self, options: SearchOptions) -> Result<Vec<Request>> {
        let order = options.order.map(|order| if order == SortOrder::Asc { "asc" } else { "desc" });
        let call = self.filtered("/api/search/requests", &options)?;
        let call = call.query("limit", options.limit).query("offset", options.offset);
        self.0.api.json(call.query("order", order)).await
    }

    /// How many captures a search would find. Its limit, offset and order play no part.
    pub async fn count(self, options: SearchOptions) -> Result<u64> {
        #[derive(Deserialize)]
        struct Answer {
            count: u64,
        }
        let call = self.filtered("/api/search/requests/count", &options)?;
        Ok(self.0.api.json::<Answer>(call).await?.count)
    }

    /// Deletes an endpoint's captures, or its older ones.
    pub async fn clear(self, slug: &str, options: ClearRequestsOptions) -> Result<()> {
        let call = Call::delete(format!("{}/requests", endpoint_path(slug)?));
        // Clearing everything twice would take the captures that came in between.
        let call = call.idempotent(options.before.is_some());
        self.0.api.run(call.query("before", self.millis(options.before))).await
    }

    /// The oldest capture that matches, as soon as it arrives.
    pub async fn wait_for(self, slug: &str, options: WaitOptions) -> Result<Request> {
        Ok(self.wait_for_all(slug, 1, options).await?.swap_remove(0))
    }

    /// The oldest `count` captures that match, oldest first.
    pub async fn wait_for_all(
        self,
        slug: &str,
        count: u32,
        options: WaitOptions,
    ) -> Result<Vec<Request>> {
        let mut feed = StreamFeed::for_wait(self.0, slug, options.poll_interval)?;
        feed.start_at(Start::for_wait(options.since));
        Watch::single_use(slug, Source::Account(Box::new(feed))).wait_for_all(count, options).await
    }

    /// A cursor from now on, or from `since`. Each wait on it gets the next match.
    pub async fn watch(self, slug: &str, options: WatchOptions) -> Result<Watch> {
        let mut feed = StreamFeed::for_wait(self.0, slug, options.poll_interval)?;
        match options.since {
            Some(since) => feed.start_at(Start::At(since)),
            None => feed.start_after_existing(None).await?,
        }
        Ok(Watch::new(slug, Source::Account(Box::new(feed))))
    }

    /// Every capture from now on, or from `since`, as it arrives.
    pub async fn subscribe(self, slug: &str, options: SubscribeOptions) -> Result<Subscription> {
        Subscription::start(self.0, slug, options).await
    }

    fn filtered(self, path: &str, options: &SearchOptions) -> Result<Call> {
        let slug = options.slug.as_deref().map(|slug| path_segment("slug", slug)).transpose()?;
        Ok(Call::get(path)
            .query("slug", slug)
            .query("method", options.method.as_deref().map(str::to_ascii_uppercase))
            .query("kind", options.kind.map(RequestKind::as_str))
            .query("q", options.q.as_ref())
            .query("from", self.millis(options.from))
            .query("to", self.millis(options.to)))
    }

    fn millis(self, bound: Option<TimeBound>) -> Option<i64> {
        Some(bound?.resolve(self.0.api.settings.transport.server_clock.now()).as_millis())
    }
}

fn with_extracts(path: String) -> Call {
    Call::get(path).query("extracts", Some(true))
}

pub(crate) fn request_path(id: &str) -> Result<String> {
    Ok(format!("/api/requests/{}", path_segment("request id", id)?))
}
