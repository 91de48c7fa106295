//! Endpoints that last as long as a test.

use std::{ops::Deref, thread, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    Callback, CreateEndpointOptions, EmailCriteria, Endpoint, ErrorKind, Matcher, Request, Result,
    Timestamp, WaitOptions, WebhooksCC, email::WaitForEmailOptions, endpoints::Endpoints,
};

/// How long a drop may hold up its thread.
const DROP_PATIENCE: Duration = Duration::from_secs(5);

/// An endpoint that is deleted when this is dropped, in a panicking test too.
#[derive(Debug)]
#[must_use = "the endpoint is deleted when this is dropped"]
pub struct TemporaryEndpoint {
    endpoint: Endpoint,
    /// Taken once the endpoint has been deleted.
    client: Option<WebhooksCC>,
}

impl TemporaryEndpoint {
    /// Deletes the endpoint now. A drop does the same, but blocks its thread and hides a failure.
    pub async fn delete(mut self) -> Result<()> {
        let Some(client) = &self.client else { return Ok(()) };
        let outcome = client.endpoints().discard(&self.endpoint.slug).await;
        // Only now, so that the drop takes over if this is cancelled.
        self.client = None;
        outcome
    }
}

impl Deref for TemporaryEndpoint {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Drop for TemporaryEndpoint {
    fn drop(&mut self) {
        let Some(client) = self.client.take() else { return };
        // A test's runtime is stopping or blocked here, and its connections with it.
        let client = WebhooksCC { api: client.api.with_own_connections() };
        let slug = self.endpoint.slug.clone();
        let deletion = thread::Builder::new().spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
            let _context = runtime.enter();
            let deletion = tokio::time::timeout(DROP_PATIENCE, client.endpoints().discard(&slug));
            runtime.block_on(deletion).ok()?.ok()
        });
        if deletion.ok().and_then(|deletion| deletion.join().ok()?).is_none() {
            tracing::warn!(slug = self.endpoint.slug, "a temporary endpoint could not be deleted");
        }
    }
}

/// The endpoint to make for an action, and what to wait for on it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct CaptureOptions {
    /// How long to wait after the action. Default: 30 s, or 60 s for mail.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
    /// The pause between polls, where there is no stream.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub poll_interval: Option<Duration>,
    /// How many captures to wait for. Default: 1.
    pub count: Option<u32>,
    /// What a capture must look like. Default: any capture.
    #[serde(rename = "match")]
    pub matcher: Option<Matcher>,
    /// A further test of the caller's, which may be async. Its failure ends the wait.
    #[serde(skip)]
    pub predicate: Option<Callback<Request, bool>>,
    /// The endpoint's settings.
    #[serde(flatten)]
    pub endpoint: CreateEndpointOptions,
}

impl CaptureOptions {
    fn into_parts(self) -> (CreateEndpointOptions, u32, WaitOptions) {
        let Self { timeout, poll_interval, count, matcher, predicate, endpoint } = self;
        let since = Some(Timestamp::default());
        let wait = WaitOptions { timeout, poll_interval, since, matcher, predicate };
        (endpoint, count.unwrap_or(1), wait)
    }
}

/// The endpoint to make for an action, and the mail to wait for on it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CaptureEmailOptions {
    /// Which mail is wanted.
    #[serde(flatten)]
    pub criteria: EmailCriteria,
    /// The endpoint's settings, and how long to wait for how many.
    #[serde(flatten)]
    pub capture: CaptureOptions,
}

impl Endpoints<'_> {
    /// Deletes an endpoint unless it is gone already.
    pub async fn discard(self, slug: &str) -> Result<()> {
        match self.delete(slug).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

impl WebhooksCC {
    /// Creates an endpoint that is deleted when the result is dropped.
    pub async fn temporary_endpoint(
        &self,
        options: CreateEndpointOptions,
    ) -> Result<TemporaryEndpoint> {
        let endpoint = self.endpoints().create(options).await?;
        Ok(TemporaryEndpoint { endpoint, client: Some(self.clone()) })
    }

    /// Runs `action` on a new endpoint, returns the captures it causes, and deletes the endpoint.
    pub async fn capture_during<T, F>(
        &self,
        action: impl FnOnce(Endpoint) -> F,
        options: CaptureOptions,
    ) -> Result<Vec<Request>>
    where
        F: Future<Output = Result<T>>,
    {
        let (settings, count, wait) = options.into_parts();
        self.on_new_endpoint(settings, |endpoint| async move {
            action(endpoint.clone()).await?;
            self.requests().wait_for_all(&endpoint.slug, count, wait).await
        })
        .await
    }

    /// Runs `action` with the address of a new endpoint, returns the mails it causes, and deletes
    /// the endpoint. The address carries the tag of the criteria.
    pub async fn capture_email_during<T, F>(
        &self,
        action: impl FnOnce(String, Endpoint) -> F,
        options: CaptureEmailOptions,
    ) -> Result<Vec<Request>>
    where
        F: Future<Output = Result<T>>,
    {
        let CaptureEmailOptions { criteria, capture } = options;
        let (settings, count, wait) = capture.into_parts();
        self.on_new_endpoint(settings, |endpoint| async move {
            let tag = criteria.tag.value().map(String::as_str);
            action(self.emails().address_of(&endpoint, tag)?, endpoint.clone()).await?;
            let options = WaitForEmailOptions { criteria, wait };
            self.emails().wait_for_all(&endpoint.slug, count, options).await
        })
        .await
    }

    async fn on_new_endpoint<F: Future<Output = Result<Vec<Request>>>>(
        &self,
        settings: CreateEndpointOptions,
        capture: impl FnOnce(Endpoint) -> F,
    ) -> Result<Vec<Request>> {
        let endpoint = self.temporary_endpoint(settings).await?;
        let captured = capture(endpoint.clone()).await;
        if let Err(error) = endpoint.delete().await {
            tracing::warn!(%error, "a temporary endpoint could not be deleted");
        }
        captured
    }
}
