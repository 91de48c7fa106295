//! `whk serve`: the local server, until a signal ends it.

use std::convert::Infallible;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;
use webhooks_cc_local::{LocalServerOptions, TrustedProvider};

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{fields, good, plain};
use crate::signals::stop_requested;

/// As on the hosted service.
const CLAIM_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Serve {
    /// The port of the API and the pages, on loopback only; 0 picks a free one
    #[arg(long, default_value_t = 4040)]
    port: u16,
    /// The port of capture URLs (default: the next after --port, or a free one)
    #[arg(long, value_name = "PORT")]
    capture_port: Option<u16>,
    /// The address on which to take captures, such as 0.0.0.0 (default: loopback)
    #[arg(long, value_name = "ADDRESS")]
    capture_bind: Option<IpAddr>,
    /// The port that takes mail, on loopback only (default: two after --port, or a free one)
    #[arg(long, value_name = "PORT")]
    smtp_port: Option<u16>,
    /// Keep everything in this file across restarts (default: in memory)
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Apply the hosted service's rate limits and account quotas
    #[arg(long)]
    hosted_limits: bool,
    /// Take this identity provider's assertions (ID-JAG); repeatable
    #[arg(long, value_name = "ISSUER[=JWKS_URL]", value_parser = provider)]
    trust_provider: Vec<TrustedProvider>,
}

fn provider(text: &str) -> Result<TrustedProvider, Infallible> {
    let (issuer, keys) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b.into())));
    Ok(TrustedProvider { issuer: issuer.into(), jwks: None, jwks_uri: keys })
}

impl Serve {
    pub async fn run(self, context: &Context) -> Outcome {
        let stop = stop_requested()?;
        let port_after = |steps| self.port.checked_add(steps).filter(|_| self.port != 0);
        let options = LocalServerOptions {
            port: Some(self.port),
            capture_port: self.capture_port.or(port_after(1)),
            smtp_port: self.smtp_port.or(port_after(2)),
            capture_bind: self.capture_bind,
            data: self.data,
            hosted_limits: self.hosted_limits,
            trusted_providers: self.trust_provider,
            claim_interval: Some(CLAIM_INTERVAL),
            ..Default::default()
        };
        let server = super::mcp::start_site(options).await?;
        let addresses = json!({
            "base_url": server.base_url(),
            "webhook_url": server.webhook_url(),
            "api_key": server.api_key(),
            "person_url": server.person_url(),
            "smtp_port": server.smtp_port(),
        });
        context.output.event(&addresses, || {
            let listing = fields([
                ("Server", Some(plain(server.base_url()))),
                ("Captures", Some(plain(server.webhook_url()))),
                ("Mail (SMTP)", Some(plain(format!("127.0.0.1:{}", server.smtp_port())))),
                ("Remote MCP", Some(plain(format!("{}/mcp", server.base_url())))),
                ("Your browser", Some(good(server.person_url()))),
            ]);
            let (url, key) = (server.base_url(), server.api_key());
            format!("{listing}\n\nexport WHK_BASE_URL={url}\nexport WHK_API_KEY={key}")
        })?;
        context.output.note("\nCtrl-C stops.");
        stop.await;
        server.close().await;
        Ok(())
    }
}
