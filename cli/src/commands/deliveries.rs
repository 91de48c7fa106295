//! The commands for the delivery log.

use clap::Subcommand;
use webhooks_cc::forwarding::{
    DeliveryState, DeliveryStatus, ForwardingDelivery, ListDeliveriesOptions, RedeliverOptions,
};

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Cell, bad, dim, fields, good, plain, table, views};

#[derive(Subcommand)]
pub enum Command {
    /// List an endpoint's deliveries, newest first
    List {
        slug: String,
        /// How many, at most 100
        #[arg(long, default_value_t = 25)]
        limit: u32,
        /// Only those in this state
        #[arg(long, value_parser = ["all", "pending", "failed", "skipped"])]
        status: Option<String>,
        /// Only those to this destination
        #[arg(long, value_name = "ID")]
        destination: Option<String>,
        /// Only those older than the entry with this cursor
        #[arg(long, value_name = "CURSOR")]
        before: Option<String>,
    },
    /// Count an endpoint's deliveries
    Summary { slug: String },
    /// Show one capture's deliveries, with every try
    Get { request_id: String },
    /// Queue a capture again
    Redeliver {
        request_id: String,
        /// Only to this destination
        #[arg(long, value_name = "ID")]
        destination: Option<String>,
    },
    /// Queue an endpoint's failed deliveries again
    RedeliverFailed {
        slug: String,
        /// Only those to this destination
        #[arg(long, value_name = "ID")]
        destination: Option<String>,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let forwarding = client.forwarding();
        match self {
            Self::List { slug, limit, status, destination: destination_id, before } => {
                let options =
                    ListDeliveriesOptions { limit: Some(limit), status, before, destination_id };
                let log = forwarding.deliveries(&slug, options).await?;
                let rows = log.iter().map(|entry| &entry.state).map(|it| {
                    let error = plain(it.last_error.as_deref().unwrap_or_default());
                    let (request, queued) = (plain(&it.request_id), views::time(it.created_at));
                    [request, queued, status_of(it), plain(it.attempts), destination_of(it), error]
                });
                let titles = ["REQUEST", "QUEUED", "STATUS", "TRIES", "DESTINATION", "ERROR"];
                output.result(&log, || table(titles, rows, "No deliveries."))
            }
            Self::Summary { slug } => {
                let summary = forwarding.summary(&slug).await?;
                let counts = [
                    ("Delivered in 24 h", summary.last24h.delivered),
                    ("Failed in 24 h", summary.last24h.failed),
                    ("Pending", summary.pending),
                    ("Failed", summary.failed),
                    ("Total", summary.total),
                ];
                output.result(&summary, || fields(counts.map(|(name, it)| (name, Some(plain(it))))))
            }
            Self::Get { request_id } => {
                let all = forwarding.request_deliveries(&request_id).await?;
                output.result(&all, || match all.as_slice() {
                    [] => "No deliveries.".into(),
                    all => all.iter().map(with_tries).collect::<Vec<_>>().join("\n\n"),
                })
            }
            Self::Redeliver { request_id, destination: destination_id } => {
                let queued = forwarding.redeliver(&request_id, RedeliverOptions { destination_id });
                output.result(&queued.await?, || "Queued.".into())
            }
            Self::RedeliverFailed { slug, destination: destination_id } => {
                let options = RedeliverOptions { destination_id };
                let all = forwarding.redeliver_failed(&slug, options).await?;
                output.result(&all, || format!("Queued {}.", all.queued))
            }
        }
    }
}

fn status_of(delivery: &DeliveryState) -> Cell {
    let name = delivery.status.as_str();
    match delivery.status {
        DeliveryStatus::Succeeded => good(name),
        DeliveryStatus::Failed => bad(name),
        DeliveryStatus::Pending => plain(name),
        DeliveryStatus::Skipped => dim(name),
    }
}

fn destination_of(delivery: &DeliveryState) -> Cell {
    match &delivery.destination {
        Some(it) => plain(it.name.as_ref().or(it.url.as_ref()).unwrap_or(&it.id)),
        None => dim("deleted"),
    }
}

fn with_tries(ForwardingDelivery { state, attempt_log, .. }: &ForwardingDelivery) -> String {
    let facts = fields([
        ("Destination", Some(destination_of(state))),
        ("Status", Some(status_of(state))),
        ("Error", state.last_error.as_ref().map(plain)),
        ("Next try", state.next_attempt_at.map(views::time)),
    ]);
    let rows = attempt_log.iter().map(|it| {
        let answer = it.response_excerpt.as_deref().or(it.error.as_deref()).unwrap_or_default();
        let status = it.status.map_or_else(|| bad("none"), views::status);
        let took = plain(format_args!("{} ms", it.duration_ms));
        [views::time(it.attempted_at), status, took, plain(format_args!("{answer:.100}"))]
    });
    format!("{facts}\n{}", table(["TRIED", "STATUS", "TOOK", "ANSWER"], rows, "No tries."))
}
