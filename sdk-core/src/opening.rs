//! Entry points that take options before they are awaited.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;

use crate::{
    Callback, ClientOptions, CredentialsFile, Result, Secret, agent::ClaimAttempt,
    settings::Settings,
};

type Open<T> = Box<dyn FnOnce(Arc<Settings>) -> BoxFuture<'static, Result<T>> + Send>;

/// Something about to be opened. Set any options, then `.await` it.
#[must_use = "nothing happens until this is awaited"]
pub struct Opening<T> {
    options: ClientOptions,
    open: Open<T>,
}

impl<T> Opening<T> {
    pub(crate) fn new<F>(open: impl FnOnce(Arc<Settings>) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        Self { options: ClientOptions::default(), open: Box::new(|on| Box::pin(open(on))) }
    }

    /// Replaces all the options.
    pub fn options(mut self, options: ClientOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets the app's URL.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.options.base_url = Some(url.into());
        self
    }

    /// Sets the capture URL's origin.
    pub fn webhook_url(mut self, url: impl Into<String>) -> Self {
        self.options.webhook_url = Some(url.into());
        self
    }

    /// Sets the time allowed for each attempt.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = Some(timeout);
        self
    }

    /// Sets the agent's name, which a person sees when they connect it.
    pub fn client_name(mut self, name: impl Into<String>) -> Self {
        self.options.client_name = Some(name.into());
        self
    }

    /// Sets where registrations are kept: a path, or [`CredentialsFile::NONE`].
    pub fn credentials_file(mut self, file: impl Into<CredentialsFile>) -> Self {
        self.options.credentials_file = Some(file.into());
        self
    }

    /// Sets the proxy's URL.
    pub fn proxy(mut self, url: impl Into<Secret>) -> Self {
        self.options.proxy = Some(url.into());
        self
    }

    /// Trusts the certificate authorities in a PEM file, besides the system's.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.ca_file = Some(path.into());
        self
    }

    /// Shows the link and the code, when an identity assertion needs the owner's approval.
    pub fn on_interaction(mut self, show: impl Fn(ClaimAttempt) + Send + Sync + 'static) -> Self {
        self.options.on_interaction = Some(Callback::from_fn(show));
        self
    }

    /// Runs `hook` once when the person turns out to have disconnected this agent.
    pub fn on_revoked(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.options.on_revoked = Some(Callback::from_fn(move |()| hook()));
        self
    }
}

impl<T: 'static> IntoFuture for Opening<T> {
    type Output = Result<T>;
    type IntoFuture = BoxFuture<'static, Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { (self.open)(Settings::resolve(&self.options)?).await })
    }
}

impl<T> fmt::Debug for Opening<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Opening").finish_non_exhaustive()
    }
}
