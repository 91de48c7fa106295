use serde::{Deserialize, Serialize};

use super::{SandboxClient, SandboxFeed, endpoints::endpoint_path};
use crate::{
    Error, Request, Result, Timestamp, WaitOptions, Watch, WatchOptions,
    transport::{Call, path_segment},
    waits::{Source, Start},
};

/// Which of an endpoint's captures to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SandboxListOptions {
    /// Only those that arrived at or after this moment.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// At most this many, the newest. Default and most: 100.
    pub limit: Option<u32>,
}

/// The sandbox's captures.
#[derive(Debug, Clone, Copy)]
pub struct SandboxRequests<'a>(&'a SandboxClient);

impl SandboxClient {
    /// The sandbox's captures.
    pub fn requests(&self) -> SandboxRequests<'_> {
        SandboxRequests(self)
    }
}

impl SandboxRequests<'_> {
    /// An endpoint's captures, newest first.
    pub async fn list(self, slug: &str, options: SandboxListOptions) -> Result<Vec<Request>> {
        self.0.read(list_call(slug, &options)?).await
    }

    /// One capture.
    pub async fn get(self, id: &str) -> Result<Request> {
        let id = path_segment("request id", id)?;
        self.0.read(Call::get(format!("/api/agent/sandbox/requests/{id}"))).await
    }

    /// The oldest capture that matches, waiting for it if need be.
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
        let most = self.0.registration().sandbox.max_requests_per_endpoint;
        if count > most {
            let message = format!("A sandbox endpoint takes only {most} captures, not {count}");
            return Err(Error::invalid_input(message)
                .with_code("count_out_of_range")
                .with_hint("Wait for fewer, or connect an account"));
        }
        let start = Start::for_wait(options.since);
        let feed = SandboxFeed::new(self.0, slug, start, options.poll_interval)?;
        Watch::single_use(slug, Source::Sandbox(feed)).wait_for_all(count, options).await
    }

    /// A cursor from now on, or from `since`. Each wait on it gets the next match.
    pub async fn watch(self, slug: &str, options: WatchOptions) -> Result<Watch> {
        let start = Start::At(options.since.unwrap_or_default());
        let mut feed = SandboxFeed::new(self.0, slug, start, options.poll_interval)?;
        if options.since.is_none() {
            feed.skip_existing().await?;
        }
        Ok(Watch::new(slug, Source::Sandbox(feed)))
    }
}

pub(super) fn list_call(slug: &str, options: &SandboxListOptions) -> Result<Call> {
    Ok(Call::get(format!("{}/requests", endpoint_path(slug)?))
        .query("since", options.since.map(Timestamp::as_millis))
        .query("limit", options.limit))
}
