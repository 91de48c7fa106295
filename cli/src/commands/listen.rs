//! `whk listen`, and the live feed that `whk tunnel` also reads.

use std::time::Duration;

use clap::Args;
use serde_json::json;
use webhooks_cc::{Request, StreamEvent, SubscribeOptions, Subscription, Timestamp, WebhooksCC};

use crate::arguments::moment;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Output, bad, dim, good, plain, views};
use crate::signals::stop_requested;

/// The server sends a keepalive every 30 s.
const IDLE_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Args)]
pub struct Listen {
    slug: String,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago (default: now)
    #[arg(long, value_parser = moment, value_name = "TIME")]
    since: Option<Timestamp>,
}

impl Listen {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let feed = Feed::open(&client, &self.slug, self.since, output).await?;
        let url = client.endpoints().capture_url(&self.slug).await?;
        let stop = stop_requested()?;
        output.note(format_args!("Listening on {}. Ctrl-C stops.", good(url)));
        let printing = async {
            while let Some(request) = feed.next().await? {
                output.event(&request, || views::request_line(&request))?;
            }
            Ok(())
        };
        tokio::select! {
            () = stop => Ok(()),
            outcome = printing => outcome,
        }
    }
}

/// An endpoint's captures, each once and in order. It reports lost connections and never gives up.
pub struct Feed {
    subscription: Subscription,
    output: Output,
}

impl Feed {
    pub async fn open(
        client: &WebhooksCC,
        slug: &str,
        since: Option<Timestamp>,
        output: Output,
    ) -> Outcome<Self> {
        let options = SubscribeOptions {
            since,
            max_reconnect_attempts: Some(u32::MAX),
            idle_timeout: Some(IDLE_TIMEOUT),
            ..Default::default()
        };
        Ok(Self { subscription: client.requests().subscribe(slug, options).await?, output })
    }

    /// The next capture, or nothing once the endpoint is deleted.
    pub async fn next(&self) -> Outcome<Option<Request>> {
        while let Some(event) = self.subscription.next_event().await? {
            let (line, text) = match event {
                StreamEvent::Request(request) => return Ok(Some(*request)),
                StreamEvent::Reconnecting { attempt, delay, reason } => (
                    json!({
                        "event": "reconnecting",
                        "attempt": attempt,
                        "delay_ms": delay.as_millis(),
                        "reason": reason,
                    }),
                    plain(format_args!("Reconnecting (attempt {attempt}): {reason}")),
                ),
                StreamEvent::Reconnected => (json!({"event": "reconnected"}), dim("Reconnected.")),
                StreamEvent::EndpointDeleted => {
                    (json!({"event": "endpoint_deleted"}), bad("The endpoint was deleted."))
                }
                _ => continue,
            };
            self.output.event(&line, || text.to_string())?;
        }
        Ok(None)
    }
}
