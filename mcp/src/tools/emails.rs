//! Reading, waiting for and rendering an account's mail.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webhooks_cc::{
    EmailCriteria, Endpoint, Error, ErrorKind, Field, Request, Result, Secret, Timestamp,
    WaitOptions,
    email::{
        ListEmailsOptions, RenderEmailOptions, RenderFormat, SendTestEmailOptions,
        SendTestEmailResult, WaitForEmailOptions,
    },
    time::Millis,
};

use super::{Account, Effect::*, Tool};
use crate::output::{EmailLine, Reply, whole_email};

/// How many of the newest mails a filtered list looks through.
const SEARCHED: u32 = 100;

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new(
            "list_emails",
            Reads,
            list,
            "List an endpoint's mail, newest first, each with its one-time code and its link.",
        ),
        Tool::new(
            "get_email",
            Reads,
            get,
            "Read one mail, or an endpoint's newest, with its one-time code and its link.",
        ),
        Tool::new(
            "wait_for_email",
            Reads,
            wait,
            "Read the oldest matching mail of the last five minutes, waiting for one if there is \
             none. Mail goes to an endpoint's emailAddress; add +tag before the @ to tell runs apart.",
        ),
        Tool::new(
            "send_test_email",
            Adds,
            send_test,
            "Have an endpoint capture a sample mail with a code and a link.",
        ),
        Tool::new(
            "render_email",
            MayCallOut,
            render,
            "Turn a mail into the inbound webhook of a mail service, and optionally post it.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Filters {
    /// Exactly what follows the + in the recipient.
    tag: Option<String>,
    /// Part of the subject, in the same case.
    subject: Option<String>,
    /// The sender's whole address, in any case.
    from: Option<String>,
}

impl From<Filters> for EmailCriteria {
    fn from(Filters { tag, subject, from }: Filters) -> Self {
        Self {
            tag: tag.map_or(Field::Leave, Field::Set),
            subject: subject.map(Into::into),
            from: from.map(Into::into),
            to: None,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct List {
    /// The endpoint's slug.
    endpoint_slug: String,
    /// At most this many. Default: 25. Filters look through the newest 100.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    /// Only from this moment on, in epoch milliseconds.
    since: Option<Timestamp>,
    #[serde(flatten)]
    filters: Filters,
}

async fn list(account: Account, input: List) -> Result<Vec<EmailLine>> {
    let (criteria, wanted) = (EmailCriteria::from(input.filters), input.limit.unwrap_or(25));
    let limit = Some(if criteria == EmailCriteria::default() { wanted } else { SEARCHED });
    let options = ListEmailsOptions { limit, since: input.since, ..criteria.into() };
    let (client, slug) = (&account.client, &input.endpoint_slug);
    let (endpoint, mails) =
        tokio::try_join!(client.endpoints().get(slug), client.emails().list(slug, options))?;
    mails.iter().take(wanted as usize).map(|mail| EmailLine::of(mail, &endpoint)).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Get {
    /// The mail's id. Give this or endpointSlug.
    request_id: Option<String>,
    /// The endpoint whose newest mail to read.
    endpoint_slug: Option<String>,
    /// With endpointSlug: only mail with exactly this after the + in its recipient.
    tag: Option<String>,
    /// Whether to include the HTML. Default: false.
    include_html: Option<bool>,
}

async fn get(account: Account, input: Get) -> Result<Value> {
    let client = &account.client;
    let (endpoint, mail) = match (input.request_id, input.endpoint_slug, input.tag) {
        (Some(id), None, None) => {
            let mail = client.emails().get(&id).await?;
            (endpoint_of(&account, &mail).await?, mail)
        }
        (None, Some(slug), tag) => {
            let criteria = EmailCriteria::from(Filters { tag, subject: None, from: None });
            let mail = client.emails().latest(&slug, criteria.into()).await?.ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format!("No such mail has arrived at {slug}"))
                    .with_hint("Call wait_for_email, or send_test_email for a sample")
            })?;
            (client.endpoints().get(&slug).await?, mail)
        }
        _ => return Err(Error::invalid_input("Give requestId alone, or endpointSlug and any tag")),
    };
    whole_email(&mail, &endpoint, input.include_html == Some(true))
}

async fn endpoint_of(account: &Account, mail: &Request) -> Result<Endpoint> {
    let endpoints = account.client.endpoints().list(Default::default()).await?;
    let found = endpoints.into_iter().find(|endpoint| endpoint.id == mail.endpoint_id);
    found.ok_or_else(|| Error::new(ErrorKind::NotFound, "The mail's endpoint is gone"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wait {
    /// The endpoint's slug.
    endpoint_slug: String,
    #[serde(flatten)]
    filters: Filters,
    /// How long to wait, such as "30s", which is the default.
    timeout: Option<Millis>,
    /// The earliest arrival that counts, in epoch milliseconds. Default: five minutes ago.
    since: Option<Timestamp>,
    /// Whether to include the HTML. Default: false.
    include_html: Option<bool>,
}

async fn wait(account: Account, input: Wait) -> Result<Value> {
    let endpoint = account.client.endpoints().get(&input.endpoint_slug).await?;
    let wait = WaitOptions { since: input.since, ..account.wait(input.timeout, None) };
    let options = WaitForEmailOptions { criteria: input.filters.into(), wait };
    let mail = account.client.emails().wait_for(&endpoint.slug, options).await?;
    whole_email(&mail, &endpoint, input.include_html == Some(true))
}

#[derive(Deserialize, JsonSchema)]
struct SendTest {
    /// The endpoint's slug.
    slug: String,
    /// What follows the + in the recipient.
    tag: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Sent {
    #[serde(flatten)]
    result: SendTestEmailResult,
    address: String,
}

async fn send_test(account: Account, SendTest { slug, tag }: SendTest) -> Result<Sent> {
    let endpoint = account.client.endpoints().get(&slug).await?;
    let address = account.client.emails().address_of(&endpoint, tag.as_deref())?;
    let result = account.client.emails().send_test(&slug, SendTestEmailOptions { tag }).await?;
    Ok(Sent { result, address })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Render {
    /// The mail's id.
    request_id: String,
    /// Whose webhook to imitate; json is the email.received event.
    format: RenderFormat,
    /// The key that signs the mailgun format.
    #[schemars(length(max = 200))]
    mailgun_signing_key: Option<Secret>,
    /// An http or https URL to post it to. You then get the reply instead.
    target_url: Option<String>,
}

async fn render(account: Account, input: Render) -> Result<Value> {
    let Render { request_id, format, mailgun_signing_key, target_url } = input;
    let target = account.target(target_url)?;
    let options = RenderEmailOptions { format, mailgun_signing_key };
    let rendered = account.client.emails().render(&request_id, options).await?;
    let Some(url) = target else { return Ok(json!(rendered)) };
    let mut reply =
        json!(Reply::from(account.client.send_built(rendered.addressed_to(url)).await?));
    reply["format"] = json!(format);
    Ok(reply)
}
