//! Sending one try of a delivery.

use std::{
    fmt,
    time::{Duration, Instant},
};

use super::build::USER_AGENT;
use crate::{
    BuiltRequest, ClientOptions, Result, Timestamp,
    forwarding::DeliveryAttempt,
    transport::{Transport, read_up_to},
};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_EXCERPT: usize = 1024;

/// Sends deliveries over connections that it keeps. It follows no redirect.
pub struct Courier(Transport);

impl Courier {
    /// A courier that gives each try 15 seconds.
    pub fn new() -> Result<Self> {
        let (timeout, user_agent) = (Some(TIMEOUT), Some(USER_AGENT.into()));
        Transport::new(&ClientOptions { timeout, user_agent, ..ClientOptions::default() }).map(Self)
    }

    /// Sends once. The attempt has an `error` unless the answer was 2xx.
    pub async fn send(&self, request: BuiltRequest, now: Timestamp) -> DeliveryAttempt {
        let mut attempt = DeliveryAttempt { attempted_at: now, ..DeliveryAttempt::default() };
        let started = Instant::now();
        let exchange = async {
            let mut answer = self.0.execute(request.into_http()?).await?;
            attempt.status = Some(answer.status().as_u16());
            let (body, _) = read_up_to(&mut answer, MAX_EXCERPT).await?;
            attempt.response_excerpt =
                (!body.is_empty()).then(|| String::from_utf8_lossy(&body).into_owned());
            Ok(())
        };
        let outcome = self.0.timed(exchange).await;
        attempt.duration_ms = started.elapsed().as_millis() as u32;
        // The status decides, even if the body after it never ends.
        attempt.error = match attempt.status {
            Some(200..300) => None,
            Some(status @ 300..400) => Some(format!("HTTP {status}; redirects are not followed")),
            Some(status) => Some(format!("HTTP {status}")),
            None => outcome.err().map(|error| error.message().to_owned()),
        };
        attempt
    }
}

impl fmt::Debug for Courier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Courier").finish_non_exhaustive()
    }
}
