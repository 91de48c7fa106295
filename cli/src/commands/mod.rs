//! The commands and the flags that all of them take.

mod aauth;
mod auth;
mod connect;
mod deliveries;
mod destinations;
mod emails;
mod endpoints;
mod listen;
mod mcp;
mod requests;
mod sandbox;
mod send;
mod serve;
mod teams;
mod tunnel;
mod usage;
mod verify;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::context::Context;
use crate::failure::Outcome;

/// Capture, inspect, send and verify webhooks with webhooks.cc.
#[derive(Parser)]
#[command(name = "whk", bin_name = "whk", version)]
#[command(after_help = "With no account and no key, start with `whk sandbox create`.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print results, and errors on stderr, as JSON
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    /// The server (default: WHK_BASE_URL, WHK_API_URL, then the hosted service)
    #[arg(long, global = true, value_name = "URL", help_heading = GLOBAL)]
    pub api_url: Option<String>,
    /// The origin of capture URLs (default: WHK_WEBHOOK_URL, then what the server reports)
    #[arg(long, global = true, value_name = "URL", help_heading = GLOBAL)]
    pub webhook_url: Option<String>,
    /// Print no colour, as with NO_COLOR
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub no_color: bool,
    // Scripts for the official `whk` pass this to get help instead of its full-screen interface.
    #[arg(long, global = true, hide = true)]
    nogui: bool,
}

const GLOBAL: &str = "Global options";

#[derive(Subcommand)]
pub enum Command {
    /// Capture webhooks with no account
    #[command(subcommand)]
    Sandbox(sandbox::Command),
    /// Run a webhooks.cc server on this machine
    Serve(serve::Serve),
    /// Give an AI agent these tools, as an MCP server on stdio
    Mcp(mcp::Mcp),
    /// Log in to an account, or out
    #[command(subcommand)]
    Auth(auth::Command),
    /// Sign requests as an AAuth agent
    #[command(subcommand)]
    Aauth(aauth::Command),
    #[command(flatten)]
    Endpoints(endpoints::Command),
    /// List, search, export and clear captures
    #[command(subcommand)]
    Requests(requests::Command),
    /// Wait for mail, and read its code and link
    #[command(subcommand)]
    Emails(emails::Command),
    /// Print an endpoint's captures as they arrive
    Listen(listen::Listen),
    /// Forward captures to a port on this machine
    Tunnel(tunnel::Tunnel),
    #[command(flatten)]
    Send(send::Command),
    /// Check the signature of a capture, or of a body and its headers
    Verify(verify::Verify),
    /// Have the server deliver an endpoint's captures to other URLs
    #[command(subcommand)]
    Destinations(Box<destinations::Command>),
    /// See how deliveries went, and repeat them
    #[command(subcommand)]
    Deliveries(deliveries::Command),
    /// Share endpoints with teams, and answer invitations
    #[command(subcommand)]
    Teams(teams::Command),
    /// Show how much of the quota is spent
    Usage,
    /// Print a shell's completion script
    Completions { shell: Shell },
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Sandbox(command) => command.run(context).await,
            Self::Serve(command) => command.run(context).await,
            Self::Mcp(command) => command.run(context).await,
            Self::Aauth(command) => command.run(context).await,
            Self::Auth(command) => command.run(context).await,
            Self::Endpoints(command) => command.run(context).await,
            Self::Requests(command) => command.run(context).await,
            Self::Emails(command) => command.run(context).await,
            Self::Listen(command) => command.run(context).await,
            Self::Tunnel(command) => command.run(context).await,
            Self::Send(command) => command.run(context).await,
            Self::Verify(command) => command.run(context).await,
            Self::Destinations(command) => command.run(context).await,
            Self::Deliveries(command) => command.run(context).await,
            Self::Teams(command) => command.run(context).await,
            Self::Usage => usage::run(context).await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "whk", &mut script);
                context.output.exact(&String::from_utf8_lossy(&script))
            }
        }
    }
}
