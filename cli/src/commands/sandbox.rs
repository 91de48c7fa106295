//! `whk sandbox`: endpoints that need no account. No subcommand prompts.

use std::time::Duration;

use clap::{Args, Subcommand, value_parser};
use serde_json::json;
use webhooks_cc::credentials::{AgentSlot, SlotName, normalize_issuer};
use webhooks_cc::sandbox::{SandboxListOptions, SandboxOverview};
use webhooks_cc::{
    Error, SandboxClient, SandboxEndpoint, Timestamp, WaitOptions, WebhooksCC, parse_duration,
};

use super::connect::{Connect, summary};
use crate::arguments::moment;
use crate::context::{Context, Identity};
use crate::failure::{Code, Failure, Outcome};
use crate::output::{bold, fields, plain, table, views};

#[derive(Subcommand)]
pub enum Command {
    /// Create an endpoint, and first a sandbox if none is saved
    Create,
    /// List the endpoints and the sandbox's limits
    List,
    /// Show an endpoint
    Get { slug: String },
    /// Delete an endpoint and its captures
    Delete { slug: String },
    /// List an endpoint's captures, newest first
    Requests {
        slug: String,
        /// At most this many, from 1 to 100
        #[arg(long, value_parser = value_parser!(u32).range(1..=100))]
        limit: Option<u32>,
        /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago, such as 10m
        #[arg(long, value_parser = moment, value_name = "TIME")]
        since: Option<Timestamp>,
    },
    /// Show a capture
    Request { id: String },
    /// Wait for captures and show them, oldest first
    Wait(Wait),
    /// Show what is saved for this server, without asking it
    Status,
    /// Ask a person to connect this machine to their account
    Connect(Connect),
    /// Remove saved registrations. Nothing is revoked on the server
    Forget(Forget),
}

#[derive(Args)]
pub struct Wait {
    slug: String,
    /// How long to wait
    #[arg(long, default_value = "60s", value_parser = parse_duration, value_name = "DURATION")]
    timeout: Duration,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago (default: 5m)
    #[arg(long, value_parser = moment, value_name = "TIME")]
    since: Option<Timestamp>,
    /// How many to wait for, from 1 to 25
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=25))]
    count: u32,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Forget {
    /// The connection to an account
    #[arg(long)]
    claimed: bool,
    /// The sandbox
    #[arg(long)]
    sandbox: bool,
    /// Both
    #[arg(long)]
    all: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let output = context.output;
        match self {
            Self::Create => create(context).await,
            Self::List => list(context).await,
            Self::Get { slug } => {
                show(context, &saved(context).await?.endpoints().get(&slug).await?)
            }
            Self::Delete { slug } => {
                saved(context).await?.endpoints().delete(&slug).await?;
                output.result(&json!({"status": "deleted", "slug": slug}), || {
                    format!("Deleted {slug}.")
                })
            }
            Self::Requests { slug, limit, since } => {
                let options = SandboxListOptions { since, limit };
                let requests = saved(context).await?.requests().list(&slug, options).await?;
                output.result(&requests, || views::requests(&requests))
            }
            Self::Request { id } => {
                let request = saved(context).await?.requests().get(&id).await?;
                output.result(&request, || views::request(&request))
            }
            Self::Wait(wait) => wait.run(context).await,
            Self::Status => status(context),
            Self::Connect(connect) => connect.run(context).await,
            Self::Forget(forget) => forget.run(context),
        }
    }
}

async fn saved(context: &Context) -> Outcome<SandboxClient> {
    context.sandbox().await?.ok_or_else(|| {
        Failure::new(Code::NotLoggedIn, "no_sandbox: no sandbox is saved for this server")
            .with_hint(
                "Run `whk sandbox create`. After a claim, use `whk requests` or `whk listen`",
            )
    })
}

/// Whether the saved registration has ended. The client has then removed it from the file.
fn is_gone(error: &Error) -> bool {
    matches!(error.code(), Some("invalid_grant" | "sandbox_closed"))
}

async fn create(context: &Context) -> Outcome {
    let attempt =
        async || WebhooksCC::sandbox().options(context.options()).await?.endpoints().create().await;
    let creating = async {
        match attempt().await {
            Err(error) if is_gone(&error) => attempt().await,
            created => created,
        }
    };
    let endpoint = context.output.waiting("Creating an endpoint", creating).await?;
    show(context, &endpoint)?;
    let slug = plain(&endpoint.slug);
    context.output.note(format_args!("\nSend it a webhook, then run `whk sandbox wait {slug}`."));
    Ok(())
}

