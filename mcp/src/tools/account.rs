//! The account itself: its teams and its quota.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webhooks_cc::{
    Result, Timestamp,
    teams::{Team, TeamMembers},
};

use super::{Account, Effect::*, NoArguments, Tool};

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new("list_teams", Reads, teams, "List the teams that the account belongs to."),
        Tool::new(
            "list_team_members",
            Reads,
            members,
            "List a team's members and open invitations.",
        ),
        Tool::new(
            "share_endpoint",
            Adds,
            share,
            "Let a team see and change one of the account's endpoints.",
        ),
        Tool::new("unshare_endpoint", Changes, unshare, "Take an endpoint back from a team."),
        Tool::new(
            "get_usage",
            Reads,
            usage,
            "Show how much of the account's and its teams' quotas is spent.",
        ),
        Tool::new(
            "describe",
            Reads,
            describe,
            "Describe the operations of the SDK, for writing code with it.",
        ),
    ]
}

/// An agent reads a date more surely than a count of milliseconds.
fn with_iso_end(record: impl Serialize, period_end: Option<Timestamp>) -> Value {
    let mut record = json!(record);
    record["periodEnd"] = json!(period_end.map(Timestamp::to_iso));
    record
}

async fn teams(account: Account, _: NoArguments) -> Result<Vec<Value>> {
    let teams = account.client.teams().list().await?;
    Ok(teams.iter().map(|team| with_iso_end(team, team.period_end)).collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OneTeam {
    /// The team's id, from list_teams.
    team_id: String,
}

async fn members(account: Account, input: OneTeam) -> Result<TeamMembers> {
    account.client.teams().members(&input.team_id).await
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Share {
    /// The endpoint's slug.
    slug: String,
    /// The team's id, from list_teams.
    team_id: String,
}

#[derive(Serialize, JsonSchema)]
struct Sharing {
    shared: bool,
    #[serde(flatten)]
    share: Share,
}

async fn share(account: Account, share: Share) -> Result<Sharing> {
    account.client.teams().share(&share.team_id, &share.slug).await?;
    Ok(Sharing { shared: true, share })
}

async fn unshare(account: Account, share: Share) -> Result<Sharing> {
    account.client.teams().unshare(&share.team_id, &share.slug).await?;
    Ok(Sharing { shared: false, share })
}

async fn usage(account: Account, _: NoArguments) -> Result<Value> {
    let (usage, teams) = tokio::join!(account.client.usage(), account.client.teams().list());
    let mut report = usage.map(|usage| with_iso_end(&usage, usage.period_end))?;
    report["teams"] =
        teams.iter().flatten().filter(|team| !team.suspended).map(team_usage).collect();
    if let Err(error) = teams {
        report["teamsError"] = error.to_string().into();
    }
    Ok(report)
}

fn team_usage(team: &Team) -> Value {
    let usage = json!({
        "id": team.id,
        "name": team.name,
        "role": team.role,
        "seats": team.seats,
        "used": team.requests_used,
        "limit": team.request_limit,
        "remaining": team.request_limit.saturating_sub(team.requests_used),
    });
    with_iso_end(usage, team.period_end)
}

async fn describe(_: Account, _: NoArguments) -> Result<Value> {
    Ok(json!(webhooks_cc::describe()))
}
