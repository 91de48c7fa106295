use std::{sync::Mutex, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{Claimed, Client, answers::DEFAULT_POLL_INTERVAL};
use crate::{
    Error, ErrorKind, Result, Secret,
    process::lock,
    time::{Seconds, deadline_after},
};

pub(crate) const DEFAULT_CLAIM_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const SLOW_DOWN_STEP: Duration = Duration::from_secs(5);
const MIN_INTERVAL: Duration = Duration::from_millis(20);
/// The server reports an approval once, so a poll in flight may outlast the wait by this much.
const LAST_POLL_GRACE: Duration = Duration::from_secs(2);

/// How long and how often to poll for a claim.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WaitForClaimOptions {
    /// The pause between polls, in seconds. Default: 5.
    pub interval: Option<Seconds>,
    /// How long to wait. Default: 15 minutes.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
}

impl Client {
    /// Polls until the person answers, through network faults, 5xx, 429 and `slow_down`.
    pub async fn wait_for_claim(
        &self,
        claim_token: &Secret,
        options: WaitForClaimOptions,
    ) -> Result<Claimed> {
        let pace = ClaimPace::new(options.interval.map_or(DEFAULT_POLL_INTERVAL, |pause| pause.0));
        let timeout = options.timeout.unwrap_or(DEFAULT_CLAIM_TIMEOUT);
        wait_until_claimed(&pace, timeout, || self.collect_claim(claim_token)).await
    }
}

/// When the next poll is due. It outlives one wait, so that short waits in a row keep the pace.
pub(crate) struct ClaimPace(Mutex<Schedule>);

struct Schedule {
    interval: Duration,
    due: Instant,
    /// Whether a poll has failed since the server last said that nobody had answered.
    has_missed_answer: bool,
}

impl ClaimPace {
    pub(crate) fn new(interval: Duration) -> Self {
        let interval = interval.max(MIN_INTERVAL);
        Self(Mutex::new(Schedule { interval, due: Instant::now(), has_missed_answer: false }))
    }

    fn due(&self) -> Instant {
        lock(&self.0).due
    }

    /// Takes the poll that is due, unless another wait has just taken it.
    fn take_turn(&self) -> bool {
        let mut schedule = lock(&self.0);
        let is_due = schedule.due <= Instant::now();
        if is_due {
            schedule.due = deadline_after(schedule.interval);
        }
        is_due
    }

    fn record(&self, refusal: &Error) {
        let mut schedule = lock(&self.0);
        if refusal.has_code("slow_down") {
            schedule.interval = schedule.interval.saturating_add(SLOW_DOWN_STEP);
        }
        schedule.has_missed_answer |= refusal.may_pass();
        schedule.has_missed_answer &= !refusal.has_code("authorization_pending");
        let pause = schedule.interval.max(refusal.retry_after().unwrap_or_default());
        schedule.due = deadline_after(pause);
    }
}

/// Repeats `poll` until it succeeds, fails for good, or time runs out.
pub(crate) async fn wait_until_claimed<T, F>(
    pace: &ClaimPace,
    timeout: Duration,
    poll: impl Fn() -> F,
) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let deadline = deadline_after(timeout);
    let mut last_fault = None;
    while pace.due() <= deadline {
        sleep_until(pace.due()).await;
        if !pace.take_turn() {
            continue;
        }
        let refusal = match timeout_at(deadline + LAST_POLL_GRACE, poll()).await {
            Ok(Ok(claimed)) => return Ok(claimed),
            Ok(Err(refusal)) => refusal,
            Err(_) => break,
        };
        pace.record(&refusal);
        last_fault = match refusal.code() {
            Some("authorization_pending" | "slow_down") => None,
            Some("invalid_grant") if lock(&pace.0).has_missed_answer => return Err(approval_lost()),
            _ if refusal.may_pass() => Some(refusal),
            _ => return Err(refusal),
        };
    }
    sleep_until(deadline).await;
    Err(ran_out(timeout, last_fault))
}

fn approval_lost() -> Error {
    let message = "approval_lost: a poll's answer did not arrive and the claim is spent since; \
        the server reports an approval only once";
    Error::new(ErrorKind::AgentAuth, message)
        .with_status(400)
        .with_code("approval_lost")
        .with_hint("Connect again; endpoints that moved are in the account already")
}

fn ran_out(timeout: Duration, last_fault: Option<Error>) -> Error {
    let fault = last_fault.map(|fault| format!("; the last poll failed: {}", fault.message()));
    let message = format!(
        "timeout: nobody answered the claim within {}ms{}",
        timeout.as_millis(),
        fault.unwrap_or_default()
    );
    Error::new(ErrorKind::AgentAuth, message)
        .with_code("timeout")
        .with_timeout(timeout)
        .with_hint("Check that the person has the link and the code, then wait again")
}
