//! Making, changing and deleting an account's endpoints.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::{
    CreateEndpointOptions, Endpoint, Error, Field, ListEndpointsOptions, MockResponse,
    PreviewResponseOptions, ResponseRule, Result, Secret, UpdateEndpointOptions,
    rules::ResponsePreview, time::Millis,
};

use super::{Account, Effect::*, OneEndpoint, Tool};

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new(
            "create_endpoint",
            Adds,
            create,
            "Create a URL that captures webhooks. It can also answer as you choose, and check a \
             provider's signature.",
        ),
        Tool::new(
            "list_endpoints",
            Reads,
            list,
            "List the account's endpoints, then those that its teams share.",
        ),
        Tool::new("get_endpoint", Reads, get, "Get an endpoint's URL and settings."),
        Tool::new(
            "update_endpoint",
            Changes,
            update,
            "Change an endpoint's settings. What you leave out stays, and null clears.",
        ),
        Tool::new(
            "preview_response",
            Reads,
            preview,
            "Show what a capture would be answered, with the saved settings or others. Saves \
             nothing.",
        ),
        Tool::new("delete_endpoint", Changes, delete, "Delete an endpoint and its captures."),
        Tool::new("create_endpoints", Adds, create_many, "Create several endpoints at once."),
        Tool::new(
            "delete_endpoints",
            Changes,
            delete_many,
            "Delete several endpoints. One failure does not stop the rest.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Create {
    #[serde(flatten)]
    pub(super) options: CreateEndpointOptions,
    #[serde(flatten)]
    pub(super) signing: Signing,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Signing {
    /// The provider whose signature the server checks, such as stripe, or generic-hmac.
    #[serde(default)]
    signing_provider: Field<String>,
    /// The secret that it checks with. It never comes back.
    #[serde(default)]
    signing_secret: Field<Secret>,
    /// The header that holds the signature, for generic-hmac.
    #[serde(default)]
    signing_header: Field<String>,
}

impl Signing {
    pub(super) fn is_given(&self) -> bool {
        self.signing_provider.value().or(self.signing_header.value()).is_some()
            || self.signing_secret.value().is_some()
    }

    fn into_update(self) -> Result<UpdateEndpointOptions> {
        let Self { signing_provider, signing_secret, signing_header } = self;
        let problem = match (signing_provider.value().map(String::as_str), signing_secret.value()) {
            (None, Some(_)) => "signingSecret needs a signingProvider",
            (Some(provider), None) if provider != "discord" => {
                "signingProvider needs a signingSecret"
            }
            (Some("generic-hmac"), _) if signing_header.value().is_none() => {
                "generic-hmac needs a signingHeader"
            }
            _ => {
                let rest = UpdateEndpointOptions::default();
                return Ok(UpdateEndpointOptions {
                    signing_provider,
                    signing_secret,
                    signing_header,
                    ..rest
                });
            }
        };
        Err(Error::invalid_input(problem))
    }
}

/// The server takes signing only in a second call. The endpoint exists by then, so a failure
/// there is a warning beside it.
async fn create(account: Account, input: Create) -> Result<Endpoint> {
    let signing = input.signing.is_given().then(|| input.signing.into_update()).transpose()?;
    let mut endpoint = account.client.endpoints().create(input.options).await?;
    let Some(signing) = signing else { return Ok(endpoint) };
    account.client.endpoints().update(&endpoint.slug, signing).await.or_else(|error| {
        let warning = format!("It checks no signatures: {error}. Set that with update_endpoint.");
        endpoint.extra.insert("warning".into(), warning.into());
        Ok(endpoint)
    })
}

async fn list(account: Account, input: ListEndpointsOptions) -> Result<Vec<Endpoint>> {
    account.client.endpoints().list(input).await
}

async fn get(account: Account, input: OneEndpoint) -> Result<Endpoint> {
    account.client.endpoints().get(&input.slug).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Update {
    /// The endpoint's slug.
    slug: String,
    /// Its new name.
    name: Option<String>,
    /// Its answer when no rule matches. Placeholders such as {{json.id}}, {{query.name}} and
    /// {{headers.name}} are filled from the capture.
    #[serde(default)]
    mock_response: Field<MockResponse>,
    /// Its conditional answers, at most 50; the first match wins. A condition's field is method,
    /// path, header, query, body, body_path, content_type or size. Its op is eq, neq, contains,
    /// not_contains, starts_with, ends_with, matches, regex, exists, not_exists, gt, gte, lt
    /// or lte.
    #[serde(default)]
    response_rules: Field<Vec<ResponseRule>>,
    /// Where a short notice of each capture goes.
    #[serde(default)]
    notification_url: Field<String>,
    #[serde(flatten)]
    signing: Signing,
    /// Whether mails carry their codes and links.
    show_email_extracts: Option<bool>,
}

async fn update(account: Account, input: Update) -> Result<Endpoint> {
    let options = UpdateEndpointOptions {
        name: input.name,
        mock_response: input.mock_response,
        response_rules: input.response_rules,
        notification_url: input.notification_url,
        show_email_extracts: input.show_email_extracts,
        ..input.signing.into_update()?
    };
    account.client.endpoints().update(&input.slug, options).await
}

#[derive(Deserialize, JsonSchema)]
struct Preview {
    /// The endpoint's slug.
    slug: String,
    #[serde(flatten)]
    options: PreviewResponseOptions,
}

async fn preview(account: Account, input: Preview) -> Result<ResponsePreview> {
    account.client.endpoints().preview_response(&input.slug, input.options).await
}

async fn delete(account: Account, OneEndpoint { slug }: OneEndpoint) -> Result<String> {
    account.client.endpoints().delete(&slug).await?;
    Ok(format!("Endpoint {slug} deleted."))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CreateMany {
    /// How many.
    #[schemars(range(min = 1, max = 20))]
    count: u32,
    /// Names them prefix-1, prefix-2 and so on.
    name_prefix: Option<String>,
    /// Whether they expire; after 12 hours unless expiresIn says otherwise.
    ephemeral: Option<bool>,
    /// How long they last.
    expires_in: Option<Millis>,
}

#[derive(Serialize, JsonSchema, Default)]
struct CreatedMany {
    endpoints: Vec<Endpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

async fn create_many(account: Account, input: CreateMany) -> Result<CreatedMany> {
    let mut made = CreatedMany::default();
    for number in 1..=input.count {
        let options = CreateEndpointOptions {
            name: input.name_prefix.as_ref().map(|prefix| format!("{prefix}-{number}")),
            ephemeral: input.ephemeral,
            expires_in: input.expires_in.map(|life| life.0),
            ..CreateEndpointOptions::default()
        };
        match account.client.endpoints().create(options).await {
            Ok(endpoint) => made.endpoints.push(endpoint),
            Err(error) if number == 1 => return Err(error),
            // An error alone would hide the endpoints that now exist.
            Err(error) => {
                made.warning =
                    Some(format!("Only {} of {} were made: {error}", number - 1, input.count));
                break;
            }
        }
    }
    Ok(made)
}

#[derive(Deserialize, JsonSchema)]
struct DeleteMany {
    /// The endpoints' slugs.
    #[schemars(length(min = 1, max = 100))]
    slugs: Vec<String>,
}

#[derive(Serialize, JsonSchema, Default)]
struct DeletedMany {
    deleted: Vec<String>,
    failed: Vec<Undeleted>,
}

#[derive(Serialize, JsonSchema)]
struct Undeleted {
    slug: String,
    message: String,
}

async fn delete_many(account: Account, input: DeleteMany) -> Result<DeletedMany> {
    let mut outcome = DeletedMany::default();
    for slug in input.slugs {
        match account.client.endpoints().delete(&slug).await {
            Ok(()) => outcome.deleted.push(slug),
            Err(error) if error.has_code("invalid_grant") => return Err(error),
            Err(error) => outcome.failed.push(Undeleted { slug, message: error.to_string() }),
        }
    }
    Ok(outcome)
}
