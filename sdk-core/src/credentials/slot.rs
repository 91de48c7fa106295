use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{IsoTime, Secret, Timestamp, agent::AccessToken, wire::lenient};

/// An assertion or token with no more than this left counts as expired.
const EXPIRY_MARGIN: Duration = Duration::from_secs(60);

/// The two places that a server has in the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SlotName {
    /// A registration connected to a person's account.
    Claimed,
    /// An anonymous registration.
    Sandbox,
}

impl SlotName {
    /// Both slots, the one that gives more access first.
    pub const ALL: [Self; 2] = [Self::Claimed, Self::Sandbox];

    /// The key in the file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claimed => "claimed",
            Self::Sandbox => "sandbox",
        }
    }
}

/// One saved registration, with the file's own field names.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AgentSlot {
    /// The registration's id.
    pub registration_id: String,
    /// What is exchanged for access tokens.
    pub identity_assertion: Secret,
    /// When the registration ends, in ISO 8601.
    pub assertion_expires: String,
    /// What its tokens may do.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The person who connected it.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    /// The agent's name.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub client_name: Option<String>,
    /// When it was saved, in ISO 8601.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub saved_at: Option<String>,
    /// The last token exchanged.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub access_token: Option<Secret>,
    /// When that token ends, in ISO 8601.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub access_token_expires: Option<String>,
    /// Fields that other tools added.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

/// The slot that a server's clients use by default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResolvedSlot {
    /// Which slot it is.
    pub name: SlotName,
    /// What it holds.
    pub slot: AgentSlot,
}

impl AgentSlot {
    /// A slot for a registration that was made or claimed just now.
    pub(crate) fn new(id: &str, assertion: &Secret, expires: IsoTime, client_name: &str) -> Self {
        Self {
            registration_id: id.to_owned(),
            identity_assertion: assertion.clone(),
            assertion_expires: expires.to_string(),
            client_name: Some(client_name.to_owned()),
            saved_at: Some(Timestamp::now().to_iso()),
            ..Self::default()
        }
    }

    /// The slot in a value of the file, if it is well formed.
    pub(super) fn read(value: &Value) -> Option<Self> {
        let slot = Self::deserialize(value).ok()?;
        let is_complete = !slot.registration_id.is_empty()
            && !slot.identity_assertion.expose().is_empty()
            && slot.expires_at().is_some();
        is_complete.then_some(slot)
    }

    /// When the registration ends.
    pub fn expires_at(&self) -> Option<IsoTime> {
        self.assertion_expires.parse().ok()
    }

    /// Whether the registration has more than a minute left.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|end| end.0.since(now) > EXPIRY_MARGIN)
    }

    /// The cached token, if it has more than a minute left.
    pub fn usable_token(&self, now: Timestamp) -> Option<AccessToken> {
        let token = AccessToken {
            access_token: self.access_token.clone()?,
            scope: self.scope.clone().unwrap_or_default(),
            expires_at: self.access_token_expires.as_ref()?.parse().ok()?,
        };
        (token.access_token.expose().starts_with("whcc_") && token.is_fresh(now)).then_some(token)
    }
}

impl AccessToken {
    pub(crate) fn is_fresh(&self, now: Timestamp) -> bool {
        self.expires_at.0.since(now) > EXPIRY_MARGIN
    }
}

impl fmt::Debug for AgentSlot {
    // Another tool's fields may be secrets too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentSlot")
            .field("registration_id", &self.registration_id)
            .field("assertion_expires", &self.assertion_expires)
            .finish_non_exhaustive()
    }
}
