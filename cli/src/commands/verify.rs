//! `whk verify`: whether a signature is genuine, and if not, why.

use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clap::Args;
use webhooks_cc::providers::VerifyOptions;
use webhooks_cc::{Request, Timestamp, parse_duration};

use crate::arguments::{SIGNING_SECRET_ENV, data, header, text_file};
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};
use crate::output::{bad, good};

#[derive(Args)]
pub struct Verify {
    /// The capture to check. Its age is measured from its arrival
    #[arg(required_unless_present = "data", conflicts_with_all = ["data", "header", "method"])]
    id: Option<String>,
    /// The provider that should have signed it, or generic-hmac
    #[arg(long)]
    provider: String,
    /// The signing secret; for Discord and SendGrid, the public key; for PayPal, the webhook id
    #[arg(long, env = SIGNING_SECRET_ENV, hide_env_values = true, visible_alias = "public-key")]
    secret: String,
    /// The body to check instead of a capture: text, @file, or @- for stdin
    #[arg(short, long, allow_hyphen_values = true)]
    data: Option<String>,
    /// A header that came with that body; repeat it for more
    #[arg(short = 'H', long, value_parser = header, value_name = "NAME:VALUE")]
    header: Vec<(String, String)>,
    /// The method that came with that body
    #[arg(short = 'X', long, default_value = "POST")]
    method: String,
    /// The URL that the provider called, for Twilio, Square and HubSpot
    #[arg(long)]
    url: Option<String>,
    /// The header that holds the signature, for generic-hmac
    #[arg(long, value_name = "NAME")]
    signature_header: Option<String>,
    /// PayPal's certificate, to use instead of downloading it
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// How old a signature may be (default: 5m)
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    tolerance: Option<Duration>,
    /// Accept a signature of any age
    #[arg(long, conflicts_with = "tolerance")]
    ignore_age: bool,
}

impl Verify {
    pub async fn run(self, context: &Context) -> Outcome {
        let request = match &self.id {
            Some(id) => context.capture(id).await?,
            None => Request {
                method: self.method.to_ascii_uppercase(),
                headers: self.header.into_iter().collect(),
                body_raw: Some(BASE64_STANDARD.encode(data(&self.data.unwrap_or_default())?)),
                received_at: Timestamp::now(),
                ..Default::default()
            },
        };
        let options = VerifyOptions {
            url: self.url,
            signature_header: self.signature_header,
            certificate: self.certificate.as_deref().map(text_file).transpose()?,
            tolerance_seconds: self.tolerance.map(|tolerance| tolerance.as_secs_f64()),
            ignore_age: self.ignore_age,
            ..VerifyOptions::new(&self.provider, &self.secret)
        };
        let check = request.verify_async(&options).await?;
        let verdict = if check.valid { good("valid") } else { bad("invalid") };
        let printed = context.output.result(&check, || format!("The signature is {verdict}."));
        // A closed stdout must not turn a forged signature into exit status 0.
        if check.valid {
            printed
        } else {
            Err(Failure::new(Code::Error, check.message.unwrap_or_default()))
        }
    }
}
