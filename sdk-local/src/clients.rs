//! Clients that are pointed at a running server.

use webhooks_cc::{ClientOptions, CredentialsFile, Opening, Result, SandboxClient, WebhooksCC};

use crate::LocalServer;

impl LocalServer {
    /// Options with this server's URLs, no key and no credential file.
    pub fn client_options(&self) -> ClientOptions {
        ClientOptions {
            base_url: Some(self.base_url().into()),
            webhook_url: Some(self.webhook_url().into()),
            credentials_file: Some(CredentialsFile::Shared(false)),
            ..ClientOptions::default()
        }
    }

    /// A client with this server's [`api_key`](Self::api_key).
    pub fn client(&self) -> WebhooksCC {
        self.client_with(self.api_key()).expect("the server's own URLs and key are valid")
    }

    /// A client of the account with this address, which is created if there is none.
    pub fn client_for(&self, email: &str) -> Result<WebhooksCC> {
        self.client_with(&self.api_key_for(email)?)
    }

    /// Opens a new sandbox on this server when awaited. It uses no credential file unless given one.
    pub fn sandbox(&self) -> Opening<SandboxClient> {
        WebhooksCC::sandbox().options(self.client_options())
    }

    fn client_with(&self, api_key: &str) -> Result<WebhooksCC> {
        let api_key = Some(api_key.into());
        WebhooksCC::with_options(ClientOptions { api_key, ..self.client_options() })
    }
}