fn show(context: &Context, endpoint: &SandboxEndpoint) -> Outcome {
    context.output.result(endpoint, || {
        views::endpoint(endpoint, [("Captures", Some(plain(captures(endpoint))))])
    })
}

fn captures(endpoint: &SandboxEndpoint) -> String {
    format!("{} of {}", endpoint.request_count, endpoint.sandbox.request_limit)
}

async fn list(context: &Context) -> Outcome {
    let overview = match context.sandbox().await? {
        Some(sandbox) => match sandbox.endpoints().overview().await {
            Err(error) if is_gone(&error) => None,
            overview => Some(overview?),
        },
        None => None,
    };
    let Some(overview) = overview else {
        let text = || "No sandbox. `whk sandbox create` starts one.".into();
        return context.output.result(&json!({"endpoints": [], "sandbox": null}), text);
    };
    context.output.result(&overview, || {
        let SandboxOverview { endpoints, sandbox } = &overview;
        let rows = endpoints.iter().map(|it| [bold(&it.slug), plain(captures(it)), plain(&it.url)]);
        format!(
            "{}\n\n{} of {} endpoints and {} of {} captures are used. The sandbox ends at {}.",
            table(["SLUG", "CAPTURES", "URL"], rows, "No endpoints."),
            endpoints.len(),
            sandbox.max_endpoints,
            sandbox.budget.used,
            sandbox.budget.limit,
            views::time(sandbox.expires_at),
        )
    })
}

impl Wait {
    async fn run(self, context: &Context) -> Outcome {
        let sandbox = saved(context).await?;
        let options = WaitOptions { since: self.since, ..Default::default() }.timeout(self.timeout);
        let arrivals = sandbox.requests().wait_for_all(&self.slug, self.count, options);
        let requests = context.output.waiting("Waiting for a webhook", arrivals).await?;
        match requests.as_slice() {
            [request] => context.output.result(request, || views::request(request)),
            _ => context.output.result(&requests, || views::requests(&requests)),
        }
    }
}

fn status(context: &Context) -> Outcome {
    let (issuer, file) = (normalize_issuer(&context.base_url()?), context.credential_file());
    let identity = context.identity()?;
    let regular_commands = identity.as_ref().map_or("none", Identity::name);
    let (claimed, sandbox) = (context.slot(SlotName::Claimed)?, context.slot(SlotName::Sandbox)?);
    let report = json!({
        "issuer": issuer,
        "credential_file": file,
        "logged_in": matches!(identity, Some(Identity::ApiKey | Identity::Login(_))),
        "regular_commands": regular_commands,
        "claimed": claimed.as_ref().map(summary),
        "sandbox": sandbox.as_ref().map(summary),
    });
    let describe = |slot: Option<AgentSlot>| match slot {
        Some(AgentSlot { email, registration_id, assertion_expires, .. }) => {
            plain(format_args!("{}, until {assertion_expires}", email.unwrap_or(registration_id)))
        }
        None => plain("none"),
    };
    context.output.result(&report, || {
        fields([
            ("Server", Some(plain(issuer))),
            ("Credential file", file.map(plain)),
            ("Sandbox", Some(describe(sandbox))),
            ("Connection", Some(describe(claimed))),
            ("Other commands use", Some(plain(regular_commands))),
        ])
    })
}

impl Forget {
    fn run(self, context: &Context) -> Outcome {
        let (store, issuer) = (context.options().credential_store(), context.base_url()?);
        let mut removed = Vec::new();
        for (name, chosen) in [(SlotName::Claimed, self.claimed), (SlotName::Sandbox, self.sandbox)]
        {
            if (chosen || self.all) && store.load(&issuer, name).is_some() {
                if !store.remove(&issuer, name, None) {
                    return Err(Failure::new(Code::Error, "Could not change the credential file")
                        .with_hint("Check its permissions and the free space on its disk"));
                }
                removed.push(name.as_str());
            }
        }
        context.output.result(&json!({"status": "forgotten", "removed": removed}), || match removed
            .as_slice()
        {
            [] => "Nothing was saved.".into(),
            names => format!("Forgot: {}.", names.join(", ")),
        })
    }
}
