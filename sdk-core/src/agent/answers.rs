//! The server's snake_case answers, with the defaults for what they may leave out.

use std::time::Duration;

use serde::Deserialize;

use super::model::*;
use crate::{IsoTime, Secret, Timestamp, time::Seconds};

pub(super) const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(5);
const DEFAULT_TOKEN_LIFE: Duration = Duration::from_secs(3600);

#[derive(Deserialize)]
pub(super) struct AnonymousAnswer {
    registration_id: String,
    identity_assertion: Secret,
    assertion_expires: IsoTime,
    claim_token: Option<Secret>,
    claim_token_expires: Option<IsoTime>,
    pre_claim_scopes: Option<Vec<String>>,
    post_claim_scopes: Option<Vec<String>>,
    sandbox: Option<SandboxBlock>,
}

#[derive(Default, Deserialize)]
struct SandboxBlock {
    status: Option<String>,
    endpoints_url: Option<String>,
    max_endpoints: Option<u32>,
    max_requests_per_endpoint: Option<u32>,
    max_requests: Option<u32>,
}

impl SandboxBlock {
    fn into_offer(self, base_url: &str) -> SandboxOffer {
        SandboxOffer {
            status: self.status.unwrap_or_else(|| "available".into()),
            endpoints_url: self
                .endpoints_url
                .unwrap_or_else(|| format!("{base_url}/api/agent/sandbox/endpoints")),
            max_endpoints: self.max_endpoints.unwrap_or(3),
            max_requests_per_endpoint: self.max_requests_per_endpoint.unwrap_or(25),
            max_requests: self.max_requests.unwrap_or(100),
        }
    }
}

impl AnonymousAnswer {
    pub(super) fn into_registration(self, base_url: &str) -> AnonymousRegistration {
        AnonymousRegistration {
            registration_id: self.registration_id,
            identity_assertion: self.identity_assertion,
            assertion_expires: self.assertion_expires,
            claim_token: self.claim_token,
            claim_token_expires: self.claim_token_expires,
            pre_claim_scopes: self.pre_claim_scopes.unwrap_or_default(),
            post_claim_scopes: self.post_claim_scopes.unwrap_or_default(),
            sandbox: self.sandbox.unwrap_or_default().into_offer(base_url),
        }
    }
}

impl AnonymousRegistration {
    /// As much of a registration as its saved slot tells.
    pub(crate) fn from_slot(slot: &crate::credentials::AgentSlot, base_url: &str) -> Self {
        let answer = AnonymousAnswer {
            registration_id: slot.registration_id.clone(),
            identity_assertion: slot.identity_assertion.clone(),
            assertion_expires: slot.expires_at().unwrap_or_default(),
            claim_token: None,
            claim_token_expires: None,
            pre_claim_scopes: slot
                .scope
                .as_ref()
                .map(|all| all.split(' ').map(From::from).collect()),
            post_claim_scopes: None,
            sandbox: None,
        };
        answer.into_registration(base_url)
    }
}

#[derive(Deserialize)]
pub(super) struct ServiceAuthAnswer {
    registration_id: String,
    claim_token: Secret,
    claim_token_expires: Option<IsoTime>,
    post_claim_scopes: Option<Vec<String>>,
    claim: AttemptBlock,
}

impl From<ServiceAuthAnswer> for ServiceAuthRegistration {
    fn from(answer: ServiceAuthAnswer) -> Self {
        Self {
            claim: answer.claim.into_attempt(answer.registration_id.clone()),
            registration_id: answer.registration_id,
            claim_token: answer.claim_token,
            claim_token_expires: answer.claim_token_expires,
            post_claim_scopes: answer.post_claim_scopes.unwrap_or_default(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct ClaimStartAnswer {
    registration_id: String,
    claim_attempt: AttemptBlock,
}

impl From<ClaimStartAnswer> for ClaimAttempt {
    fn from(answer: ClaimStartAnswer) -> Self {
        answer.claim_attempt.into_attempt(answer.registration_id)
    }
}

#[derive(Deserialize)]
struct AttemptBlock {
    user_code: String,
    verification_uri: String,
    expires_in: Option<Seconds>,
    interval: Option<Seconds>,
}

impl AttemptBlock {
    fn into_attempt(self, registration_id: String) -> ClaimAttempt {
        ClaimAttempt {
            registration_id,
            user_code: self.user_code,
            verification_uri: self.verification_uri,
            expires_at: IsoTime(Timestamp::now() + self.expires_in.unwrap_or_default().0),
            interval: self.interval.unwrap_or(Seconds(DEFAULT_POLL_INTERVAL)),
            moves_endpoints: false,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct TokenAnswer {
    access_token: Secret,
    scope: Option<String>,
    expires_in: Option<Seconds>,
}

impl From<TokenAnswer> for AccessToken {
    fn from(answer: TokenAnswer) -> Self {
        let life = answer.expires_in.map_or(DEFAULT_TOKEN_LIFE, |life| life.0);
        Self {
            access_token: answer.access_token,
            scope: answer.scope.unwrap_or_default(),
            expires_at: IsoTime(Timestamp::now() + life),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct ClaimedAnswer {
    #[serde(flatten)]
    token: TokenAnswer,
    identity_assertion: Secret,
    assertion_expires: IsoTime,
}

impl From<ClaimedAnswer> for Claimed {
    fn from(answer: ClaimedAnswer) -> Self {
        Self {
            token: answer.token.into(),
            identity_assertion: answer.identity_assertion,
            assertion_expires: answer.assertion_expires,
        }
    }
}
