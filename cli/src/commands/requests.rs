//! `whk requests`: an account's captures.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use serde_json::json;
use webhooks_cc::inspect::{ExportFormat, ExportRequestsOptions, RequestsExport};
use webhooks_cc::requests::{Requests, SortOrder};
use webhooks_cc::time::TimeBound;
use webhooks_cc::{
    ClearRequestsOptions, ListRequestsOptions, PageOptions, SearchOptions, Timestamp,
};

use crate::arguments::moment;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{Output, plain, views};

#[derive(Subcommand)]
pub enum Command {
    /// List an endpoint's captures, newest first
    List(List),
    /// Show a capture
    Get { id: String },
    /// Find captures in any of the account's endpoints
    Search {
        #[command(flatten)]
        filters: Filters,
        /// At most this many, from 1 to 200
        #[arg(long, default_value_t = 50, value_parser = value_parser!(u32).range(1..=200))]
        limit: u32,
        /// How many to skip, at most 10,000
        #[arg(long, default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000))]
        offset: u32,
        /// The order of arrival
        #[arg(long, default_value = "desc", ignore_case = true)]
        order: Order,
    },
    /// Count the captures that a search would find
    Count(Filters),
    /// Delete an endpoint's captures
    Clear {
        slug: String,
        /// Only those older than epoch milliseconds, an ISO time, or a duration such as 7d
        #[arg(long, value_name = "TIME")]
        before: Option<TimeBound>,
        /// Do not ask first
        #[arg(short, long)]
        force: bool,
    },
    /// Write an endpoint's captures as HAR or as curl commands
    Export(Export),
}

#[derive(Args)]
pub struct List {
    slug: String,
    /// At most this many, from 1 to 1000
    #[arg(long, default_value_t = 25, value_parser = value_parser!(u32).range(1..=1000))]
    limit: u32,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago, such as 10m
    #[arg(long, value_parser = moment, value_name = "TIME", conflicts_with = "cursor")]
    since: Option<Timestamp>,
    /// Read in pages: give no value for the first, then each page's cursor
    #[arg(long, num_args = 0..=1, default_missing_value = "")]
    cursor: Option<String>,
}

#[derive(Args)]
pub struct Filters {
    /// Only this endpoint's
    #[arg(long)]
    slug: Option<String>,
    /// Only this method
    #[arg(long)]
    method: Option<String>,
    /// Text in the path, the body or the headers, in any case
    #[arg(short, long, value_name = "TEXT")]
    q: Option<String>,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago, such as 1h
    #[arg(long, value_name = "TIME")]
    from: Option<TimeBound>,
    /// The latest arrival
    #[arg(long, value_name = "TIME")]
    to: Option<TimeBound>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Order {
    Asc,
    Desc,
}

#[derive(Args)]
pub struct Export {
    slug: String,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// At most this many, the newest
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago, such as 10m
    #[arg(long, value_parser = moment, value_name = "TIME")]
    since: Option<Timestamp>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Har,
    Curl,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let requests = client.requests();
        match self {
            Self::List(list) => list.run(requests, output).await,
            Self::Get { id } => {
                let request = requests.get(&id).await?;
                output.result(&request, || views::request(&request))
            }
            Self::Search { filters, limit, offset, order } => {
                let order = Some(match order {
                    Order::Asc => SortOrder::Asc,
                    Order::Desc => SortOrder::Desc,
                });
                let options = SearchOptions {
                    limit: Some(limit),
                    offset: Some(offset),
                    order,
                    ..filters.into()
                };
                let (found, total) =
                    tokio::try_join!(requests.search(options.clone()), requests.count(options))?;
                output.result(&json!({"requests": found, "total": total}), || {
                    format!("{}\n\nShowing {} of {total}.", views::requests(&found), found.len())
                })
            }
            Self::Count(filters) => {
                let count = requests.count(filters.into()).await?;
                output.result(&json!({ "count": count }), || count.to_string())
            }
            Self::Clear { slug, before, force } => {
                let which = if before.is_some() { "the older" } else { "all" };
                output.confirm(&format!("Delete {which} captures of {slug}"), force)?;
                requests.clear(&slug, ClearRequestsOptions { before }).await?;
                output.result(&json!({"cleared": true, "slug": slug}), || match before {
                    Some(before) => {
                        let moment = views::time(before.resolve(Timestamp::now()));
                        format!("Cleared what {slug} captured before {moment}.")
                    }
                    None => format!("Cleared {slug}."),
                })
            }
            Self::Export(export) => export.run(requests, output).await,
        }
    }
}

impl From<Filters> for SearchOptions {
    fn from(Filters { slug, method, q, from, to }: Filters) -> Self {
        Self { slug, method, q, from, to, ..Self::default() }
    }
}

impl List {
    async fn run(self, requests: Requests<'_>, output: Output) -> Outcome {
        let limit = Some(self.limit);
        let Some(cursor) = self.cursor else {
            let options = ListRequestsOptions { limit, since: self.since, kind: None };
            let found = requests.list(&self.slug, options).await?;
            let report = json!({"requests": found, "count": found.len()});
            return output.result(&report, || views::requests(&found));
        };
        let cursor = Some(cursor).filter(|cursor| !cursor.is_empty());
        let page =
            requests.list_paginated(&self.slug, PageOptions { limit, cursor, kind: None }).await?;
        let report = json!({"requests": page.items, "nextCursor": page.cursor});
        output.result(&report, || views::requests(&page.items))?;
        page.cursor
            .inspect(|next| output.note(format_args!("\nNext page: --cursor {}", plain(next))));
        Ok(())
    }
}

impl Export {
    async fn run(self, requests: Requests<'_>, output: Output) -> Outcome {
        let format = match self.format {
            Format::Har => ExportFormat::Har,
            Format::Curl => ExportFormat::Curl,
        };
        // An export's `since` is exclusive, and that of every other command is not.
        let since = self.since.map(|since| since - Duration::from_millis(1));
        let options = ExportRequestsOptions { format, limit: Some(self.limit), since };
        let export = requests.export(&self.slug, options).await?;
        let (count, text) = match &export {
            RequestsExport::Curl(commands) => (commands.len(), commands.join("\n\n") + "\n"),
            RequestsExport::Har(archive) => {
                (archive["log"]["entries"].as_array().map_or(0, Vec::len), format!("{archive:#}\n"))
            }
        };
        if count == self.limit as usize {
            output.note(format_args!("These are the newest {count}; raise --limit for any more."));
        }
        let Some(path) = self.output else {
            return if output.json {
                output.result(&export, String::new)
            } else {
                output.exact(&text)
            };
        };
        let file = path.display().to_string();
        std::fs::write(&path, text)
            .map_err(|cause| Failure::io(format!("write {file}"), &cause))?;
        let report = json!({"exported": count, "file": file});
        output.result(&report, || format!("Exported {count} to {}.", plain(&file)))
    }
}
