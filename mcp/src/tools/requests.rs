//! Listing, finding and waiting for an account's captures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::{
    ClearRequestsOptions, ErrorKind, ListRequestsOptions, RequestKind, Result, SearchOptions,
    Timestamp, WaitOptions, WatchOptions, match_method,
    requests::SortOrder,
    time::{Millis, TimeBound},
};

use super::{Account, Effect::*, Tool};
use crate::output::Capture;

pub(super) const ABOUT_LIST: &str = "List an endpoint's captures, newest first.";
pub(super) const ABOUT_GET: &str = "Get one capture, with its headers and body.";
pub(super) const ABOUT_WAIT: &str = "Get the oldest capture of the last five minutes, waiting \
    for one if there is none. To get the one after it, call again with since.";

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new("list_requests", Reads, list, ABOUT_LIST),
        Tool::new("search_requests", Reads, search, "Search the captures of all endpoints."),
        Tool::new("count_requests", Reads, count, "Count the captures that a search would find."),
        Tool::new("get_request", Reads, get, ABOUT_GET),
        Tool::new("wait_for_request", Reads, wait_for_one, ABOUT_WAIT),
        Tool::new(
            "wait_for_requests",
            Reads,
            wait_for_many,
            "Wait for several captures that arrive after this call begins, oldest first. If time \
             runs out you get those that came.",
        ),
        Tool::new(
            "clear_requests",
            Changes,
            clear,
            "Delete an endpoint's captures, or its older ones. The endpoint stays.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct List {
    /// The endpoint's slug.
    pub(super) endpoint_slug: String,
    /// At most this many. Default: 25.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    /// Only from this moment on, in epoch milliseconds.
    pub(super) since: Option<Timestamp>,
    /// Only webhooks, or only mail.
    pub(super) kind: Option<RequestKind>,
}

impl List {
    pub(super) fn limit(&self) -> u32 {
        self.limit.unwrap_or(25)
    }
}

async fn list(account: Account, input: List) -> Result<Vec<Capture>> {
    let options =
        ListRequestsOptions { limit: Some(input.limit()), since: input.since, kind: input.kind };
    account.client.requests().list(&input.endpoint_slug, options).await.map(Capture::all)
}

#[derive(Deserialize, JsonSchema)]
struct Filters {
    /// Only this endpoint's.
    slug: Option<String>,
    /// Only this HTTP method.
    method: Option<String>,
    /// Only webhooks, or only mail.
    kind: Option<RequestKind>,
    /// Text in the path, the body or the headers, in any case.
    q: Option<String>,
    /// The earliest arrival.
    from: Option<TimeBound>,
    /// The latest arrival.
    to: Option<TimeBound>,
}

impl From<Filters> for SearchOptions {
    fn from(Filters { slug, method, kind, q, from, to }: Filters) -> Self {
        Self { slug, method, kind, q, from, to, ..Self::default() }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    filters: Filters,
    /// At most this many. Default: 50.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// How many to skip.
    #[schemars(range(max = 10_000))]
    offset: Option<u32>,
    /// The order of arrival. Default: desc.
    order: Option<SortOrder>,
}

async fn search(
    account: Account,
    Search { filters, limit, offset, order }: Search,
) -> Result<Vec<Capture>> {
    let options = SearchOptions { limit, offset, order, ..filters.into() };
    account.client.requests().search(options).await.map(Capture::all)
}

#[derive(Serialize, JsonSchema)]
struct Count {
    count: u64,
}

async fn count(account: Account, filters: Filters) -> Result<Count> {
    Ok(Count { count: account.client.requests().count(filters.into()).await? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct OneRequest {
    /// The capture's id.
    pub(super) request_id: String,
}

async fn get(account: Account, input: OneRequest) -> Result<Capture> {
    account.client.requests().get(&input.request_id).await.map(Capture::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Wait {
    /// The endpoint's slug.
    pub(super) endpoint_slug: String,
    /// How long to wait. Default: "30s".
    pub(super) timeout: Option<Millis>,
    /// The pause between polls, where the server has no stream. Best left out.
    pub(super) poll_interval: Option<Millis>,
    /// The earliest arrival that counts, in epoch milliseconds, such as the last receivedAt + 1.
    pub(super) since: Option<Timestamp>,
}

async fn wait_for_one(account: Account, input: Wait) -> Result<Capture> {
    let options =
        WaitOptions { since: input.since, ..account.wait(input.timeout, input.poll_interval) };
    account.client.requests().wait_for(&input.endpoint_slug, options).await.map(Capture::from)
}

#[derive(Deserialize, JsonSchema)]
struct WaitForMany {
    #[serde(flatten)]
    wait: Wait,
    /// How many to wait for.
    #[schemars(range(min = 1, max = 20))]
    count: u32,
    /// Only this HTTP method.
    method: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arrivals {
    requests: Vec<Capture>,
    complete: bool,
    timed_out: bool,
    expected_count: u32,
}

async fn wait_for_many(
    account: Account,
    WaitForMany { wait, count, method }: WaitForMany,
) -> Result<Arrivals> {
    let options = account.wait(wait.timeout, wait.poll_interval);
    let start = WatchOptions { since: wait.since, poll_interval: options.poll_interval };
    let watch = account.client.requests().watch(&wait.endpoint_slug, start).await?;
    let options = WaitOptions { matcher: method.map(match_method), ..options };
    let (requests, complete) = match watch.wait_for_all(count, options).await {
        Ok(requests) => (requests, true),
        Err(error) if error.kind() == ErrorKind::Timeout => (error.partial_results(), false),
        Err(error) => return Err(error),
    };
    Ok(Arrivals {
        requests: Capture::all(requests),
        complete,
        timed_out: !complete,
        expected_count: count,
    })
}

#[derive(Deserialize, JsonSchema)]
struct Clear {
    /// The endpoint's slug.
    slug: String,
    /// Only those older than this.
    before: Option<TimeBound>,
}

#[derive(Serialize, JsonSchema)]
struct Cleared {
    slug: String,
    cleared: bool,
    before: serde_json::Value,
}

async fn clear(account: Account, Clear { slug, before }: Clear) -> Result<Cleared> {
    account.client.requests().clear(&slug, ClearRequestsOptions { before }).await?;
    Ok(Cleared { slug, cleared: true, before: serde_json::json!(before) })
}
