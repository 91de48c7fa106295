//! `whk usage`: the quota of the account and of its teams.

use serde_json::json;
use webhooks_cc::Timestamp;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{bold, plain, table, views};

pub async fn run(context: &Context) -> Outcome {
    let client = context.account()?;
    let (usage, teams) = tokio::join!(client.usage(), client.teams().list());
    let usage = usage?;
    let mut report = json!(usage);
    let mut teams = teams.unwrap_or_else(|error| {
        context.output.note(format_args!("Could not list the teams: {}", plain(error.message())));
        report["teamsError"] = error.message().into();
        Vec::new()
    });
    teams.retain(|team| !team.suspended);
    let quotas = teams.iter().map(|team| {
        json!({
            "id": team.id,
            "name": team.name,
            "role": team.role,
            "seats": team.seats,
            "used": team.requests_used,
            "limit": team.request_limit,
            "remaining": team.request_limit.saturating_sub(team.requests_used),
            "periodEnd": team.period_end,
        })
    });
    report["teams"] = quotas.collect();

    context.output.result(&report, || {
        let row = |name: &str, used: u64, limit: u64, end: Option<Timestamp>| {
            [bold(name), plain(used), plain(limit), end.map_or(plain(""), views::time)]
        };
        let own =
            row(&format!("Account ({})", usage.plan), usage.used, usage.limit, usage.period_end);
        let teams =
            teams.iter().map(|it| row(&it.name, it.requests_used, it.request_limit, it.period_end));
        table(["QUOTA", "USED", "LIMIT", "RESETS"], [own].into_iter().chain(teams), "")
    })
}
