//! The account client, and the ways to get one.

use std::{fmt, sync::Arc};

use crate::{
    API_KEY_ENV, ClientOptions, Error, ErrorKind, Opening, PendingConnection, Result,
    SandboxClient, Secret,
    agent::{self, AgentTokens},
    credentials::{AgentSlot, SlotName},
    settings::{Settings, variable},
    transport::{Api, Credentials, Surface},
};

/// A client for one account. Clones share its connections and tokens.
#[derive(Clone)]
pub struct WebhooksCC {
    pub(crate) api: Api,
}

impl WebhooksCC {
    /// Opens a sandbox, with no key and no person: the saved one, or else a new one that costs
    /// a proof of work.
    pub fn sandbox() -> Opening<SandboxClient> {
        Opening::new(SandboxClient::open)
    }

    /// Asks the owner of `email` to connect this agent to their account.
    pub fn connect(email: impl Into<String>) -> Opening<PendingConnection> {
        let email = email.into();
        Opening::new(async move |settings| {
            PendingConnection::register(agent::Client::on(settings), &email).await
        })
    }

    /// Connects to a person's account with an ID-JAG from their identity provider, and saves the
    /// connection. If the account's owner must approve first, `on_interaction` gets the link and
    /// the code, and the call waits for them.
    pub fn with_identity_assertion(assertion: impl Into<Secret>) -> Opening<Self> {
        let assertion = assertion.into();
        Opening::new(async move |settings| {
            agent::Client::on(settings).connect_asserted(&assertion).await
        })
    }

    /// The saved connection, once the server has confirmed that it still stands.
    pub fn connected() -> Opening<Option<Self>> {
        Opening::new(async |settings| {
            let Some(client) = Self::saved(settings) else { return Ok(None) };
            match client.usage().await {
                Ok(_) => Ok(Some(client)),
                Err(error) if error.has_code("invalid_grant") => Ok(None),
                Err(error) => Err(error),
            }
        })
    }

    /// The saved connection, without asking the server.
    pub fn from_saved_connection(options: ClientOptions) -> Result<Option<Self>> {
        Ok(Self::saved(Settings::resolve(&options)?))
    }

    /// A client that uses an API key.
    pub fn new(api_key: impl Into<Secret>) -> Result<Self> {
        Self::with_options(ClientOptions { api_key: Some(api_key.into()), ..Default::default() })
    }

    /// A client with the first of: the options' key or token source, `WHK_API_KEY`, and the
    /// saved connection.
    pub fn with_options(options: ClientOptions) -> Result<Self> {
        let settings = Settings::resolve(&options)?;
        let key = options.api_key.as_ref().map(|key| crate::json::trim(key.expose()));
        let credentials = key
            .filter(|key| !key.is_empty())
            .map(|key| Credentials::ApiKey(key.into()))
            .or(options.get_access_token.map(Credentials::Caller))
            .or_else(|| variable(API_KEY_ENV).map(|key| Credentials::ApiKey(key.into())));
        match credentials {
            Some(credentials) => Ok(Self::using(settings, credentials)),
            None => Self::saved(settings).ok_or_else(not_connected),
        }
    }

    fn saved(settings: Arc<Settings>) -> Option<Self> {
        let slot = settings.slot(SlotName::Claimed).load()?;
        Some(Self::for_connection(settings, &slot))
    }

    pub(crate) fn for_connection(settings: Arc<Settings>, slot: &AgentSlot) -> Self {
        let tokens = AgentTokens::new(agent::Client::on(settings.clone()), SlotName::Claimed, slot);
        Self::using(settings, Credentials::Agent(tokens))
    }

    fn using(settings: Arc<Settings>, credentials: Credentials) -> Self {
        Self { api: Api::new(settings, Surface::Account, credentials) }
    }

    /// The app's URL.
    pub fn base_url(&self) -> &str {
        &self.api.settings.base_url
    }

    /// Closes idle connections. A later call opens new ones.
    pub fn close(&self) {
        self.api.settings.transport.close();
    }

    /// The domain of capture addresses.
    pub fn email_domain(&self) -> &str {
        &self.api.settings.email_domain
    }
}

fn not_connected() -> Error {
    Error::new(ErrorKind::NotConnected, "There is no API key and no saved connection")
        .with_code("not_logged_in")
        .with_hint("Pass an API key or set WHK_API_KEY, connect an account, or open a sandbox")
}

impl fmt::Debug for WebhooksCC {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebhooksCC").field("base_url", &self.base_url()).finish_non_exhaustive()
    }
}
