//! The commands for an account's endpoints.

use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;
use webhooks_cc::endpoints::Endpoints;
use webhooks_cc::{
    CreateEndpointOptions, Endpoint, Field, ListEndpointsOptions, MockResponse, Secret,
    UpdateEndpointOptions, parse_duration,
};

use crate::arguments::{SIGNING_SECRET_ENV, header, require_provider};
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{bold, plain, table, views};

#[derive(Subcommand)]
pub enum Command {
    /// Create an endpoint
    Create(Create),
    /// List the account's endpoints and those shared with it
    List {
        /// Only those shared with this team, by id or name
        #[arg(long)]
        team: Option<String>,
    },
    /// Show an endpoint
    Get { slug: String },
    /// Change an endpoint's name, answer or signature check
    UpdateEndpoint(Update),
    /// Delete an endpoint and its captures
    Delete {
        slug: String,
        /// Do not ask first
        #[arg(short, long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct Create {
    name: Option<String>,
    /// Let it expire, after 12 hours by default
    #[arg(short, long)]
    ephemeral: bool,
    /// Let it expire after this long, such as 30m
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    expires_in: Option<Duration>,
    #[command(flatten)]
    mock: Mock,
    #[command(flatten)]
    signing: Signing,
}

#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true).args([
    "name", "mock_status", "mock_body", "mock_header", "clear_mock", "signing_provider",
]))]
pub struct Update {
    slug: String,
    /// Its new name
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    mock: Mock,
    /// Go back to the plain 200
    #[arg(long, conflicts_with = "Mock")]
    clear_mock: bool,
    #[command(flatten)]
    signing: Signing,
}

#[derive(Args)]
struct Mock {
    /// The status that senders get
    #[arg(long, value_name = "STATUS")]
    mock_status: Option<u16>,
    /// The body that senders get: text, @file, or @- for stdin
    #[arg(long, value_parser = mock_body, value_name = "TEXT")]
    mock_body: Option<String>,
    /// A header that senders get; repeat it for more
    #[arg(long, value_parser = header, value_name = "NAME:VALUE")]
    mock_header: Vec<(String, String)>,
}

#[derive(Args)]
struct Signing {
    /// Have the server check this provider's signature on each capture
    #[arg(long, value_name = "PROVIDER", requires = "signing_secret")]
    signing_provider: Option<String>,
    /// The secret to check it with
    #[arg(long, env = SIGNING_SECRET_ENV, hide_env_values = true, value_name = "SECRET")]
    signing_secret: Option<String>,
    /// The header that holds the signature, for generic-hmac
    #[arg(long, value_name = "NAME", requires = "signing_provider")]
    signing_header: Option<String>,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let endpoints = client.endpoints();
        let endpoint = match self {
            Self::Create(create) => create.run(endpoints).await?,
            Self::Get { slug } => endpoints.get(&slug).await?,
            Self::UpdateEndpoint(update) => update.run(endpoints).await?,
            Self::List { team } => {
                let groups = endpoints.list_grouped(ListEndpointsOptions { team }).await?;
                let rows = groups.owned.iter().chain(&groups.shared).map(|endpoint| {
                    let name = plain(endpoint.name.as_deref().unwrap_or_default());
                    [bold(&endpoint.slug), name, plain(teams_of(endpoint)), plain(&endpoint.url)]
                });
                let text = || table(["SLUG", "NAME", "TEAMS", "URL"], rows, "No endpoints.");
                return output.result(&groups, text);
            }
            Self::Delete { slug, force } => {
                output.confirm(&format!("Delete {slug} and its captures"), force)?;
                endpoints.delete(&slug).await?;
                return output.result(&json!({"deleted": slug}), || format!("Deleted {slug}."));
            }
        };
        output.result(&endpoint, || views::endpoint(&endpoint, []))
    }
}

fn teams_of(endpoint: &Endpoint) -> String {
    let shares = endpoint.shared_with.iter().chain(&endpoint.from_teams);
    shares.map(|share| share.team_name.as_str()).collect::<Vec<_>>().join(", ")
}

impl Create {
    async fn run(self, endpoints: Endpoints<'_>) -> Outcome<Endpoint> {
        let signing = self.signing.into_update()?;
        let options = CreateEndpointOptions {
            name: self.name,
            ephemeral: self.ephemeral.then_some(true),
            expires_in: self.expires_in,
            mock_response: self.mock.is_given().then(|| self.mock.over(None)),
            ..Default::default()
        };
        let endpoint = endpoints.create(options).await?;
        let Some(signing) = signing else { return Ok(endpoint) };
        let signed = endpoints.update(&endpoint.slug, signing).await;
        if signed.is_err() {
            // Leave no endpoint that looks guarded and is not. The first failure is the one to tell.
            let _ = endpoints.delete(&endpoint.slug).await;
        }
        Ok(signed?)
    }
}

impl Update {
    async fn run(self, endpoints: Endpoints<'_>) -> Outcome<Endpoint> {
        let mut options = self.signing.into_update()?.unwrap_or_default();
        options.name = self.name;
        if self.clear_mock {
            options.mock_response = Field::Clear;
        } else if self.mock.is_given() {
            let saved = endpoints.get(&self.slug).await?.mock_response;
            options.mock_response = self.mock.over(saved).into();
        }
        Ok(endpoints.update(&self.slug, options).await?)
    }
}

fn mock_body(argument: &str) -> Result<String, String> {
    let bytes = crate::arguments::data(argument).map_err(|failure| failure.message)?;
    let text = String::from_utf8(bytes).map_err(|_| "a mock's body must be UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Mock {
    fn is_given(&self) -> bool {
        self.mock_status.is_some() || self.mock_body.is_some() || !self.mock_header.is_empty()
    }

    /// The saved answer with the given parts replaced.
    fn over(self, saved: Option<MockResponse>) -> MockResponse {
        let mut mock = saved.unwrap_or_default();
        mock.status = self.mock_status.unwrap_or(mock.status);
        mock.body = self.mock_body.unwrap_or(mock.body);
        for (name, value) in self.mock_header {
            mock.headers.retain(|saved, _| !saved.eq_ignore_ascii_case(&name));
            mock.headers.insert(name, value);
        }
        mock
    }
}

impl Signing {
    fn into_update(self) -> Outcome<Option<UpdateEndpointOptions>> {
        require_provider(&self.signing_provider, &self.signing_secret, "--signing-provider")?;
        let update = |(provider, secret): (String, String)| UpdateEndpointOptions {
            signing_provider: provider.into(),
            signing_secret: Secret::from(secret).into(),
            signing_header: self.signing_header.map_or(Field::Leave, Field::Set),
            ..Default::default()
        };
        Ok(self.signing_provider.zip(self.signing_secret).map(update))
    }
}
