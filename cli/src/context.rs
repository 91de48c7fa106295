//! What every command is given: where to print, which server, and whose credentials.

use webhooks_cc::credentials::{AgentSlot, SlotName};
use webhooks_cc::login::{Login, LoginStore};
use webhooks_cc::{API_KEY_ENV, ClientOptions, Request, Result, SandboxClient, WebhooksCC};

use crate::failure::{Code, Failure, Outcome};
use crate::output::Output;

pub struct Context {
    pub output: Output,
    options: ClientOptions,
}

/// What account commands sign in with.
pub enum Identity {
    ApiKey,
    Login(Login),
    Agent(Box<AgentSlot>),
}

impl Identity {
    pub fn name(&self) -> &'static str {
        match self {
            Self::ApiKey => "api_key",
            Self::Login(_) => "login",
            Self::Agent(_) => "agent",
        }
    }
}

impl Context {
    pub fn new(output: Output, base_url: Option<String>, webhook_url: Option<String>) -> Self {
        Self { output, options: ClientOptions { base_url, webhook_url, ..Default::default() } }
    }

    pub fn options(&self) -> ClientOptions {
        self.options.clone()
    }

    pub fn base_url(&self) -> Outcome<String> {
        Ok(self.options.resolved_base_url()?)
    }

    /// This server's live slot in the credential file.
    pub fn slot(&self, name: SlotName) -> Outcome<Option<AgentSlot>> {
        Ok(self.options.credential_store().load(&self.base_url()?, name))
    }

    pub fn credential_file(&self) -> Option<String> {
        self.options.credential_store().path().map(|path| path.display().to_string())
    }

    /// The first of `WHK_API_KEY`, this server's login, and its connected agent.
    pub fn identity(&self) -> Outcome<Option<Identity>> {
        if std::env::var(API_KEY_ENV).is_ok_and(|key| !key.trim().is_empty()) {
            return Ok(Some(Identity::ApiKey));
        }
        Ok(match LoginStore::shared().load(&self.base_url()?) {
            Some(login) => Some(Identity::Login(login)),
            None => self.slot(SlotName::Claimed)?.map(Box::new).map(Identity::Agent),
        })
    }

    /// The client of the account commands.
    pub fn account(&self) -> Outcome<WebhooksCC> {
        match self.identity()? {
            Some(Identity::Login(login)) => self.account_of(&login),
            Some(Identity::ApiKey | Identity::Agent(_)) => {
                Ok(WebhooksCC::with_options(self.options())?)
            }
            None => {
                let message = format!("Not logged in to {}", self.base_url()?);
                Err(Failure::new(Code::NotLoggedIn, message).with_hint(
                    "Run `whk auth login` or set WHK_API_KEY. With no account, use `whk sandbox create` and `whk sandbox wait`",
                ))
            }
        }
    }

    /// The saved sandbox. It never registers.
    pub async fn sandbox(&self) -> Outcome<Option<SandboxClient>> {
        Ok(SandboxClient::resume().options(self.options()).await?)
    }

    /// A capture of the account, or else of the sandbox.
    pub async fn capture(&self, id: &str) -> Outcome<Request> {
        self.find(
            async |account| account.requests().get(id).await,
            async |sandbox| sandbox.requests().get(id).await,
        )
        .await
    }

    /// The URL of an endpoint of the account, or else of the sandbox.
    pub async fn capture_url(&self, slug: &str) -> Outcome<String> {
        self.find(
            async |account| {
                // The capture URL would answer a wrong slug too, and any answer is a success.
                account.endpoints().get(slug).await?;
                account.endpoints().capture_url(slug).await
            },
            async |sandbox| Ok(sandbox.endpoints().get(slug).await?.endpoint.url),
        )
        .await
    }

    async fn find<T>(
        &self,
        in_account: impl AsyncFnOnce(WebhooksCC) -> Result<T>,
        in_sandbox: impl AsyncFnOnce(SandboxClient) -> Result<T>,
    ) -> Outcome<T> {
        let found: Outcome<T> = async { Ok(in_account(self.account()?).await?) }.await;
        if found.as_ref().is_err_and(|miss| matches!(miss.code, Code::NotLoggedIn | Code::NotFound))
            && let Some(sandbox) = self.sandbox().await?
        {
            return Ok(in_sandbox(sandbox).await?);
        }
        found
    }

    pub fn account_of(&self, login: &Login) -> Outcome<WebhooksCC> {
        let api_key = Some(login.access_token.clone());
        Ok(WebhooksCC::with_options(ClientOptions { api_key, ..self.options() })?)
    }
}
