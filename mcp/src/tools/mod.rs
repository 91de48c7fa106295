//! The tools, each defined once for every transport.
//!
//! To add one, write a struct for its arguments and an `async fn`, and give them a row in the
//! `tools()` of their file. Doc comments on the fields become the descriptions that agents read,
//! and `#[schemars(range, length)]` bounds are enforced.

mod account;
mod analysis;
mod connect;
mod definition;
mod emails;
mod endpoints;
mod forwarding;
mod payload_types;
mod requests;
mod sandbox;
mod schemas;
mod sending;

use std::{sync::LazyLock, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use webhooks_cc::{Error, Result, WaitOptions, WebhooksCC, time::Millis};

use self::definition::{Effect, Tool, ToolSet};
use crate::session::Session;

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
/// Proxies and clients give up on an HTTP call after about a minute.
const MAX_REMOTE_WAIT: Duration = Duration::from_secs(50);
const MIN_REMOTE_POLL: Duration = Duration::from_secs(1);

pub(crate) static SANDBOX_TOOLS: LazyLock<ToolSet<Session>> =
    LazyLock::new(|| [sandbox::tools(), connect::tools()].into_iter().flatten().collect());

pub(crate) static ACCOUNT_TOOLS: LazyLock<ToolSet<Account>> =
    LazyLock::new(|| account_tools().collect());

/// Without the tools whose purpose is to call a URL of the caller's choice.
pub(crate) static REMOTE_TOOLS: LazyLock<ToolSet<Account>> =
    LazyLock::new(|| account_tools().filter(|tool| !tool.is_local_only()).collect());

fn account_tools() -> impl Iterator<Item = Tool<Account>> {
    [
        endpoints::tools(),
        requests::tools(),
        emails::tools(),
        analysis::tools(),
        payload_types::tools(),
        sending::tools(),
        forwarding::tools(),
        account::tools(),
    ]
    .into_iter()
    .flatten()
}

/// What an account's tools work with.
#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) client: WebhooksCC,
    /// Whether the call came over HTTP, from someone who need not own this machine.
    pub(crate) is_remote: bool,
}

impl Account {
    /// Options for a wait, within what the transport allows.
    fn wait(&self, timeout: Option<Millis>, poll_interval: Option<Millis>) -> WaitOptions {
        let mut options = wait(timeout, poll_interval);
        if self.is_remote {
            let pause = options.poll_interval.unwrap_or_default();
            options.poll_interval = Some(pause.clamp(MIN_REMOTE_POLL, MAX_REMOTE_WAIT));
            options.timeout = options.timeout.min(Some(MAX_REMOTE_WAIT));
        }
        options
    }

    /// Passes on an optional URL to post to, unless the caller is remote.
    fn target(&self, url: Option<String>) -> Result<Option<String>> {
        if self.is_remote && url.is_some() {
            return Err(Error::invalid_input("The remote server posts to no targetUrl").with_hint(
                "Leave it out, or use `whk mcp` on the machine that reaches the target",
            ));
        }
        Ok(url)
    }
}

fn wait(timeout: Option<Millis>, poll_interval: Option<Millis>) -> WaitOptions {
    WaitOptions {
        timeout: Some(timeout.map_or(DEFAULT_WAIT, |it| it.0)),
        poll_interval: poll_interval.map(|it| it.0),
        ..WaitOptions::default()
    }
}

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
struct OneEndpoint {
    /// The endpoint's slug.
    slug: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_remote_waits_are_bounded() {
        let seconds = |count| Some(Millis(Duration::from_secs(count)));
        let bounds = |is_remote, timeout, poll| {
            let account = Account { client: WebhooksCC::new("whcc_unused").unwrap(), is_remote };
            let options = account.wait(timeout, poll);
            (options.timeout.map(Millis), options.poll_interval.map(Millis))
        };
        assert_eq!(bounds(true, None, None), (seconds(30), seconds(1)));
        assert_eq!(bounds(true, seconds(600), seconds(600)), (seconds(50), seconds(50)));
        assert_eq!(bounds(false, seconds(600), None), (seconds(600), None));
    }
}
