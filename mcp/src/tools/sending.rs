//! Sending webhooks: plain ones, providers' signed samples, and captures again.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webhooks_cc::{
    Body, CreateEndpointOptions, Endpoint, Error, MockResponse, Result, Secret, SendOptions,
    StringMap, build_request,
    providers::{
        Provider, SignOptions, SignatureCheck, TemplateProviderInfo, VerifyOptions,
        template_metadata,
    },
};

use super::{Account, Effect::*, Tool};
use crate::output::{Capture, Reply};

const FLOW_ENDPOINT_LIFE: Duration = Duration::from_hours(1);

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new(
            "send_webhook",
            Adds,
            send_to_endpoint,
            "Send a webhook to one of the account's endpoints. With provider and secret it is \
             that provider's signed sample.",
        ),
        Tool::new(
            "send_to",
            CallsOut,
            send_to_url,
            "Send a webhook to any URL, such as a handler on localhost. With provider and secret \
             it is that provider's signed sample.",
        ),
        Tool::new(
            "preview_webhook",
            Reads,
            preview,
            "Show the request that send_to would make, signature included, without sending it.",
        ),
        Tool::new(
            "replay_request",
            CallsOut,
            replay,
            "Send a capture to a URL again, with its method, headers and exact body. Without \
             secret it keeps its old signature, which a handler may find too old.",
        ),
        Tool::new(
            "test_webhook_flow",
            MayCallOut,
            flow,
            "In one call: create an endpoint, send it a webhook, read the capture, optionally \
             verify and replay it, and delete the endpoint.",
        ),
        Tool::new(
            "list_provider_templates",
            Reads,
            templates,
            "List the providers that can be imitated, and the samples of each.",
        ),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
struct Webhook {
    /// GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS. Default: POST.
    method: Option<String>,
    /// Headers to add.
    headers: Option<StringMap>,
    /// Text is sent as it is, anything else as JSON. With a provider, the default is its sample.
    body: Option<Value>,
    /// The provider to imitate; see list_provider_templates.
    provider: Option<String>,
    /// Which of the provider's samples.
    template: Option<String>,
    /// The event's name, where it should differ from the sample's.
    event: Option<String>,
    /// The secret to sign with.
    secret: Option<Secret>,
    /// Fields of the sample to change, by path, such as {"data.object.amount": 500}.
    overrides: Option<serde_json::Map<String, Value>>,
    /// The time to sign, in epoch seconds. Default: now.
    timestamp: Option<i64>,
}

impl Webhook {
    fn into_options(self) -> Result<SendOptions> {
        let Self { method, headers, body, provider, template, event, secret, overrides, timestamp } =
            self;
        let is_signed = secret.is_some() || timestamp.is_some();
        if provider.is_none() && (template.is_some() || event.is_some() || is_signed) {
            return Err(Error::invalid_input(
                "timestamp, template, event and secret need a provider",
            )
            .with_hint("Call list_provider_templates to see the providers"));
        }
        let body = body.map(|body| match body {
            Value::String(text) => Body::Text(text),
            json => Body::Json(json),
        });
        let (headers, secret) = (headers.unwrap_or_default(), secret.filter(is_filled));
        Ok(SendOptions {
            method,
            headers,
            body,
            provider,
            template,
            event,
            secret,
            timestamp,
            overrides: overrides.into_iter().flatten().collect(),
            ..Default::default()
        })
    }
}

fn is_filled(secret: &Secret) -> bool {
    !secret.expose().trim().is_empty()
}

#[derive(Deserialize, JsonSchema)]
struct ToEndpoint {
    /// The endpoint's slug.
    slug: String,
    #[serde(flatten)]
    webhook: Webhook,
}

async fn send_to_endpoint(account: Account, input: ToEndpoint) -> Result<Reply> {
    account
        .client
        .endpoints()
        .send(&input.slug, &input.webhook.into_options()?)
        .await
        .map(Reply::from)
}

#[derive(Deserialize, JsonSchema)]
struct ToUrl {
    /// An http or https URL.
    url: String,
    #[serde(flatten)]
    webhook: Webhook,
}

async fn send_to_url(account: Account, input: ToUrl) -> Result<Reply> {
    account.client.send_to(&input.url, &input.webhook.into_options()?).await.map(Reply::from)
}

