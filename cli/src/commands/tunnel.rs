//! `whk tunnel`: captures go on to a server on this machine, one at a time and in order.

use std::time::Instant;

use clap::Args;
use serde_json::json;
use webhooks_cc::{CreateEndpointOptions, Endpoint, ErrorKind, Request, TunnelTarget, WebhooksCC};

use super::listen::Feed;
use crate::arguments::header;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Output, bad, bold, dim, fields, good, plain, views};
use crate::signals::stop_requested;

#[derive(Args)]
pub struct Tunnel {
    /// Where to forward to, such as 3000 or 3000/webhooks
    #[arg(value_name = "PORT[/PATH]")]
    target: TunnelTarget,
    /// Use this endpoint instead of creating one
    #[arg(long, value_name = "SLUG")]
    endpoint: Option<String>,
    /// Delete the endpoint at the end, if the tunnel created it
    #[arg(short, long)]
    ephemeral: bool,
    /// A header to set on each request; repeat it for more
    #[arg(short = 'H', long, value_parser = header, value_name = "NAME:VALUE")]
    header: Vec<(String, String)>,
}

impl Tunnel {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let endpoint = match &self.endpoint {
            Some(slug) => client.endpoints().get(slug).await?,
            None => {
                let mut options = CreateEndpointOptions::named("tunnel");
                // It then also goes away if the tunnel is killed.
                options.ephemeral = self.ephemeral.then_some(true);
                client.endpoints().create(options).await?
            }
        };
        let stop = stop_requested()?;
        let outcome = tokio::select! {
            () = stop => Ok(()),
            outcome = self.forward_all(&client, &endpoint, output) => match outcome {
                // The endpoint was deleted, so there is none to keep or remove.
                Ok(()) => return Ok(()),
                failed => failed,
            },
        };
        outcome.and(self.finish(&client, &endpoint.slug, output).await)
    }

    async fn forward_all(
        &self,
        client: &WebhooksCC,
        endpoint: &Endpoint,
        output: Output,
    ) -> Outcome {
        let feed = Feed::open(client, &endpoint.slug, None, output).await?;
        let started = json!({
            "event": "started",
            "slug": endpoint.slug,
            "webhook_url": endpoint.url,
            "target": self.target.url(),
            "email_address": endpoint.email_address,
            "email_target": null,
            "email_format": null,
        });
        output.event(&started, || {
            let (from, to) = (good(&endpoint.url), plain(self.target.url()));
            fields([("Webhook URL", Some(from)), ("Forwarding to", Some(to))])
        })?;
        output.note("Ctrl-C stops.\n");
        while let Some(request) = feed.next().await? {
            if request.is_email() {
                skip(&request, output)?;
            } else {
                self.forward(client, &request, output).await?;
            }
        }
        Ok(())
    }

    async fn forward(&self, client: &WebhooksCC, request: &Request, output: Output) -> Outcome {
        let started = Instant::now();
        let sending = async {
            let mut built = self.target.request_for(request)?;
            self.header.iter().for_each(|(name, value)| built.set_header(name, value));
            client.send_built(built).await
        };
        let (answer, duration_ms) = (sending.await, started.elapsed().as_millis());
        let line = json!({
            "event": "forwarded",
            "method": request.method,
            "path": request.path,
            "status": answer.as_ref().ok().map(|answer| answer.status),
            "duration_ms": duration_ms,
            "success": answer.is_ok(),
            "error": answer.as_ref().err().map(|error| error.message()),
        });
        output.event(&line, || {
            let result =
                answer.map_or_else(|error| bad(error.message()), |it| views::status(it.status));
            let (method, path) = (bold(&request.method), plain(&request.path));
            let (time, id) = (views::time(request.received_at), dim(&request.id));
            format!("{time}  {method} {path}  {result}  {duration_ms} ms  {id}")
        })
    }

    async fn finish(&self, client: &WebhooksCC, slug: &str, output: Output) -> Outcome {
        if self.endpoint.is_some() {
            return Ok(());
        }
        if !self.ephemeral {
            return output.event(&json!({"event": "endpoint_kept", "slug": slug}), || {
                format!("The endpoint stays. Use it again with --endpoint {}.", plain(slug))
            });
        }
        match client.endpoints().delete(slug).await {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

fn skip(email: &Request, output: Output) -> Outcome {
    let line = json!({
        "event": "skipped",
        "reason": "email",
        "method": email.method,
        "path": email.path,
        "subject": email.email.as_ref().map(|message| &message.subject),
    });
    output.event(&line, || dim(format_args!("Skipped an email to {}", email.path)).to_string())
}
