use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// A group of accounts that share endpoints and a quota.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Team {
    /// The team's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The id of the account that made it.
    pub created_by: String,
    /// When it was made.
    pub created_at: Timestamp,
    /// How many members it has.
    pub member_count: u32,
    /// The caller's role: `owner` or `member`.
    pub role: String,
    /// Whether it is out of use until its subscription is renewed.
    pub suspended: bool,
    /// `active`, `canceled` or `past_due`.
    pub subscription_status: Option<String>,
    /// How many members it has paid for.
    pub seats: u32,
    /// Captures in this period.
    pub requests_used: u64,
    /// Captures allowed in a period.
    pub request_limit: u64,
    /// The end of the period.
    pub period_end: Option<Timestamp>,
    /// Whether its subscription stops then.
    pub cancel_at_period_end: bool,
}

/// One account in a team.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TeamMember {
    /// The membership's id.
    pub id: String,
    /// The account's id.
    pub user_id: String,
    /// The account's address.
    pub email: String,
    /// The person's name.
    pub name: Option<String>,
    /// The URL of their picture.
    pub image: Option<String>,
    /// `owner` or `member`.
    pub role: String,
    /// When they joined.
    pub joined_at: Timestamp,
}

/// An invitation to a team.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TeamInvite {
    /// The invitation's id.
    pub id: String,
    /// The team's id.
    pub team_id: String,
    /// The team's name.
    pub team_name: String,
    /// The id of the account that sent it.
    pub invited_by: String,
    /// That account's address.
    pub inviter_email: String,
    /// The address that it was sent to.
    pub invited_email: String,
    /// `pending`, `accepted` or `declined`.
    pub status: String,
    /// When it was sent.
    pub created_at: Timestamp,
    /// Something that the sender should know, such as that no seat is free.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// Who is in a team, and who has been asked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TeamMembers {
    /// The members.
    pub members: Vec<TeamMember>,
    /// The invitations not yet answered.
    pub pending_invites: Vec<TeamInvite>,
}
