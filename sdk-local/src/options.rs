//! How a server is configured.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::{
    Error, Result, Secret, Timestamp,
    pow::MAX_WORK_BITS,
    time::{Millis, optional_millis},
};

use crate::{TrustedProvider, clock::LAST_MOMENT};

const MIN_RETENTION_BYTES: u64 = 4 << 20;

/// The settings of a [`LocalServer`](crate::LocalServer). All are optional.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LocalServerOptions {
    /// The port of the API, on 127.0.0.1. Absent or 0: the one that `data` last used, or any.
    pub port: Option<u16>,
    /// The port of the capture URLs, chosen in the same way.
    pub capture_port: Option<u16>,
    /// The address that the capture port listens on; 127.0.0.1 by default.
    pub capture_bind: Option<IpAddr>,
    /// The port that takes mail over SMTP, on 127.0.0.1, chosen in the same way.
    pub smtp_port: Option<u16>,
    /// A file that keeps everything across restarts. Without it the server lives in memory.
    pub data: Option<PathBuf>,
    /// Applies the hosted service's rate limits and the quotas of its free plan.
    pub hosted_limits: bool,
    /// The zero bits that each proof of work needs; 18 by default.
    pub pow_difficulty: Option<u32>,
    /// The number of proofs in a challenge, from 1 to 64; 32 by default.
    pub pow_count: Option<u32>,
    /// The secret that signs challenges, to accept ones that were issued elsewhere.
    pub pow_secret: Option<Secret>,
    /// The audience of challenges; the base URL by default.
    pub pow_audience: Option<String>,
    /// The least time between claim polls, in whole seconds: 1 s, or 5 s with `hosted_limits`.
    #[serde(with = "optional_millis")]
    #[schemars(with = "Option<Millis>")]
    pub claim_interval: Option<Duration>,
    /// Refuses anonymous registration with `anonymous_not_enabled`.
    pub anonymous_disabled: bool,
    /// The identity providers whose assertions (ID-JAG) connect agents. Default: none.
    pub trusted_providers: Vec<TrustedProvider>,
    /// How long the AAuth provider's tokens last, from 1 s to a day. Default: 5 minutes.
    #[serde(with = "optional_millis")]
    #[schemars(with = "Option<Millis>")]
    pub agent_token_lifetime: Option<Duration>,
    /// The live endpoints of all sandboxes together, before `sandbox_full`; 200 by default.
    pub sandbox_pool: Option<u32>,
    /// The live sandboxes before `temporarily_unavailable`: any, or 500 with `hosted_limits`.
    pub max_sandboxes: Option<u32>,
    /// The agents of an account before `too_many_agents`: any, or 10 with `hosted_limits`.
    pub max_agents: Option<u32>,
    /// The captures of an account in one period: a billion, or 50 with `hosted_limits`.
    pub capture_quota: Option<u32>,
    /// The size past which the oldest captures go: 512 MiB in memory, no limit with `data`.
    pub retention_bytes: Option<u64>,
    /// What the server's clock shows at the start; this machine's time by default.
    pub start_time: Option<Timestamp>,
    /// Stops the server's clock, so that only `advance_clock` moves it.
    pub frozen_clock: bool,
}

impl LocalServerOptions {
    /// Refuses settings that the server could not honour.
    pub(crate) fn check(&self) -> Result<()> {
        let problem = if !(1..=64).contains(&self.pow_count()) {
            "pow_count must be from 1 to 64".into()
        } else if self.pow_difficulty() > self.max_pow_difficulty() {
            let (most, count) = (self.max_pow_difficulty(), self.pow_count());
            format!("pow_difficulty must be at most {most} with {count} proofs, or clients refuse")
        } else if self.claim_interval().subsec_nanos() != 0 {
            "claim_interval must be a whole number of seconds, as the protocol has it".into()
        } else if !(1..=86_400).contains(&self.agent_token_lifetime().as_secs()) {
            "agent_token_lifetime must be from 1 s to a day".into()
        } else if self.retention_bytes.is_some_and(|bytes| bytes < MIN_RETENTION_BYTES) {
            format!("retention_bytes must be at least {MIN_RETENTION_BYTES} (4 MiB)")
        } else if self.start_time.is_some_and(|at| at.as_millis() < 0 || at > LAST_MOMENT) {
            "start_time must be milliseconds since the epoch, before the year 9000".into()
        } else if self.data.as_ref().is_some_and(|path| path.as_os_str().is_empty()) {
            "data must be the path of a file; leave it out to keep nothing".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid_input(problem))
    }

    pub(crate) fn pow_difficulty(&self) -> u32 {
        self.pow_difficulty.unwrap_or(18)
    }

    pub(crate) fn pow_count(&self) -> u32 {
        self.pow_count.unwrap_or(32)
    }

    pub(crate) fn max_pow_difficulty(&self) -> u32 {
        MAX_WORK_BITS - self.pow_count().next_power_of_two().ilog2()
    }

    pub(crate) fn claim_interval(&self) -> Duration {
        self.claim_interval.unwrap_or(Duration::from_secs(if self.hosted_limits { 5 } else { 1 }))
    }

    pub(crate) fn agent_token_lifetime(&self) -> Duration {
        self.agent_token_lifetime.unwrap_or(Duration::from_secs(300))
    }

    pub(crate) fn sandbox_pool(&self) -> u32 {
        self.sandbox_pool.unwrap_or(200)
    }

    pub(crate) fn max_sandboxes(&self) -> u32 {
        self.max_sandboxes.unwrap_or(if self.hosted_limits { 500 } else { u32::MAX })
    }

    pub(crate) fn max_agents(&self) -> u32 {
        self.max_agents.unwrap_or(if self.hosted_limits { 10 } else { u32::MAX })
    }

    pub(crate) fn capture_quota(&self) -> u32 {
        self.capture_quota.unwrap_or(if self.hosted_limits { 50 } else { 1_000_000_000 })
    }

    pub(crate) fn retention_bytes(&self) -> Option<u64> {
        self.retention_bytes.or(self.data.is_none().then_some(512 << 20))
    }
}
