//! The embedded server, and what a test can do to it.

use webhooks_cc::{
    ClientOptions, CredentialsFile, PendingConnection, SandboxClient, Secret, Timestamp,
    WebhooksCC, time::Millis,
};
use webhooks_cc_local::{
    Calls, ConnectedAgent, Fault, LocalServer, LocalServerOptions, StreamProxy,
};

use super::client::Options;
use crate::{Handle, row::table};

/// Points a client at `server`, and keeps it from the user's credential file unless given one.
fn aimed_at(server: &LocalServer, options: Options) -> ClientOptions {
    let options = ClientOptions::from(options);
    ClientOptions {
        base_url: Some(server.base_url().into()),
        webhook_url: Some(server.webhook_url().into()),
        credentials_file: options.credentials_file.or(Some(CredentialsFile::NONE)),
        ..options
    }
}

table! {
    classes {
        /// A webhooks.cc-compatible server in this process, for tests that need no network.
        ///
        /// Its clients use no credential file unless they are given one.
        "local.LocalServer" = LocalServer;
    }
    operations {
        /// Starts a server. It accepts connections when this returns.
        #[python_paths = "data"]
        async fn "LocalServer.new"(options: LocalServerOptions) -> Handle<LocalServer> {
            LocalServer::start_with(options).await
        }

        /// The URL of the API.
        get "LocalServer.baseUrl"(this: Handle<LocalServer>) -> String {
            Ok(this.base_url().into())
        }

        /// The URL under which `/w/<slug>` captures.
        get "LocalServer.webhookUrl"(this: Handle<LocalServer>) -> String {
            Ok(this.webhook_url().into())
        }

        /// The port on 127.0.0.1 that takes mail for the endpoints, over SMTP without TLS.
        get "LocalServer.smtpPort"(this: Handle<LocalServer>) -> u16 {
            Ok(this.smtp_port())
        }

        /// The API key of the server's own account.
        get "LocalServer.apiKey"(this: Handle<LocalServer>) -> Secret {
            Ok(this.api_key().into())
        }

        /// A link that signs a browser in as the person who runs the server. Keep it from agents.
        get "LocalServer.personUrl"(this: Handle<LocalServer>) -> Secret {
            Ok(this.person_url().into())
        }

        /// The address of the server's own account.
        get "LocalServer.personEmail"(this: Handle<LocalServer>) -> String {
            Ok(this.person_email().into())
        }

        /// Returns a client of the server's own account, or of the one whose key is given.
        #[python_omit = "base_url webhook_url proxy ca_file"]
        fn "LocalServer.client"(this: Handle<LocalServer>, options: Options) -> Handle<WebhooksCC> {
            let mut options = aimed_at(&this, options);
            if options.get_access_token.is_none() {
                options.api_key.get_or_insert_with(|| this.api_key().into());
            }
            WebhooksCC::with_options(options)
        }

        /// Opens a sandbox on this server.
        #[python_omit = "api_key get_access_token base_url webhook_url proxy ca_file"]
        async fn "LocalServer.sandbox"(
            this: Handle<LocalServer>,
            options: Options,
        ) -> Handle<SandboxClient> {
            WebhooksCC::sandbox().options(aimed_at(&this, options)).await
        }

        /// Asks the owner of `email` on this server to connect an agent.
        #[python_omit = "api_key get_access_token base_url webhook_url proxy ca_file"]
        #[node_in_options = "email"]
        async fn "LocalServer.connect"(
            this: Handle<LocalServer>,
            email: String,
            options: Options,
        ) -> Handle<PendingConnection> {
            WebhooksCC::connect(email).options(aimed_at(&this, options)).await
        }

        /// Approves the claim with this code, as the person it was requested for.
        async fn "LocalServer.approve"(this: Handle<LocalServer>, user_code: String) -> () {
            this.approve(&user_code).await
        }

        /// Declines the claim with this code, as the person it was requested for.
        async fn "LocalServer.decline"(this: Handle<LocalServer>, user_code: String) -> () {
            this.decline(&user_code).await
        }

        /// Lists the agents that are connected to any account, newest first.
        fn "LocalServer.agents"(this: Handle<LocalServer>) -> Vec<ConnectedAgent> {
            this.agents()
        }

        /// Disconnects an agent, as its person would. Its tokens die and its endpoints stay.
        fn "LocalServer.disconnect"(this: Handle<LocalServer>, registration_id: String) -> () {
            this.disconnect(&registration_id)
        }

        /// Returns an API key of the account with this address, which is created if need be.
        fn "LocalServer.apiKeyFor"(this: Handle<LocalServer>, email: String) -> Secret {
            this.api_key_for(&email).map(Into::into)
        }

        /// Returns a link that signs a browser in to the account with this address, and no other.
        fn "LocalServer.personUrlFor"(this: Handle<LocalServer>, email: String) -> Secret {
            this.person_url_for(&email).map(Into::into)
        }

        /// Makes a team that the server's own account owns, and returns its id.
        fn "LocalServer.createTeam"(this: Handle<LocalServer>, name: String) -> String {
            this.create_team(&name)
        }

        /// Returns what the server's clock shows.
        fn "LocalServer.now"(this: Handle<LocalServer>) -> Timestamp {
            Ok(this.now())
        }

        /// Moves the server's clock forward, so that tokens, codes, endpoints and captures age.
        fn "LocalServer.advanceClock"(this: Handle<LocalServer>, duration: Millis) -> () {
            this.advance_clock(duration.0);
            Ok(())
        }

        /// Makes the next matching calls fail. Faults apply in the order they were injected.
        fn "LocalServer.injectFault"(this: Handle<LocalServer>, options: Fault) -> () {
            this.inject_fault(options)
        }

        /// Removes the faults that are still waiting.
        fn "LocalServer.clearFaults"(this: Handle<LocalServer>) -> () {
            this.clear_faults();
            Ok(())
        }

        /// Answers the next `count` captures at once, but stores each only `delay` later.
        fn "LocalServer.injectLateCommits"(
            this: Handle<LocalServer>,
            count: u32,
            delay: Millis,
        ) -> () {
            this.inject_late_commits(count, delay.0);
            Ok(())
        }

        /// Leaves the next `count` signature verdicts null for `delay`.
        fn "LocalServer.injectLateVerdicts"(
            this: Handle<LocalServer>,
            count: u32,
            delay: Millis,
        ) -> () {
            this.inject_late_verdicts(count, delay.0);
            Ok(())
        }

        /// Breaks the connection of every stream that is open now.
        fn "LocalServer.cutStreams"(this: Handle<LocalServer>) -> () {
            this.cut_streams();
            Ok(())
        }

        /// Makes every stream that is open now go silent, without closing it.
        fn "LocalServer.stallStreams"(this: Handle<LocalServer>) -> () {
            this.stall_streams();
            Ok(())
        }

        /// Puts a proxy in front of the streams that open from now on, or takes it away.
        fn "LocalServer.setStreamProxy"(this: Handle<LocalServer>, proxy: StreamProxy) -> () {
            this.set_stream_proxy(proxy);
            Ok(())
        }

        /// Tells how many streams are open.
        fn "LocalServer.openStreams"(this: Handle<LocalServer>) -> usize {
            Ok(this.open_streams())
        }

        /// Tells how often each API route has been called.
        fn "LocalServer.calls"(this: Handle<LocalServer>) -> Calls {
            Ok(this.calls())
        }

        /// Stops the server. Its ports and its data file are free when this returns.
        async fn "LocalServer.close"(this: Handle<LocalServer>) -> () {
            this.close().await;
            Ok(())
        }
    }
}
