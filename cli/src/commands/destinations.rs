//! The commands for an endpoint's destinations.

use clap::{Args, Subcommand};
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};
use webhooks_cc::forwarding::{
    Destination, DestinationInput, DestinationPreview, DestinationTestResult,
    ListDestinationsOptions, PreviewDestinationOptions, TestDestinationOptions,
};

use crate::arguments::{EDITORS_JSON, data, header};
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};
use crate::output::{Cell, bad, bold, dim, fields, good, plain, printable, table, views};

#[derive(Subcommand)]
pub enum Command {
    /// List an endpoint's destinations, with their last 24 hours
    List { slug: String },
    /// Add a destination
    Add {
        slug: String,
        url: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Show a destination
    Get(Named),
    /// Change a destination
    Update {
        #[command(flatten)]
        named: Named,
        /// Where deliveries go
        #[arg(long)]
        url: Option<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Remove a destination; what waits for it fails
    Remove {
        #[command(flatten)]
        named: Named,
        /// Do not ask first
        #[arg(short, long)]
        force: bool,
    },
    /// Print the secret that signs its deliveries
    Secret {
        #[command(flatten)]
        named: Named,
        /// Replace it first
        #[arg(long)]
        rotate: bool,
    },
    /// Send it one delivery, whatever its filter says
    Test(Trial),
    /// Show what it would be sent
    Preview(Trial),
}

#[derive(Args)]
pub struct Named {
    slug: String,
    id: String,
}

#[derive(Args)]
pub struct Trial {
    #[command(flatten)]
    named: Named,
    /// The capture to use (default: the newest, or a sample)
    #[arg(long, value_name = "ID")]
    request: Option<String>,
}

#[derive(Args)]
pub struct Settings {
    /// Its name
    #[arg(long)]
    name: Option<String>,
    /// Whether anything is delivered
    #[arg(long)]
    enabled: Option<bool>,
    /// Whether it takes webhooks
    #[arg(long)]
    http: Option<bool>,
    /// Whether it takes mail
    #[arg(long)]
    email: Option<bool>,
    /// auto, as_received, json, template, chat, postmark, sendgrid, mailgun or cloudmailin
    #[arg(long)]
    format: Option<String>,
    /// Which captures it takes: {"conditions": [...]}, @file, or null for all
    #[arg(long, value_name = "JSON")]
    filter: Option<String>,
    /// What the format template sends: JSON with placeholders, or @file
    #[arg(long, value_name = "JSON")]
    body_template: Option<String>,
    /// What the format chat sends: text with placeholders
    #[arg(long, value_name = "TEXT")]
    message_template: Option<String>,
    /// The key that signs the format mailgun
    #[arg(long, value_name = "KEY")]
    mailgun_signing_key: Option<String>,
    /// A header to add; repeat it for more. They replace the saved ones
    #[arg(short = 'H', long, value_parser = header, value_name = "NAME:VALUE")]
    header: Vec<(String, String)>,
    /// Remove the saved headers
    #[arg(long, conflicts_with = "header")]
    clear_headers: bool,
    /// Whether a webhook that goes as received keeps its path
    #[arg(long)]
    append_path: Option<bool>,
    /// Whether each delivery waits for the one before it
    #[arg(long)]
    keep_order: Option<bool>,
    /// How long a failure is tried again: 0, 3600 or 86400
    #[arg(long, value_name = "SECONDS")]
    retry_seconds: Option<u32>,
    /// Skip captures that come sooner than this after a delivery
    #[arg(long, value_name = "SECONDS")]
    throttle_seconds: Option<u32>,
    /// Wait this long before each delivery
    #[arg(long, value_name = "SECONDS")]
    delay_seconds: Option<u32>,
    /// The path of the sender's own timestamp in the body
    #[arg(long, value_name = "PATH")]
    sent_field: Option<String>,
    /// Its place in the list, from 0
    #[arg(long)]
    position: Option<u32>,
}

impl Settings {
    fn into_input(self, url: Option<String>) -> Outcome<DestinationInput> {
        let headers =
            self.header.iter().map(|(name, value)| json!({ "name": name, "value": value }));
        let headers = (self.clear_headers || headers.len() > 0).then(|| headers.collect::<Value>());
        let plain = json!({
            "url": url,
            "name": self.name,
            "enabled": self.enabled,
            "http": self.http,
            "email": self.email,
            "format": self.format,
            "messageTemplate": self.message_template,
            "mailgunSigningKey": self.mailgun_signing_key,
            "headers": headers,
            "appendPath": self.append_path,
            "keepOrder": self.keep_order,
            "retrySeconds": self.retry_seconds,
            "throttleSeconds": self.throttle_seconds,
            "delaySeconds": self.delay_seconds,
            "sentField": self.sent_field,
            "position": self.position,
        });
        let mut members = plain.as_object().cloned().unwrap_or_default();
        members.retain(|_, value| !value.is_null());
        for (name, argument) in [("filter", self.filter), ("bodyTemplate", self.body_template)] {
            if let Some(argument) = argument {
                members.insert(name.into(), read_json(name, &argument)?);
            }
        }
        if members.is_empty() {
            return Err(Failure::new(Code::Usage, "Give at least one setting to change"));
        }
        Ok(DestinationInput::from_members(members)?)
    }
}

fn read_json(name: &str, argument: &str) -> Outcome<Value> {
    let refuse = |cause: String| Failure::new(Code::Usage, format!("The {name} is not {cause}"));
    let text = String::from_utf8(data(argument)?).map_err(|_| refuse("UTF-8".into()))?;
    let root = CstRootNode::parse(webhooks_cc::json::trim(&text), &EDITORS_JSON);
    let root = root.map_err(|error| refuse(format!("JSON: {error}")))?;
    root.to_serde_value().ok_or_else(|| refuse("JSON: it is empty".into()))
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let destinations = client.destinations();
        let destination = match self {
            Self::Add { slug, url, settings } => {
                destinations.create(&slug, settings.into_input(Some(url))?).await?
            }
            Self::Get(Named { slug, id }) => destinations.get(&slug, &id).await?,
            Self::Update { named: Named { slug, id }, url, settings } => {
                destinations.update(&slug, &id, settings.into_input(url)?).await?
            }
            Self::List { slug } => {
                let options = ListDestinationsOptions { summary: Some(true) };
                let all = destinations.list(&slug, options).await?;
                let titles =
                    ["ID", "NAME", "STATE", "FORMAT", "DELIVERED", "FAILED", "PENDING", "URL"];
                return output
                    .result(&all, || table(titles, all.iter().map(row), "No destinations."));
            }
            Self::Remove { named: Named { slug, id }, force } => {
                output.confirm(&format!("Remove the destination {id}"), force)?;
                destinations.delete(&slug, &id).await?;
                return output.result(&json!({ "deleted": id }), || format!("Removed {id}."));
            }
            Self::Secret { named: Named { slug, id }, rotate } => {
                let secret = match rotate {
                    true => destinations.rotate_secret(&slug, &id).await?,
                    false => destinations.secret(&slug, &id).await?,
                };
                return output.result(&json!({ "secret": secret }), || printable(secret.expose()));
            }
            Self::Test(Trial { named: Named { slug, id }, request }) => {
                let options = TestDestinationOptions { kind: None, request_id: request };
                let result = destinations.test(&slug, &id, options).await?;
                output.result(&result, || tested(&result))?;
                let failure = || Failure::new(Code::Error, "The test was not delivered");
                return result.delivered.then_some(()).ok_or_else(failure);
            }
            Self::Preview(Trial { named: Named { slug, id }, request }) => {
                let (destination_id, request_id) = (Some(id), request);
                let options =
                    PreviewDestinationOptions { destination_id, destination: None, request_id };
                let preview = destinations.preview(&slug, options).await?;
                preview.warnings.iter().for_each(|warning| output.note(plain(warning)));
                return output.result(&preview, || previewed(&preview));
            }
        };
        output.result(&destination, || shown(&destination))
    }
}

fn state(destination: &Destination) -> Cell {
    if destination.enabled { good("on") } else { dim("off") }
}

fn verdict(holds: bool) -> Option<Cell> {
    Some(if holds { good("yes") } else { bad("no") })
}

fn row(destination: &Destination) -> [Cell; 8] {
    let summary = destination.summary.clone().unwrap_or_default();
    [
        bold(&destination.id),
        plain(destination.name.as_deref().or(destination.role.as_deref()).unwrap_or_default()),
        state(destination),
        plain(&destination.format),
        plain(summary.last24h.delivered),
        plain(summary.last24h.failed),
        plain(summary.pending),
        plain(&destination.url),
    ]
}

fn shown(it: &Destination) -> String {
    let seconds = |count: u32| (count > 0).then(|| plain(format_args!("{count} s")));
    let headers: Vec<_> = it.headers.iter().map(|header| header.name.as_str()).collect();
    fields([
        ("ID", Some(bold(&it.id))),
        ("Name", it.name.as_ref().map(plain)),
        ("URL", Some(good(&it.url))),
        ("State", Some(state(it))),
        ("Webhooks", verdict(it.http)),
        ("Mail", verdict(it.email)),
        ("Format", Some(plain(&it.format))),
        ("Filter", it.filter.as_ref().map(|filter| plain(json!(filter)))),
        ("Headers", (!headers.is_empty()).then(|| plain(headers.join(", ")))),
        ("In order", verdict(true).filter(|_| it.keep_order)),
        ("Retries for", seconds(it.retry_seconds)),
        ("Throttle", seconds(it.throttle_seconds)),
        ("Delay", seconds(it.delay_seconds)),
    ])
}

fn tested(result: &DestinationTestResult) -> String {
    fields([
        ("Delivered", verdict(result.delivered)),
        ("Status", result.status.map(views::status)),
        ("Took", Some(plain(format_args!("{} ms", result.duration_ms)))),
        ("Error", result.error.as_ref().map(bad)),
        ("Answer", result.excerpt.as_ref().map(plain)),
        ("Passes the filter", verdict(result.filter_passes)),
    ])
}

fn previewed(preview: &DestinationPreview) -> String {
    let mut sections = vec![fields([
        ("Takes its kind", verdict(preview.takes_kind)),
        ("Passes the filter", verdict(preview.filter_passes)),
        ("Format", Some(plain(&preview.format))),
        ("Error", preview.error.as_ref().map(bad)),
    ])];
    if let Some(delivery) = &preview.delivery {
        let line = bold(format_args!("{} {}", delivery.method, delivery.url));
        let headers = delivery.headers.iter().map(|(name, it)| (name.as_str(), Some(plain(it))));
        sections.push(format!("{line}\n{}", fields(headers)));
        sections.extend(delivery.body.as_deref().map(printable));
    }
    sections.join("\n\n")
}
