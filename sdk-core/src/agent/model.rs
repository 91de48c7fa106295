use serde::{Deserialize, Serialize};

use crate::{IsoTime, Secret, time::Seconds};

/// A registration made with a proof of work, which may use the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AnonymousRegistration {
    /// The registration's id.
    pub registration_id: String,
    /// What is exchanged for access tokens.
    pub identity_assertion: Secret,
    /// When the registration ends unless it is claimed.
    pub assertion_expires: IsoTime,
    /// What starts a claim. It is never saved, so a reused registration has none.
    pub claim_token: Option<Secret>,
    /// When the claim token ends.
    pub claim_token_expires: Option<IsoTime>,
    /// What its tokens may do now.
    pub pre_claim_scopes: Vec<String>,
    /// What they may do once a person has claimed it.
    pub post_claim_scopes: Vec<String>,
    /// The sandbox that comes with it.
    pub sandbox: SandboxOffer,
}

/// What a registration may use of the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SandboxOffer {
    /// `available`, or `full` when the shared pool has no room.
    pub status: String,
    /// Where endpoints are created.
    pub endpoints_url: String,
    /// How many endpoints may be live at once.
    pub max_endpoints: u32,
    /// How many captures each endpoint takes.
    pub max_requests_per_endpoint: u32,
    /// How many captures all of them take together.
    pub max_requests: u32,
}

/// A registration that waits for a person to approve it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ServiceAuthRegistration {
    /// The registration's id.
    pub registration_id: String,
    /// What polls for the approval and renews the code.
    pub claim_token: Secret,
    /// When the claim token ends.
    pub claim_token_expires: Option<IsoTime>,
    /// What its tokens may do once approved.
    pub post_claim_scopes: Vec<String>,
    /// The link and code to show the person.
    pub claim: ClaimAttempt,
}

/// The link and code with which a person connects an agent to their account.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClaimAttempt {
    /// The registration that the person would claim.
    pub registration_id: String,
    /// The six digits that the person types.
    pub user_code: String,
    /// The page that the person opens.
    pub verification_uri: String,
    /// When the code ends.
    pub expires_at: IsoTime,
    /// The pause between polls, in seconds.
    pub interval: Seconds,
    /// Whether sandbox endpoints move to the account on approval.
    pub moves_endpoints: bool,
}

/// A bearer token for the API.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AccessToken {
    /// The token.
    pub access_token: Secret,
    /// What it may do, separated by spaces.
    pub scope: String,
    /// When it ends, by this machine's clock.
    pub expires_at: IsoTime,
}

/// What an approved claim yields. The server sends it once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Claimed {
    /// The first token for the account.
    pub token: AccessToken,
    /// What is exchanged for later tokens.
    pub identity_assertion: Secret,
    /// When the connection ends.
    pub assertion_expires: IsoTime,
}

/// Where a claim stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClaimStatus {
    /// The person has not answered.
    Pending,
    /// The poll came too soon; add 5 s to the interval.
    SlowDown,
    /// The code ended or was mistyped too often; ask for a new one.
    Expired,
    /// The person declined.
    Denied,
    /// The person approved.
    Claimed,
}

/// The answer to one poll.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClaimPoll {
    /// Where the claim stands.
    pub status: ClaimStatus,
    /// The credentials, when the status is `claimed`.
    pub claimed: Option<Claimed>,
}
