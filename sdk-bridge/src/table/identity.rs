//! Getting in on an identity provider's word (ID-JAG), and a provider for tests.

use webhooks_cc::{Secret, WebhooksCC, agent::IdentityAssertionResult};
use webhooks_cc_local::{AssertionOptions, LocalServer, TestIdentityProvider, TrustedProvider};

use super::{agent::AgentOptions, client::Options};
use crate::{Handle, row::table};

table! {
    classes {
        /// An identity provider that its local server trusts, and that vouches for anyone.
        "local.TestIdentityProvider" = TestIdentityProvider;
    }
    operations {
        /// Connects to a person's account with an ID-JAG from their identity provider, and saves
        /// the connection. An assertion works once.
        #[python_omit = "api_key get_access_token"]
        async fn "WebhooksCC.withIdentityAssertion"(
            assertion: Secret,
            options: Options,
        ) -> Handle<WebhooksCC> {
            WebhooksCC::with_identity_assertion(assertion).options(options.into()).await
        }

        /// Registers with an ID-JAG. The result is a connection, or a claim to approve first.
        #[node_in_options = "assertion"]
        async fn "agent.registerIdentityAssertion"(
            assertion: Secret,
            options: AgentOptions,
        ) -> IdentityAssertionResult {
            options.client()?.register_identity_assertion(&assertion).await
        }

        /// Trusts an identity provider from now on, in place of any other with that issuer.
        fn "LocalServer.trustProvider"(this: Handle<LocalServer>, provider: TrustedProvider) -> () {
            this.trust_provider(provider)
        }

        /// Returns an identity provider for tests, which this server trusts from now on.
        fn "LocalServer.identityProvider"(this: Handle<LocalServer>) -> Handle<TestIdentityProvider> {
            this.identity_provider()
        }

        /// The `iss` of its tokens.
        get "TestIdentityProvider.issuer"(this: Handle<TestIdentityProvider>) -> String {
            Ok(this.issuer().into())
        }

        /// Makes an ID-JAG for the person with this address, good once and for five minutes.
        fn "TestIdentityProvider.mint"(
            this: Handle<TestIdentityProvider>,
            email: String,
            options: AssertionOptions,
        ) -> Secret {
            this.mint(&email, options)
        }

        /// Sends the server a revocation event, which ends every credential of that subject.
        async fn "TestIdentityProvider.revoke"(this: Handle<TestIdentityProvider>, subject: String) -> () {
            this.revoke(&subject).await
        }
    }
}
