//! `whk tunnel`: captures go on to a server on this machine, one at a time and in order.

use std::time::Instant;

use clap::Args;
use serde_json::json;
use webhooks_cc::{CreateEndpointOptions, Endpoint, ErrorKind, Request, TunnelTarget, WebhooksCC};

use super::emails::{Format, MailgunSigning};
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
    /// Whose webhook a mail is posted as
    #[arg(long, default_value = "json", ignore_case = true, value_name = "FORMAT")]
    email_format: Format,
    /// The path, under the target's, to which mail is posted
    #[arg(long, value_name = "PATH")]
    email_path: Option<String>,
    #[command(flatten)]
    signing: MailgunSigning,
    /// Forward no mail
    #[arg(long, conflicts_with_all = ["email_format", "email_path"])]
    no_email: bool,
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
        let takes_mail = !self.no_email && endpoint.email_address.is_some();
        let started = json!({
            "event": "started",
            "slug": endpoint.slug,
            "webhook_url": endpoint.url,
            "target": self.target.url(),
            "email_address": endpoint.email_address,
            "email_target": takes_mail.then(|| self.email_target()),
            "email_format": takes_mail.then_some(self.email_format),
        });
        output.event(&started, || {
            let (from, to) = (good(&endpoint.url), plain(self.target.url()));
            fields([
                ("Webhook URL", Some(from)),
                ("Forwarding to", Some(to)),
                ("Email address", endpoint.email_address.as_ref().filter(|_| takes_mail).map(good)),
                ("Mail goes to", takes_mail.then(|| plain(self.email_target()))),
            ])
        })?;
        output.note("Ctrl-C stops.\n");
        while let Some(request) = feed.next().await? {
            if request.is_email() && self.no_email {
                skip(&request, subject_of(client, &request).await, output)?;
            } else {
                self.forward(client, &request, output).await?;
            }
        }
        Ok(())
    }

    fn email_target(&self) -> String {
        self.target.url_for_email(self.email_path.as_deref().unwrap_or_default())
    }

    async fn forward(&self, client: &WebhooksCC, request: &Request, output: Output) -> Outcome {
        let started = Instant::now();
        let sending = async {
            let mut built = if request.is_email() {
                let options = self.signing.options(self.email_format);
                client
                    .emails()
                    .render(&request.id, options)
                    .await?
                    .addressed_to(self.email_target())
            } else {
                self.target.request_for(request)?
            };
            self.header.iter().for_each(|(name, value)| built.set_header(name, value));
            client.send_built(built).await
        };
        let (answer, duration_ms) = (sending.await, started.elapsed().as_millis());
        let mut line = json!({
            "event": "forwarded",
            "method": request.method,
            "path": request.path,
            "status": answer.as_ref().ok().map(|answer| answer.status),
            "duration_ms": duration_ms,
            "success": answer.is_ok(),
            "error": answer.as_ref().err().map(|error| error.message()),
        });
        if request.is_email() {
            line["kind"] = "email".into();
            line["subject"] = subject_of(client, request).await.into();
            line["format"] = json!(self.email_format);
        }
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

/// The stream's frames lack the parsed message. Its subject is only shown, so it may be missing.
async fn subject_of(client: &WebhooksCC, mail: &Request) -> Option<String> {
    match &mail.email {
        Some(message) => message.subject.clone(),
        None => client.emails().get(&mail.id).await.ok()?.email?.subject,
    }
}

fn skip(mail: &Request, subject: Option<String>, output: Output) -> Outcome {
    let line = json!({
        "event": "skipped",
        "reason": "email",
        "method": mail.method,
        "path": mail.path,
        "subject": subject,
    });
    output.event(&line, || dim(format_args!("Skipped an email to {}", mail.path)).to_string())
}
