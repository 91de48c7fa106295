//! Options after variables and defaults are applied.

use std::sync::Arc;

use url::Url;

use crate::{
    Callback, ClientOptions, CredentialsFile, Error, Host, Result,
    agent::ClaimAttempt,
    credentials::{AgentCredentialStore, SavedSlot, SlotName},
    transport::Transport,
    variables::{API_URL_ENV, raw_variable},
};

/// The hosted app.
pub const DEFAULT_BASE_URL: &str = "https://webhooks.cc";
/// The hosted capture origin.
pub const DEFAULT_WEBHOOK_URL: &str = "https://go.webhooks.cc";
/// The hosted domain of capture addresses.
pub const DEFAULT_EMAIL_DOMAIN: &str = "mailhooks.cc";
/// The variable that holds an API key.
pub const API_KEY_ENV: &str = "WHK_API_KEY";
/// The variable that holds the app's URL.
pub const BASE_URL_ENV: &str = "WHK_BASE_URL";
/// The variable that holds the capture origin.
pub const WEBHOOK_URL_ENV: &str = "WHK_WEBHOOK_URL";

/// Everything that the clients made from one set of options share.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) base_url: String,
    /// Absent for another server than the hosted one, unless the caller names it.
    pub(crate) webhook_url: Option<String>,
    pub(crate) email_domain: String,
    pub(crate) client_name: String,
    pub(crate) store: AgentCredentialStore,
    pub(crate) transport: Transport,
    pub(crate) on_revoked: Option<Callback<()>>,
    pub(crate) on_interaction: Option<Callback<ClaimAttempt>>,
}

impl ClientOptions {
    /// The app's URL that a client with these options uses.
    pub fn resolved_base_url(&self) -> Result<String> {
        let url = given(&self.base_url).or_else(|| variable(BASE_URL_ENV));
        let url = url.or_else(|| variable(API_URL_ENV));
        clean_url("base URL", url.as_deref().unwrap_or(DEFAULT_BASE_URL))
    }

    /// The credential file that a client with these options uses.
    pub fn credential_store(&self) -> AgentCredentialStore {
        match &self.credentials_file {
            None | Some(CredentialsFile::Shared(true)) => AgentCredentialStore::shared(),
            Some(CredentialsFile::Path(path)) => AgentCredentialStore::at(path),
            Some(CredentialsFile::Shared(false)) => AgentCredentialStore::none(),
        }
    }
}

impl Settings {
    pub(crate) fn resolve(options: &ClientOptions) -> Result<Arc<Self>> {
        let base_url = options.resolved_base_url()?;
        let is_hosted = base_url.eq_ignore_ascii_case(DEFAULT_BASE_URL);
        let webhook_url = given(&options.webhook_url).or_else(|| variable(WEBHOOK_URL_ENV));
        let webhook_url = webhook_url.as_deref().or(is_hosted.then_some(DEFAULT_WEBHOOK_URL));
        Ok(Arc::new(Self {
            base_url,
            webhook_url: webhook_url.map(|url| clean_url("webhook URL", url)).transpose()?,
            email_domain: given(&options.email_domain).unwrap_or(DEFAULT_EMAIL_DOMAIN.into()),
            client_name: given(&options.client_name)
                .unwrap_or(Host::current().client_name().into()),
            store: options.credential_store(),
            transport: Transport::new(options)?,
            on_revoked: options.on_revoked.clone(),
            on_interaction: options.on_interaction.clone(),
        }))
    }

    pub(crate) fn slot(&self, name: SlotName) -> SavedSlot {
        SavedSlot::new(self.store.clone(), &self.base_url, name)
    }

    /// Gives an endpoint its capture URL where the server left that out.
    pub(crate) fn fill_url(&self, endpoint: &mut crate::Endpoint) {
        if endpoint.url.is_empty() {
            let origin = self.webhook_url.as_deref().unwrap_or(DEFAULT_WEBHOOK_URL);
            endpoint.url = format!("{origin}/w/{}", endpoint.slug);
        }
    }
}

fn given(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// A variable's value; a blank one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    given(&raw_variable(name)?.into_string().ok())
}

/// The text is not repeated in the error, because a URL can hold a password.
fn clean_url(what: &str, text: &str) -> Result<String> {
    let problem = match Url::parse(text) {
        Ok(url) if !matches!(url.scheme(), "http" | "https") => "must start with http(s)://".into(),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            "must not hold a user name or password".into()
        }
        Ok(url) if url.query().is_some() || url.fragment().is_some() => {
            "must not have a query or a fragment".into()
        }
        Ok(_) => return Ok(text.trim_end_matches('/').to_owned()),
        Err(error) => format!("is not a URL ({error})"),
    };
    Err(Error::invalid_input(format!("The {what} {problem}"))
        .with_hint("Write it like https://webhooks.cc or http://127.0.0.1:8080"))
}
