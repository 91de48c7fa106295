//! A whole webhook test in one call: create, send, wait, verify, replay and clean up.

use std::{
    fmt,
    sync::{Arc, Mutex},
};

use serde::Serialize;

use crate::{
    BuiltRequest, Callback, CreateEndpointOptions, Endpoint, Error, MockResponse, Request,
    Response, Result, SendOptions, WaitOptions, WebhooksCC,
    process::lock,
    providers::{SignatureCheck, VerifyOptions},
};

/// Steps that run in a fixed order, whatever the order in which they were added.
///
/// Each step changes this flow and returns it, so that calls chain.
#[derive(Clone)]
pub struct Flow {
    client: WebhooksCC,
    plan: Arc<Mutex<Plan>>,
}

#[derive(Clone, Default)]
struct Plan {
    endpoint: CreateEndpointOptions,
    mock: Option<Option<MockResponse>>,
    send: Option<Sending>,
    wait: Option<WaitOptions>,
    verify: Option<VerifyOptions>,
    signed_url: Option<Callback<FlowCapture, String>>,
    replay_to: Option<String>,
    cleans_up: bool,
}

#[derive(Clone)]
enum Sending {
    Plain(SendOptions),
    Template(SendOptions),
}

/// What a flow has in hand when it is about to verify.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FlowCapture {
    /// The flow's endpoint.
    pub endpoint: Endpoint,
    /// The capture.
    pub request: Request,
}

/// What a flow did.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FlowResult {
    /// The endpoint that it made.
    pub endpoint: Endpoint,
    /// The capture, if it waited for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    /// The verdict on the signature, if it verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<SignatureCheck>,
    /// The target's answer, if it replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_response: Option<Response>,
    /// Whether the endpoint has been deleted.
    pub cleaned_up: bool,
}

impl WebhooksCC {
    /// Starts a flow. With no further step it only creates an endpoint.
    pub fn flow(&self) -> Flow {
        Flow { client: self.clone(), plan: Arc::default() }
    }
}

impl Flow {
    fn with(&self, change: impl FnOnce(&mut Plan)) -> Self {
        change(&mut lock(&self.plan));
        self.clone()
    }

    /// Sets the endpoint's options.
    pub fn create_endpoint(&self, options: CreateEndpointOptions) -> Self {
        self.with(|plan| plan.endpoint = options)
    }

    /// Sets the endpoint's answer, or removes it.
    pub fn set_mock(&self, mock: Option<MockResponse>) -> Self {
        self.with(|plan| plan.mock = Some(mock))
    }

    /// Sends a webhook to the endpoint, in place of any earlier send.
    pub fn send(&self, options: SendOptions) -> Self {
        self.with(|plan| plan.send = Some(Sending::Plain(options)))
    }

    /// Sends a provider's signed sample to the endpoint, in place of any earlier send.
    pub fn send_template(&self, options: SendOptions) -> Self {
        self.with(|plan| plan.send = Some(Sending::Template(options)))
    }

    /// Waits for a capture.
    pub fn wait_for_capture(&self, options: WaitOptions) -> Self {
        self.with(|plan| plan.wait = Some(options))
    }

    /// Checks the capture's signature. The signed URL is the endpoint's unless one is given.
    pub fn verify_signature(&self, options: VerifyOptions) -> Self {
        self.with(|plan| plan.verify = Some(options))
    }

    /// Works out the signed URL from the endpoint and the capture.
    pub fn signed_url(&self, url_of: Callback<FlowCapture, String>) -> Self {
        self.with(|plan| plan.signed_url = Some(url_of))
    }

    /// Sends the capture on to `url`.
    pub fn replay_to(&self, url: impl Into<String>) -> Self {
        self.with(|plan| plan.replay_to = Some(url.into()))
    }

    /// Deletes the endpoint at the end, after a failure too.
    pub fn cleanup(&self) -> Self {
        self.with(|plan| plan.cleans_up = true)
    }

    /// Runs the steps.
    pub async fn run(&self) -> Result<FlowResult> {
        let plan = lock(&self.plan).clone();
        if plan.wait.is_none() && (plan.verify.is_some() || plan.replay_to.is_some()) {
            return Err(Error::invalid_input("This flow has no capture to verify or replay")
                .with_hint("Add the step that waits for a capture"));
        }
        let mock_response = plan.mock.clone().unwrap_or(plan.endpoint.mock_response.clone());
        let options = CreateEndpointOptions { mock_response, ..plan.endpoint.clone() };
        if !plan.cleans_up {
            return self.run_on(self.client.endpoints().create(options).await?, plan).await;
        }
        let endpoint = self.client.temporary_endpoint(options).await?;
        let outcome = self.run_on(endpoint.clone(), plan).await;
        let cleaned_up = endpoint.delete().await.is_ok();
        outcome.map(|result| FlowResult { cleaned_up, ..result })
    }

    async fn run_on(&self, endpoint: Endpoint, plan: Plan) -> Result<FlowResult> {
        let (client, slug) = (&self.client, &endpoint.slug);
        match &plan.send {
            Some(Sending::Plain(options)) => drop(client.endpoints().send(slug, options).await?),
            Some(Sending::Template(options)) => {
                client.endpoints().send_template(slug, options).await?;
            }
            None => {}
        }
        let (mut request, mut verification, mut replay_response) = (None, None, None);
        if let Some(wait) = plan.wait {
            let captured = request.insert(client.requests().wait_for(slug, wait).await?);
            if let Some(mut options) = plan.verify {
                if let Some(url_of) = plan.signed_url {
                    let capture =
                        FlowCapture { endpoint: endpoint.clone(), request: captured.clone() };
                    options.url = Some(url_of.call(capture).await?);
                }
                options.url.get_or_insert_with(|| endpoint.url.clone());
                verification = Some(captured.verify_async(&options).await?);
            }
            if let Some(url) = &plan.replay_to {
                replay_response =
                    Some(client.send_built(BuiltRequest::replay(captured, url)?).await?);
            }
        }
        Ok(FlowResult { endpoint, request, verification, replay_response, cleaned_up: false })
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").finish_non_exhaustive()
    }
}
