//! The account client and the ways to get one.

use serde::Deserialize;
use serde_json::{Map, Value};
use webhooks_cc::{
    ClientOptions, ErrorHookInfo, PendingConnection, RequestHookInfo, ResponseHookInfo,
    SandboxClient, Secret, TokenRequest, UsageInfo, WebhooksCC, agent::ClaimAttempt,
};

use crate::{Callback, Handle, MaybeHandle, With, row::table};

/// The options of every kind of client, with the host's functions among them.
pub(super) type Options = With<ClientOptions, ClientCallbacks>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) struct ClientCallbacks {
    /// Supplies the bearer token before each call, in place of an API key.
    get_access_token: Option<Callback<TokenRequest, Secret>>,
    /// Runs once when the person turns out to have disconnected this agent.
    on_revoked: Option<Callback<()>>,
    /// Shows the link and the code when an identity assertion needs the owner's approval, for
    /// which the call then waits.
    on_interaction: Option<Callback<ClaimAttempt>>,
    /// Observers of each attempt.
    hooks: Option<ClientHooks>,
}

/// Observers of each attempt. Their failures are ignored.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct ClientHooks {
    /// Runs before an attempt.
    on_request: Option<Callback<RequestHookInfo>>,
    /// Runs after an attempt that succeeded.
    on_response: Option<Callback<ResponseHookInfo>>,
    /// Runs after an attempt that failed.
    on_error: Option<Callback<ErrorHookInfo>>,
}

impl From<Options> for ClientOptions {
    fn from(With(options, callbacks): Options) -> Self {
        let hooks = callbacks.hooks.unwrap_or_default();
        Self {
            get_access_token: callbacks.get_access_token.map(Into::into),
            on_revoked: callbacks.on_revoked.map(Into::into),
            on_interaction: callbacks.on_interaction.map(Into::into),
            hooks: webhooks_cc::ClientHooks {
                on_request: hooks.on_request.map(Into::into),
                on_response: hooks.on_response.map(Into::into),
                on_error: hooks.on_error.map(Into::into),
            },
            ..options
        }
    }
}

table! {
    classes {
        /// A client of one account. It is safe to share between threads.
        #[go = "Client"]
        "client.WebhooksCC" = WebhooksCC;
    }
    operations {
        /// The app's URL, unless an option or a variable names another.
        const "client.DEFAULT_BASE_URL"() -> &'static str {
            Ok(webhooks_cc::DEFAULT_BASE_URL)
        }

        /// The origin of the hosted service's capture URLs.
        const "client.DEFAULT_WEBHOOK_URL"() -> &'static str {
            Ok(webhooks_cc::DEFAULT_WEBHOOK_URL)
        }

        /// The domain of the hosted service's capture addresses.
        #[python = "email.DEFAULT_EMAIL_DOMAIN"]
        const "client.DEFAULT_EMAIL_DOMAIN"() -> &'static str {
            Ok(webhooks_cc::DEFAULT_EMAIL_DOMAIN)
        }

        /// The variable that holds the API key.
        const "client.API_KEY_ENV"() -> &'static str {
            Ok(webhooks_cc::API_KEY_ENV)
        }

        /// The variable that holds the app's URL.
        const "client.BASE_URL_ENV"() -> &'static str {
            Ok(webhooks_cc::BASE_URL_ENV)
        }

        /// The variable that holds the origin of capture URLs.
        const "client.WEBHOOK_URL_ENV"() -> &'static str {
            Ok(webhooks_cc::WEBHOOK_URL_ENV)
        }

        /// Makes a client with the first of: the given key or token source, `WHK_API_KEY`, and the
        /// saved connection. Nothing is sent yet.
        #[python_positional = "api_key"]
        fn "WebhooksCC.new"(options: Options) -> Handle<WebhooksCC> {
            WebhooksCC::with_options(options.into())
        }

        /// Opens a sandbox, with no key and no person: the saved one, or else a new one that costs
        /// a proof of work.
        #[python_omit = "api_key get_access_token"]
        async fn "WebhooksCC.sandbox"(options: Options) -> Handle<SandboxClient> {
            WebhooksCC::sandbox().options(options.into()).await
        }

        /// Asks the owner of `email` to connect this agent to their account. Show them the link
        /// and the code, then wait.
        #[python_omit = "api_key get_access_token"]
        #[node_in_options = "email"]
        async fn "WebhooksCC.connect"(email: String, options: Options) -> Handle<PendingConnection> {
            WebhooksCC::connect(email).options(options.into()).await
        }

        /// Returns a client for the saved connection, if the server confirms that it still stands.
        #[python_omit = "api_key get_access_token"]
        async fn "WebhooksCC.connected"(options: Options) -> MaybeHandle<WebhooksCC> {
            WebhooksCC::connected().options(options.into()).await
        }

        /// Returns a client for the saved connection, if there is one, without asking the server.
        #[python_omit = "api_key get_access_token"]
        fn "WebhooksCC.fromSavedConnection"(options: Options) -> MaybeHandle<WebhooksCC> {
            WebhooksCC::from_saved_connection(options.into())
        }

        /// The app's URL.
        get "WebhooksCC.baseUrl"(this: Handle<WebhooksCC>) -> String {
            Ok(this.base_url().into())
        }

        /// Tells how much of the account's quota is spent.
        async fn "WebhooksCC.usage"(this: Handle<WebhooksCC>) -> UsageInfo {
            this.usage().await
        }

        /// Describes every operation of this client and its parameters, by namespace.
        #[node_result = "SDKDescription"]
        fn "WebhooksCC.describe"(this: Handle<WebhooksCC>) -> Map<String, Value> {
            Ok(this.describe())
        }

        /// Closes idle connections. A later call opens new ones.
        fn "WebhooksCC.close"(this: Handle<WebhooksCC>) -> () {
            this.close();
            Ok(())
        }
    }
}
