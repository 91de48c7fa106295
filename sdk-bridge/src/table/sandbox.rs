//! The sandbox: endpoints with no key and no person.

use webhooks_cc::{
    IsoTime, Request, SandboxClient, SandboxEndpoint, Watch, WatchOptions, WebhooksCC,
    agent::{AnonymousRegistration, ClaimAttempt},
    sandbox::SandboxListOptions,
};

use super::{client::Options, connection::ClaimWaitOptions, waits::Wait};
use crate::{Handle, MaybeHandle, row::table};

table! {
    classes {
        /// A client of one sandbox: a few endpoints that last a day, unless a person claims them.
        #[go = "Sandbox"]
        "sandbox.SandboxClient" = SandboxClient;
    }
    operations {
        /// Opens the saved sandbox, if there is a live one. It never registers.
        #[python_omit = "api_key get_access_token"]
        async fn "SandboxClient.resume"(options: Options) -> MaybeHandle<SandboxClient> {
            SandboxClient::resume().options(options.into()).await
        }

        /// The registration's id.
        get "SandboxClient.registrationId"(this: Handle<SandboxClient>) -> String {
            Ok(this.registration_id().into())
        }

        /// When the sandbox and its endpoints end, unless a person claims them.
        get "SandboxClient.expiresAt"(this: Handle<SandboxClient>) -> IsoTime {
            Ok(this.expires_at())
        }

        /// The registration behind the sandbox. A reused one has no claim token.
        get "SandboxClient.registration"(this: Handle<SandboxClient>) -> AnonymousRegistration {
            Ok(this.registration().clone())
        }

        /// Asks the owner of `email` to connect this agent. Show them the link and the code.
        ///
        /// The endpoints move to their account only if this client made the registration, which
        /// the result tells. Calling it again gives a new code.
        #[node_in_options = "email"]
        async fn "SandboxClient.claim"(this: Handle<SandboxClient>, email: String) -> ClaimAttempt {
            this.claim(&email).await
        }

        /// Waits for the person to answer the claim, saves the connection and returns a client of
        /// their account.
        async fn "SandboxClient.waitForClaim"(
            this: Handle<SandboxClient>,
            options: ClaimWaitOptions,
        ) -> Handle<WebhooksCC> {
            this.wait_for_claim(options.timeout()).await
        }

        /// Revokes the current access token, if there is one. The next call exchanges again.
        async fn "SandboxClient.revokeToken"(this: Handle<SandboxClient>) -> () {
            this.revoke_token().await
        }

        /// Closes idle connections and deletes nothing. A later call opens new ones.
        fn "SandboxClient.close"(this: Handle<SandboxClient>) -> () {
            this.close();
            Ok(())
        }

        /// Creates a capture URL.
        async fn "SandboxClient.endpoints.create"(this: Handle<SandboxClient>) -> SandboxEndpoint {
            this.endpoints().create().await
        }

        /// Lists the live endpoints, newest first.
        async fn "SandboxClient.endpoints.list"(this: Handle<SandboxClient>) -> Vec<SandboxEndpoint> {
            this.endpoints().list().await
        }

        /// Reads one endpoint.
        async fn "SandboxClient.endpoints.get"(
            this: Handle<SandboxClient>,
            slug: String,
        ) -> SandboxEndpoint {
            this.endpoints().get(&slug).await
        }

        /// Deletes an endpoint and its captures.
        async fn "SandboxClient.endpoints.delete"(this: Handle<SandboxClient>, slug: String) -> () {
            this.endpoints().delete(&slug).await
        }

        /// Lists an endpoint's captures, newest first.
        async fn "SandboxClient.requests.list"(
            this: Handle<SandboxClient>,
            slug: String,
            options: SandboxListOptions,
        ) -> Vec<Request> {
            this.requests().list(&slug, options).await
        }

        /// Reads one capture.
        async fn "SandboxClient.requests.get"(
            this: Handle<SandboxClient>,
            request_id: String,
        ) -> Request {
            this.requests().get(&request_id).await
        }

        /// Returns the oldest capture that matches, waiting for it if need be.
        async fn "SandboxClient.requests.waitFor"(
            this: Handle<SandboxClient>,
            slug: String,
            options: Wait,
        ) -> Request {
            this.requests().wait_for(&slug, options.into()).await
        }

        /// Returns the oldest `count` captures that match, oldest first. `count` is at most 25.
        #[python_keywords = "count"]
        #[node_in_options = "count"]
        async fn "SandboxClient.requests.waitForAll"(
            this: Handle<SandboxClient>,
            slug: String,
            count: u32,
            options: Wait,
        ) -> Vec<Request> {
            this.requests().wait_for_all(&slug, count, options.into()).await
        }

        /// Opens a cursor from now on, or from `since`. Each wait on it gets the next match.
        async fn "SandboxClient.requests.watch"(
            this: Handle<SandboxClient>,
            slug: String,
            options: WatchOptions,
        ) -> Handle<Watch> {
            this.requests().watch(&slug, options).await
        }
    }
}
