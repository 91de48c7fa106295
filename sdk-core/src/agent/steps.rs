use std::{fmt, sync::Arc};

use serde::Deserialize;
use serde_json::json;

use super::{answers::*, model::*};
use crate::{
    ClientOptions, Error, Result, Secret,
    pow::{self, Challenge},
    settings::Settings,
    transport::{Api, Call, Credentials, Surface},
};

pub(super) const IDENTITY_PATH: &str = "/api/agent/identity";
const TOKEN_PATH: &str = "/api/oauth2/token";
const EXCHANGE_GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const CLAIM_GRANT: &str = "urn:workos:agent-auth:grant-type:claim";

/// Runs single steps against one server.
#[derive(Clone)]
pub struct Client {
    pub(super) api: Api,
}

impl Client {
    /// A client for the server that the options name. Keys and the credential file are ignored.
    pub fn new(options: &ClientOptions) -> Result<Self> {
        Ok(Self::on(Settings::resolve(options)?))
    }

    pub(crate) fn on(settings: Arc<Settings>) -> Self {
        Self { api: Api::new(settings, Surface::AgentAuth, Credentials::None) }
    }

    pub(crate) fn settings(&self) -> &Arc<Settings> {
        &self.api.settings
    }

    /// Fetches a proof-of-work challenge.
    pub async fn challenge(&self) -> Result<Challenge> {
        self.api.json(Call::post(format!("{IDENTITY_PATH}/challenge")).idempotent(true)).await
    }

    /// Fetches a challenge, solves it and registers for the sandbox.
    pub async fn register_anonymous(&self) -> Result<AnonymousRegistration> {
        let refusal = match self.register_with(self.challenge().await?).await {
            Ok(registration) => return Ok(registration),
            Err(refusal) => refusal,
        };
        match replacement_challenge(&refusal) {
            Some(challenge) => self.register_with(challenge).await,
            None => Err(refusal),
        }
    }

    async fn register_with(&self, challenge: Challenge) -> Result<AnonymousRegistration> {
        let nonces = pow::solve(&challenge).await?;
        let call = Call::post(IDENTITY_PATH).json(&json!({
            "type": "anonymous",
            "client_name": self.settings().client_name,
            "proof_of_work": { "challenge": challenge.challenge, "nonces": nonces },
        }));
        let answer: AnonymousAnswer = self.api.json(call).await?;
        Ok(answer.into_registration(&self.settings().base_url))
    }

    /// Registers for the account of `email`, whose owner must then approve.
    pub async fn register_service_auth(&self, email: &str) -> Result<ServiceAuthRegistration> {
        let call = Call::post(IDENTITY_PATH).json(&json!({
            "type": "service_auth",
            "login_hint": email,
            "client_name": self.settings().client_name,
        }));
        Ok(self.api.json::<ServiceAuthAnswer>(call).await?.into())
    }

    /// Exchanges an identity assertion for an access token.
    pub async fn exchange(&self, assertion: &Secret) -> Result<AccessToken> {
        let form = [("grant_type", EXCHANGE_GRANT), ("assertion", assertion.expose())];
        let call = Call::post(TOKEN_PATH).form(&form).holding(assertion);
        Ok(self.api.json::<TokenAnswer>(call).await?.into())
    }

    /// Starts a claim, or replaces its link and code. An anonymous registration needs `email`.
    pub async fn start_claim(
        &self,
        claim_token: &Secret,
        email: Option<&str>,
    ) -> Result<ClaimAttempt> {
        let mut body = json!({ "claim_token": claim_token });
        if let Some(email) = email {
            body["email"] = email.into();
        }
        let call = Call::post(format!("{IDENTITY_PATH}/claim")).json(&body).holding(claim_token);
        Ok(self.api.json::<ClaimStartAnswer>(call).await?.into())
    }

    /// Asks once whether the person has answered. An approval is reported only once.
    pub async fn poll_claim(&self, claim_token: &Secret) -> Result<ClaimPoll> {
        let refusal = match self.collect_claim(claim_token).await {
            Ok(claimed) => {
                return Ok(ClaimPoll { status: ClaimStatus::Claimed, claimed: Some(claimed) });
            }
            Err(refusal) => refusal,
        };
        let status = match refusal.code() {
            Some("authorization_pending") => ClaimStatus::Pending,
            Some("slow_down") => ClaimStatus::SlowDown,
            Some("expired_token") => ClaimStatus::Expired,
            Some("access_denied") => ClaimStatus::Denied,
            _ => return Err(refusal),
        };
        Ok(ClaimPoll { status, claimed: None })
    }

    /// One poll, in which anything but an approval is an error.
    pub(crate) async fn collect_claim(&self, claim_token: &Secret) -> Result<Claimed> {
        let form = [("grant_type", CLAIM_GRANT), ("claim_token", claim_token.expose())];
        let call = Call::post(TOKEN_PATH).form(&form).holding(claim_token).single_attempt();
        Ok(self.api.json::<ClaimedAnswer>(call).await?.into())
    }

    /// Ends one access token. The assertion behind it keeps working.
    pub async fn revoke(&self, token: &Secret) -> Result<()> {
        let call = Call::post("/api/oauth2/revoke").form(&[("token", token.expose())]);
        self.api.run(call.holding(token).idempotent(true)).await
    }
}

/// The fresh challenge that comes with the refusal of a proof.
fn replacement_challenge(refusal: &Error) -> Option<Challenge> {
    matches!(refusal.code()?, "invalid_challenge" | "proof_of_work_required")
        .then(|| Challenge::deserialize(refusal.details()).ok())?
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("base_url", &self.settings().base_url).finish()
    }
}
