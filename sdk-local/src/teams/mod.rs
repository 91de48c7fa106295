//! Teams: their members, their invitations and the endpoints shared with them.

mod invites;
mod sharing;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    routing::{delete, get, post},
};
use serde_json::{Value, json};
use webhooks_cc::teams::{Team, TeamMember};

pub(crate) use sharing::shares;

use crate::{
    accounts::Account,
    app::{App, Routes, Shared},
    http::{Outcome, Refusal, account_body},
    keys::new_id,
    store::{Db, TimeColumns},
};

const MAX_BODY: usize = 16 << 10;
const OWNER: &str = "owner";

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/api/teams", get(list).post(create))
        .route("/api/teams/{team}/members", get(members))
        .route("/api/teams/{team}/endpoints", post(sharing::share))
        .route("/api/teams/{team}/endpoints/{endpoint}", delete(sharing::unshare))
        .route("/api/teams/{team}/invite", post(invites::invite))
        .route("/api/invites", get(invites::list))
        .route("/api/invites/{id}/accept", post(invites::accept))
        .route("/api/invites/{id}/decline", post(invites::decline))
}

fn role(is_owner: bool) -> String {
    if is_owner { OWNER } else { "member" }.into()
}

/// The teams that an account is in. Nothing is billed here, so each is active with a seat for all.
fn teams_of(app: &App, db: &Db, account: &str) -> Outcome<Vec<Team>> {
    Ok(db.all(
        "SELECT teams.id, name, owner, created_at, owner = ?1,
                (SELECT count(*) FROM members WHERE team = teams.id)
         FROM teams JOIN members ON team = teams.id WHERE account = ?1 ORDER BY teams.rowid",
        [account],
        |row| {
            Ok(Team {
                id: row.get(0)?,
                name: row.get(1)?,
                created_by: row.get(2)?,
                created_at: row.time(3)?,
                role: role(row.get(4)?),
                member_count: row.get(5)?,
                seats: row.get(5)?,
                subscription_status: Some("active".into()),
                request_limit: app.options.capture_quota().into(),
                ..Team::default()
            })
        },
    )?)
}

/// A team that the account is in. Any other is as absent as a missing one.
fn team_of(app: &App, db: &Db, account: &str, id: &str) -> Outcome<Team> {
    let team = teams_of(app, db, account)?.into_iter().find(|team| team.id == id);
    team.ok_or_else(|| Refusal::plain(404, "Team not found"))
}

fn join(app: &App, db: &Db, team: &str, account: &str) -> Outcome<()> {
    let member = (new_id(), team, account, app.clock.now().as_millis());
    db.run("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?)", member)?;
    Ok(())
}

/// Makes a team with `owner` as its only member.
pub(crate) fn found(app: &App, owner: &str, name: &str) -> Outcome<Team> {
    let (id, name, db) = (new_id(), name.trim(), app.db());
    if !(1..=100).contains(&name.chars().count()) {
        return Err(Refusal::plain(400, "A team's name must have 1 to 100 characters"));
    }
    db.atomically(|| {
        let team = (&id, name, owner, app.clock.now().as_millis());
        db.run("INSERT INTO teams VALUES (?, ?, ?, ?)", team)?;
        join(app, &db, &id, owner)?;
        team_of(app, &db, owner, &id)
    })
}

async fn list(State(app): Shared, Account(account): Account) -> Outcome<Json<Vec<Team>>> {
    teams_of(&app, &app.db(), &account).map(Json)
}

async fn create(State(app): Shared, Account(account): Account, body: Body) -> Outcome<Json<Team>> {
    let body = account_body(body, MAX_BODY).await?;
    found(&app, &account, body.text("name").unwrap_or_default()).map(Json)
}

async fn members(
    State(app): Shared,
    Account(account): Account,
    Path(team): Path<String>,
) -> Outcome<Json<Value>> {
    let db = app.db();
    let team = team_of(&app, &db, &account, &team)?;
    let members = db.all(
        "SELECT members.id, account, email, account = ?2, joined_at
         FROM members JOIN accounts ON accounts.id = account WHERE team = ?1 ORDER BY members.rowid",
        (&team.id, &team.created_by),
        |row| {
            Ok(TeamMember {
                id: row.get(0)?,
                user_id: row.get(1)?,
                email: row.get(2)?,
                role: role(row.get(3)?),
                joined_at: row.time(4)?,
                ..TeamMember::default()
            })
        },
    )?;
    Ok(Json(json!({ "members": members, "pendingInvites": invites::of_team(&db, &team.id)? })))
}
