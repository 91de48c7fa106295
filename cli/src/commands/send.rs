//! The commands that send a request. Any answer is a result; only no answer is a failure.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use webhooks_cc::providers::{SignOptions, sign_again, template_metadata};
use webhooks_cc::{Body, BuiltRequest, Response, Secret, SendOptions, build_request};

use crate::arguments::{SIGNING_SECRET_ENV, data, header, require_provider, text_file};
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{bold, plain, printable, table, views};

#[derive(Subcommand)]
pub enum Command {
    /// Send a webhook to an endpoint, plain or signed as a provider would
    Send {
        slug: String,
        #[command(flatten)]
        webhook: Webhook,
    },
    /// Send a webhook to any URL. It needs no account
    SendTo {
        url: String,
        #[command(flatten)]
        webhook: Webhook,
    },
    /// Send a capture again, byte for byte
    Replay(Replay),
    /// List the providers that can be imitated, and their sample payloads
    Providers,
}

#[derive(Args)]
pub struct Webhook {
    /// The HTTP method
    #[arg(short = 'X', long, default_value = "POST")]
    method: String,
    /// A header; repeat it for more
    #[arg(short = 'H', long, value_parser = header, value_name = "NAME:VALUE")]
    header: Vec<(String, String)>,
    /// The body: text, @file, or @- for stdin (default: the provider's sample)
    #[arg(short, long, allow_hyphen_values = true)]
    data: Option<String>,
    #[command(flatten)]
    signing: Signing,
    /// Which of the provider's samples to send
    #[arg(long, requires = "provider")]
    template: Option<String>,
    /// The event's name, where it should differ from the sample's
    #[arg(long, requires = "provider")]
    event: Option<String>,
    /// Change a field of the sample or of a JSON body, such as data.object.amount=500; repeat it for more
    #[arg(long, value_parser = field, value_name = "PATH=VALUE", requires = "provider")]
    set: Vec<(String, Value)>,
}

#[derive(Args)]
struct Signing {
    /// Sign as this provider; `whk providers` lists them
    #[arg(long)]
    provider: Option<String>,
    /// The secret to sign with
    #[arg(long, env = SIGNING_SECRET_ENV, hide_env_values = true)]
    secret: Option<String>,
    /// A test private key, for Discord, SendGrid and PayPal
    #[arg(long, value_name = "FILE", requires = "provider")]
    private_key: Option<PathBuf>,
    /// The time to sign, in epoch seconds (default: now)
    #[arg(long, value_name = "SECONDS", requires = "provider")]
    timestamp: Option<i64>,
}

#[derive(Args)]
pub struct Replay {
    id: String,
    /// Where to send it. The capture's path and query are not added
    #[arg(long, default_value = "http://localhost:8080", value_name = "URL")]
    to: String,
    #[command(flatten)]
    signing: Signing,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (url, options) = match self {
            Self::Send { slug, webhook } => {
                let options = webhook.into_options()?;
                (context.capture_url(&slug).await?, options)
            }
            Self::SendTo { url, webhook } => (url, webhook.into_options()?),
            Self::Replay(replay) => return replay.run(context).await,
            Self::Providers => return providers(context),
        };
        report(context, &build_request(&url, &options)?.send(&context.options()).await?)
    }
}

pub fn report(context: &Context, answer: &Response) -> Outcome {
    let (status, body) = (answer.status, answer.text());
    let report = json!({"status": status, "statusText": answer.status_text, "body": body});
    context.output.result(&report, || {
        let text =
            format!("{} {}\n{}", views::status(status), answer.status_text, printable(&body));
        text.trim_end().to_owned()
    })
}

impl Webhook {
    fn into_options(self) -> Outcome<SendOptions> {
        let SignOptions { provider, secret, private_key, timestamp } =
            self.signing.into_options()?;
        let body = match self.data.as_deref().map(data).transpose()? {
            Some(bytes) if !self.set.is_empty() => {
                Some(Body::parse_json(&String::from_utf8_lossy(&bytes))?)
            }
            bytes => bytes.map(Body::from),
        };
        Ok(SendOptions {
            method: Some(self.method),
            headers: self.header.into_iter().collect(),
            body,
            provider,
            secret,
            private_key,
            timestamp,
            template: self.template,
            event: self.event,
            overrides: self.set.into_iter().collect(),
            message_id: None,
        })
    }
}

impl Signing {
    fn into_options(self) -> Outcome<SignOptions> {
        require_provider(&self.provider, &self.secret, "--provider")?;
        Ok(SignOptions {
            provider: self.provider,
            secret: self.secret.map(Secret::from),
            private_key: self.private_key.as_deref().map(text_file).transpose()?.map(Secret::from),
            timestamp: self.timestamp,
        })
    }
}

impl Replay {
    async fn run(self, context: &Context) -> Outcome {
        let signing = self.signing.into_options()?;
        let mut request = BuiltRequest::replay(&context.capture(&self.id).await?, &self.to)?;
        if signing.provider.is_some() {
            sign_again(&mut request, &signing)?;
        }
        let answer = request.send(&context.options()).await?;
        let (duration_ms, size) = (answer.elapsed.as_millis(), answer.body.len());
        let report = json!({
            "status": answer.status,
            "statusText": answer.status_text,
            "duration_ms": duration_ms,
            "bodySize": size,
        });
        context.output.result(&report, || {
            let status = views::status(answer.status);
            format!("{status} {}, {size} B in {duration_ms} ms", answer.status_text)
        })
    }
}

fn providers(context: &Context) -> Outcome {
    let providers: Vec<_> = template_metadata().into_values().collect();
    let rows = providers.iter().map(|it| [bold(&it.provider), plain(it.templates.join(", "))]);
    context.output.result(&providers, || table(["PROVIDER", "TEMPLATES"], rows, ""))
}

/// `path=value`. A value that is not JSON is text.
fn field(text: &str) -> Result<(String, Value), &'static str> {
    let (path, value) = text.split_once('=').ok_or("write it as path=value")?;
    Ok((path.trim().to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}