#[derive(Serialize, JsonSchema)]
struct Unsent {
    url: String,
    method: String,
    headers: StringMap,
    body: Option<String>,
}

async fn preview(_: Account, input: ToUrl) -> Result<Unsent> {
    let built = build_request(&input.url, &input.webhook.into_options()?)?;
    Ok(Unsent {
        body: built.text().map(Into::into),
        url: built.url,
        method: built.method,
        headers: built.headers,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Replay {
    /// The capture's id.
    request_id: String,
    /// An http or https URL. The capture's own path is not added to it.
    target_url: String,
    /// Sign it afresh with this secret, as the provider that it came from.
    secret: Option<Secret>,
}

async fn replay(account: Account, input: Replay) -> Result<Reply> {
    let (requests, Replay { request_id, target_url, secret }) = (account.client.requests(), input);
    let answer = match secret.filter(is_filled) {
        None => requests.replay(&request_id, &target_url).await,
        secret => {
            let signing = SignOptions { secret, ..Default::default() };
            requests.replay_signed(&request_id, &target_url, &signing).await
        }
    };
    answer.map(Reply::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FlowSteps {
    /// The provider to imitate. Without one, a small JSON body is sent.
    provider: Option<String>,
    /// The event's name, where it should differ from the sample's.
    event: Option<String>,
    /// The secret to sign and verify with.
    secret: Option<Secret>,
    /// The status that the endpoint answers.
    #[schemars(range(min = 100, max = 599))]
    mock_status: Option<u16>,
    /// A URL to replay the capture to. The remote server refuses it.
    target_url: Option<String>,
    /// Whether to check the capture's signature. Default: false.
    verify_signature: Option<bool>,
    /// Whether to delete the endpoint, which otherwise lasts an hour. Default: true.
    cleanup: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FlowReport {
    endpoint: Endpoint,
    request: Option<Capture>,
    verification: Option<SignatureCheck>,
    replay_response: Option<Reply>,
    cleaned_up: bool,
}

async fn flow(account: Account, steps: FlowSteps) -> Result<FlowReport> {
    let FlowSteps { provider, event, secret, .. } = steps;
    let body = provider.is_none().then(|| serde_json::json!({ "test": true }));
    let webhook = Webhook { body, provider, event, secret, ..Default::default() };
    let webhook = webhook.into_options()?;
    let flow = account.client.flow();
    if steps.verify_signature == Some(true) {
        flow.verify_signature(verification_of(&webhook)?);
    }
    if let Some(url) = account.target(steps.target_url)? {
        flow.replay_to(url);
    }
    if steps.cleanup != Some(false) {
        flow.cleanup();
    }
    flow.create_endpoint(CreateEndpointOptions {
        expires_in: Some(FLOW_ENDPOINT_LIFE),
        mock_response: steps
            .mock_status
            .map(|status| MockResponse { status, ..Default::default() }),
        ..CreateEndpointOptions::named("MCP flow test")
    });
    let result = flow.send(webhook).wait_for_capture(account.wait(None, None)).run().await?;
    Ok(FlowReport {
        endpoint: result.endpoint,
        request: result.request.map(Capture::from),
        verification: result.verification,
        replay_response: result.replay_response.map(Reply::from),
        cleaned_up: result.cleaned_up,
    })
}

/// Only a sample that is signed with a shared secret can be verified with that secret.
fn verification_of(webhook: &SendOptions) -> Result<VerifyOptions> {
    let provider = webhook.provider.as_deref().map(Provider::find).transpose()?;
    match provider.zip(webhook.secret.as_ref()) {
        Some((provider, secret))
            if provider.is_verifiable()
                && !provider.uses_public_key()
                && provider.id() != "paypal" =>
        {
            Ok(VerifyOptions::new(provider.id(), secret.expose()))
        }
        _ => Err(Error::invalid_input(
            "verifySignature needs a secret, and a provider that signs with one",
        )
        .with_hint("Give both, or leave verifySignature out")),
    }
}

#[derive(Deserialize, JsonSchema)]
struct WhichProvider {
    /// Only this provider, such as stripe.
    provider: Option<String>,
}

async fn templates(_: Account, input: WhichProvider) -> Result<Vec<TemplateProviderInfo>> {
    Ok(match input.provider {
        Some(id) => vec![Provider::find(&id)?.template_info()],
        None => template_metadata().into_values().collect(),
    })
}
