//! `whk aauth`: an identity of the agent's own, proved by signing requests.

use clap::{Args, Subcommand};
use serde_json::json;
use webhooks_cc::aauth::{SigningAgent, SigningAgentOptions};
use webhooks_cc::{BuiltRequest, Secret, SendOptions, build_request};

use crate::arguments::{data, header};
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::plain;

#[derive(Subcommand)]
pub enum Command {
    /// Enroll this machine's key with a provider, making the key if there is none
    Enroll(Provider),
    /// Print a new agent token
    Token(Provider),
    /// Print the headers that sign a request, for any HTTP client to send within a minute
    Sign(Request),
    /// Sign a request and send it
    Request(Request),
}

#[derive(Args)]
pub struct Provider {
    /// The provider's URL, such as https://sandbox.agentprovider.dev
    #[arg(long, value_name = "URL")]
    provider: String,
    /// What a provider without open enrollment asks for
    #[arg(long, env = "WHK_AAUTH_ENROLLMENT_TOKEN", hide_env_values = true, value_name = "TOKEN")]
    enrollment_token: Option<String>,
}

#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    provider: Provider,
    method: String,
    url: String,
    /// A header; repeat it for more
    #[arg(short = 'H', long, value_parser = header, value_name = "NAME:VALUE")]
    header: Vec<(String, String)>,
    /// The body: text, @file, or @- for stdin
    #[arg(short, long, allow_hyphen_values = true)]
    data: Option<String>,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let output = context.output;
        match self {
            Self::Enroll(provider) => {
                let enrollment = provider.agent()?.enroll().await?;
                output.result(&enrollment, || plain(&enrollment.agent).to_string())
            }
            Self::Token(provider) => {
                let token = provider.agent()?.token().await?;
                let report = json!({"agent": token.agent, "agent_token": token.token, "expires_at": token.expires_at});
                output.result(&report, || plain(token.token.expose()).to_string())
            }
            Self::Sign(request) => {
                let built = request.build()?;
                // A body's type is signed, so the default one must be sent too.
                let mut headers = built.headers.clone();
                headers.retain(|name, _| !request.header.iter().any(|(given, _)| given == name));
                headers = headers
                    .into_iter()
                    .map(|(name, value)| (name.to_ascii_lowercase(), value))
                    .collect();
                headers.extend(request.provider.agent()?.sign(built).await?);
                output.result(&headers, || {
                    let lines: Vec<_> =
                        headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                    lines.join("\n")
                })
            }
            Self::Request(request) => {
                let built = request.build()?;
                super::send::report(context, &request.provider.agent()?.send(built).await?)
            }
        }
    }
}

impl Provider {
    fn agent(self) -> Outcome<SigningAgent> {
        let enrollment_token = self.enrollment_token.map(Secret::from);
        Ok(SigningAgent::new(
            &self.provider,
            SigningAgentOptions { enrollment_token, ..Default::default() },
        )?)
    }
}

impl Request {
    fn build(&self) -> Outcome<BuiltRequest> {
        let options = SendOptions {
            method: Some(self.method.clone()),
            headers: self.header.iter().cloned().collect(),
            body: self.data.as_deref().map(data).transpose()?.map(Into::into),
            ..Default::default()
        };
        Ok(build_request(&self.url, &options)?)
    }
}
