//! `whk mcp`: the MCP server on stdio, and adding it to an editor.

mod config_file;
mod editors;
mod entry;
mod setup;

use std::sync::Arc;

use clap::{Args, Subcommand};
use webhooks_cc::{API_KEY_ENV, ClientOptions, CredentialsFile};
use webhooks_cc_local::{LocalServer, LocalServerOptions, McpCall, McpHandler, Site};
use webhooks_cc_mcp::{Remote, SKILL};

use crate::context::Context;
use crate::failure::Outcome;

#[derive(Args)]
pub struct Mcp {
    #[command(subcommand)]
    command: Option<Command>,
    /// Use a server inside this process: no network, and nothing is kept
    #[arg(long, global = true, conflicts_with_all = ["api_url", "webhook_url"])]
    local: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Add this server to an editor's or an agent's configuration
    Setup(setup::Setup),
}

impl Mcp {
    pub async fn run(self, context: &Context) -> Outcome {
        match self.command {
            Some(Command::Setup(setup)) => setup.run(context, self.local),
            None if self.local => serve_locally().await,
            None => {
                let api_key = key_in_environment().map(Into::into);
                serve(ClientOptions { api_key, ..context.options() }).await
            }
        }
    }
}

/// Starts the local server with its remote MCP, OAuth, documents and inspector.
pub async fn start_site(options: LocalServerOptions) -> Outcome<LocalServer> {
    let remote = Remote::default();
    let mcp: McpHandler = Arc::new(move |McpCall { account, client, request }| {
        Box::pin(remote.clone().answer(account, client, request))
    });
    Ok(LocalServer::start_site(options, Site { mcp, skill: SKILL }).await?)
}

fn key_in_environment() -> Option<String> {
    std::env::var(API_KEY_ENV).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

/// Another server's key and saved connection play no part here.
async fn serve_locally() -> Outcome {
    let server = start_site(LocalServerOptions::default()).await?;
    // Stdout belongs to the agent, which must not be able to approve itself.
    anstream::eprintln!("To watch captures and approve the agent, open {}", server.person_url());
    serve(ClientOptions {
        base_url: Some(server.base_url().into()),
        webhook_url: Some(server.webhook_url().into()),
        credentials_file: Some(CredentialsFile::NONE),
        ..ClientOptions::default()
    })
    .await
}

async fn serve(options: ClientOptions) -> Outcome {
    Ok(webhooks_cc_mcp::serve(options, tokio::io::stdin(), tokio::io::stdout()).await?)
}
