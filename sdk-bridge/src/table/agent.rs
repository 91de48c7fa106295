//! The steps of agent registration, one call each. They never touch the credential file.

use std::path::PathBuf;

use serde::Deserialize;
use webhooks_cc::{
    ClientOptions, Result, Secret,
    agent::{
        self, AccessToken, AgentAuthDiscovery, AnonymousRegistration, Challenge, ClaimAttempt,
        ClaimPoll, Claimed, ServiceAuthRegistration, WaitForClaimOptions,
    },
    pow,
    time::Millis,
};

use crate::{With, row::table};

/// Which server a step talks to, and how.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) struct AgentOptions {
    /// The app's URL. Default: `WHK_BASE_URL`, `WHK_API_URL`, then `https://webhooks.cc`.
    base_url: Option<String>,
    /// The time allowed for each request. Default: 30 s.
    timeout: Option<Millis>,
    /// The agent's name, which a person sees when they connect it.
    client_name: Option<String>,
    /// A proxy URL. Default: `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    proxy: Option<Secret>,
    /// A PEM file of certificate authorities to trust besides the system's.
    ca_file: Option<PathBuf>,
    /// The `User-Agent` header. Default: this SDK's name and version.
    user_agent: Option<String>,
}

impl AgentOptions {
    pub(super) fn client(self) -> Result<agent::Client> {
        agent::Client::new(&ClientOptions {
            base_url: self.base_url,
            timeout: self.timeout.map(|timeout| timeout.0),
            client_name: self.client_name,
            proxy: self.proxy,
            ca_file: self.ca_file,
            user_agent: self.user_agent,
            ..ClientOptions::default()
        })
    }
}

/// In a wait, `timeout` is the whole wait's, so each request's has another name.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct PollOptions {
    /// The time allowed for each poll. Default: 30 s.
    request_timeout: Option<Millis>,
    #[serde(flatten)]
    server: AgentOptions,
}

table! {
    operations {
        /// The only proof-of-work algorithm that the solver knows.
        #[node = "POW_ALGORITHM"]
        const "agent.ALGORITHM"() -> &'static str {
            Ok(pow::ALGORITHM)
        }

        /// The most work that the solver takes on, as a power of two of expected hashes.
        #[node = "MAX_POW_WORK_BITS"]
        const "agent.MAX_WORK_BITS"() -> u32 {
            Ok(pow::MAX_WORK_BITS)
        }

        /// Reads the server's metadata: the ways in, and where they are.
        #[python_omit = "client_name"]
        #[node_also = "discoverAgentAuth"]
        async fn "agent.discover"(options: AgentOptions) -> AgentAuthDiscovery {
            options.client()?.discover().await
        }

        /// Fetches a proof-of-work challenge.
        #[python_omit = "client_name"]
        async fn "agent.challenge"(options: AgentOptions) -> Challenge {
            options.client()?.challenge().await
        }

        /// Fails if the solver would refuse the challenge.
        fn "agent.checkChallenge"(challenge: Challenge) -> () {
            agent::check_challenge(&challenge)
        }

        /// Finds the challenge's nonces, on all cores.
        #[node_also = "solveChallenge"]
        async fn "agent.solveChallenge"(challenge: Challenge) -> Vec<String> {
            agent::solve_challenge(&challenge).await
        }

        /// Fetches a challenge, solves it and registers for the sandbox.
        async fn "agent.registerAnonymous"(options: AgentOptions) -> AnonymousRegistration {
            options.client()?.register_anonymous().await
        }

        /// Registers for the account of `email`, whose owner must then approve.
        #[node_also = "registerServiceAuth"]
        #[node_in_options = "email"]
        async fn "agent.registerServiceAuth"(
            email: String,
            options: AgentOptions,
        ) -> ServiceAuthRegistration {
            options.client()?.register_service_auth(&email).await
        }

        /// Exchanges an identity assertion for an access token.
        #[python_omit = "client_name"]
        #[node_also = "exchangeAgentAssertion"]
        #[node_in_options = "assertion"]
        async fn "agent.exchange"(assertion: Secret, options: AgentOptions) -> AccessToken {
            options.client()?.exchange(&assertion).await
        }

        /// Starts a claim, or replaces its link and code. An anonymous registration needs `email`.
        #[python_omit = "client_name"]
        #[node_also = "startAgentClaim"]
        #[node_in_options = "claim_token email"]
        async fn "agent.startClaim"(
            claim_token: Secret,
            email: Option<String>,
            options: AgentOptions,
        ) -> ClaimAttempt {
            options.client()?.start_claim(&claim_token, email.as_deref()).await
        }

        /// Asks once whether the person has answered. An approval is reported only once.
        #[python_omit = "client_name"]
        #[node_in_options = "claim_token"]
        #[node_result = "ClaimPollResult"]
        async fn "agent.pollClaim"(claim_token: Secret, options: AgentOptions) -> ClaimPoll {
            options.client()?.poll_claim(&claim_token).await
        }

        /// Polls until the person answers, through network faults, 5xx, 429 and `slow_down`.
        #[python_omit = "client_name"]
        #[node_in_options = "claim_token"]
        async fn "agent.waitForClaim"(
            claim_token: Secret,
            options: With<WaitForClaimOptions, PollOptions>,
        ) -> Claimed {
            let With(wait, poll) = options;
            let client = AgentOptions { timeout: poll.request_timeout, ..poll.server }.client()?;
            client.wait_for_claim(&claim_token, wait).await
        }

        /// Ends one access token. The assertion behind it keeps working.
        #[python_omit = "client_name"]
        #[node_in_options = "token"]
        async fn "agent.revoke"(token: Secret, options: AgentOptions) -> () {
            options.client()?.revoke(&token).await
        }
    }
}
