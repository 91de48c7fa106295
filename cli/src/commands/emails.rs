//! `whk emails`: the mail that an account's endpoints capture.

use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use serde::Serialize;
use serde_json::json;
use webhooks_cc::email::{
    ListEmailsOptions, RenderEmailOptions, RenderFormat, SendTestEmailOptions, WaitForEmailOptions,
    extract_from_email,
};
use webhooks_cc::{EmailCriteria, Field, Request, Timestamp, WaitOptions, parse_duration};

use crate::arguments::moment;
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};
use crate::output::{Output, plain, views};

#[derive(Subcommand)]
pub enum Command {
    /// Print an endpoint's address
    Address(Recipient),
    /// List an endpoint's mail, newest first
    List {
        #[command(flatten)]
        query: Query,
        /// How many of the newest mails to look through, from 1 to 1000
        #[arg(long, default_value_t = 25, value_parser = value_parser!(u32).range(1..=1000))]
        limit: u32,
    },
    /// Show a mail
    Get {
        id: String,
        #[command(flatten)]
        shown: Shown,
    },
    /// Show the newest mail that matches
    Latest {
        #[command(flatten)]
        query: Query,
        #[command(flatten)]
        shown: Shown,
    },
    /// Show the oldest mail that matches, of the last 5 minutes or yet to come
    Wait {
        #[command(flatten)]
        query: Query,
        /// How long to wait
        #[arg(long, default_value = "60s", value_parser = parse_duration, value_name = "DURATION")]
        timeout: Duration,
        #[command(flatten)]
        shown: Shown,
    },
    /// Have an endpoint capture a sample mail
    SendTest(Recipient),
    /// Print a mail as the body of a webhook
    Render {
        id: String,
        /// Whose webhook to imitate
        #[arg(long, default_value = "json", ignore_case = true)]
        format: Format,
        #[command(flatten)]
        signing: MailgunSigning,
    },
}

#[derive(Args)]
pub struct Recipient {
    slug: String,
    /// What follows the + in the address
    #[arg(long)]
    tag: Option<String>,
}

#[derive(Args)]
pub struct Query {
    #[command(flatten)]
    recipient: Recipient,
    /// Part of the subject, in the same case
    #[arg(long, value_name = "TEXT")]
    subject: Option<String>,
    /// The sender's whole address
    #[arg(long, value_name = "ADDRESS")]
    from: Option<String>,
    /// A whole To, Cc or delivery address
    #[arg(long, value_name = "ADDRESS")]
    to: Option<String>,
    /// The earliest arrival: epoch milliseconds, an ISO time, or how long ago, such as 10m
    #[arg(long, value_parser = moment, value_name = "TIME")]
    since: Option<Timestamp>,
}

#[derive(Args)]
pub struct Shown {
    /// Print only the one-time code
    #[arg(long, conflicts_with = "link")]
    code: bool,
    /// Print only the link
    #[arg(long)]
    link: bool,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Postmark,
    Sendgrid,
    Mailgun,
    Cloudmailin,
}

#[derive(Args)]
pub struct MailgunSigning {
    /// The key that signs mail in the mailgun format
    #[arg(long, env = "WHK_MAILGUN_SIGNING_KEY", hide_env_values = true, value_name = "KEY")]
    mailgun_signing_key: Option<String>,
}

impl MailgunSigning {
    /// The key goes to the server only when the format needs it.
    pub fn options(&self, format: Format) -> RenderEmailOptions {
        let format = match format {
            Format::Json => RenderFormat::Json,
            Format::Postmark => RenderFormat::Postmark,
            Format::Sendgrid => RenderFormat::Sendgrid,
            Format::Mailgun => RenderFormat::Mailgun,
            Format::Cloudmailin => RenderFormat::Cloudmailin,
        };
        let key = self.mailgun_signing_key.as_deref().filter(|_| format == RenderFormat::Mailgun);
        RenderEmailOptions { format, mailgun_signing_key: key.map(Into::into) }
    }
}

impl Query {
    fn into_options(self) -> (String, ListEmailsOptions) {
        let criteria = EmailCriteria {
            tag: self.recipient.tag.map_or(Field::Leave, Field::Set),
            subject: self.subject.map(Into::into),
            from: self.from.map(Into::into),
            to: self.to.map(Into::into),
        };
        (self.recipient.slug, ListEmailsOptions { since: self.since, ..criteria.into() })
    }
}

impl Shown {
    fn print(&self, mail: &Request, output: Output) -> Outcome {
        let extracts = || mail.parsed_email().map(|email| extract_from_email(&email.into()));
        let (name, value) = match self {
            Self { code: true, .. } => ("code", extracts()?.first_code()),
            Self { link: true, .. } => ("link", extracts()?.first_link(false)),
            _ => return output.result(mail, || views::request(mail)),
        };
        let value = value.ok_or_else(|| {
            Failure::new(Code::NotFound, format!("The mail has no {name}"))
                .with_hint(format!("Read it with `whk emails get {}`", mail.id))
        })?;
        output.result(&json!({ name: value }), || plain(&value).to_string())
    }
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let emails = client.emails();
        match self {
            Self::Address(Recipient { slug, tag }) => {
                let endpoint = client.endpoints().get(&slug).await?;
                let address = emails.address_of(&endpoint, tag.as_deref())?;
                output.result(&json!({ "address": address }), || plain(&address).to_string())
            }
            Self::List { query, limit } => {
                let (slug, options) = query.into_options();
                let options = ListEmailsOptions { limit: Some(limit), ..options };
                let mails = emails.list(&slug, options).await?;
                let listing = json!({ "emails": mails, "count": mails.len() });
                output.result(&listing, || views::emails(&mails))
            }
            Self::Get { id, shown } => shown.print(&emails.get(&id).await?, output),
            Self::Latest { query, shown } => {
                let (slug, options) = query.into_options();
                let mail = emails.latest(&slug, options).await?.ok_or_else(|| {
                    Failure::new(Code::NotFound, format!("No such mail has arrived at {slug}"))
                        .with_hint("Wait for it with `whk emails wait`")
                })?;
                shown.print(&mail, output)
            }
            Self::Wait { query, timeout, shown } => {
                let (slug, ListEmailsOptions { criteria, since, .. }) = query.into_options();
                let wait = WaitOptions { since, ..WaitOptions::default().timeout(timeout) };
                let mail = emails.wait_for(&slug, WaitForEmailOptions { criteria, wait }).await?;
                shown.print(&mail, output)
            }
            Self::SendTest(Recipient { slug, tag }) => {
                let sent = emails.send_test(&slug, SendTestEmailOptions { tag }).await?;
                let id = plain(sent.request_id.as_deref().unwrap_or("the test mail"));
                output.result(&sent, || format!("Captured {id}"))
            }
            Self::Render { id, format, signing } => {
                let rendered = emails.render(&id, signing.options(format)).await?;
                match output.json {
                    true => output.result(&rendered, String::new),
                    false => output.exact(&rendered.body),
                }
            }
        }
    }
}
