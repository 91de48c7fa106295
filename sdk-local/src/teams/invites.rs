//! Invitations. No mail is sent: one waits for whichever account has the address.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use serde_json::{Value, json};
use webhooks_cc::teams::TeamInvite;

use super::{MAX_BODY, OWNER, join, team_of};
use crate::{
    accounts::{self, Account, normalize_email},
    app::Shared,
    http::{Outcome, Refusal, account_body},
    keys::new_id,
    store::{Db, TimeColumns},
};

fn pending(db: &Db, condition: &str, value: &str) -> Outcome<Vec<TeamInvite>> {
    let sql = format!(
        "SELECT invites.id, team, name, owner, accounts.email, invites.email, invites.created_at
         FROM invites JOIN teams ON teams.id = team JOIN accounts ON accounts.id = owner
         WHERE {condition} ORDER BY invites.rowid DESC"
    );
    Ok(db.all(&sql, [value], |row| {
        Ok(TeamInvite {
            id: row.get(0)?,
            team_id: row.get(1)?,
            team_name: row.get(2)?,
            invited_by: row.get(3)?,
            inviter_email: row.get(4)?,
            invited_email: row.get(5)?,
            created_at: row.time(6)?,
            status: "pending".into(),
            warning: None,
        })
    })?)
}

pub(super) fn of_team(db: &Db, team: &str) -> Outcome<Vec<TeamInvite>> {
    pending(db, "team = ?", team)
}

fn of_account(db: &Db, account: &str) -> Outcome<Vec<TeamInvite>> {
    pending(db, "invites.email IN (SELECT email FROM addresses WHERE account = ?)", account)
}

pub(super) async fn invite(
    State(app): Shared,
    Account(account): Account,
    Path(team): Path<String>,
    body: Body,
) -> Outcome<Json<TeamInvite>> {
    let email = account_body(body, MAX_BODY).await?.text("email").and_then(normalize_email);
    let email = email.ok_or_else(|| Refusal::plain(400, "email must be one email address"))?;
    let db = app.db();
    if team_of(&app, &db, &account, &team)?.role != OWNER {
        return Err(Refusal::plain(403, "Only the team's owner may invite"));
    }
    let is_member = "SELECT count(*) FROM members WHERE team = ? AND account = ?";
    if db.value(is_member, (&team, accounts::find(&db, &email)?))? {
        return Err(Refusal::plain(400, "That person is a member already"));
    }
    let (id, now) = (new_id(), app.clock.now().as_millis());
    db.run("INSERT OR IGNORE INTO invites VALUES (?, ?, ?, ?)", (&id, team, email, now))?;
    let invite = pending(&db, "invites.id = ?", &id)?.pop();
    invite.map(Json).ok_or_else(|| Refusal::plain(400, "That person is invited already"))
}

pub(super) async fn list(
    State(app): Shared,
    Account(account): Account,
) -> Outcome<Json<Vec<TeamInvite>>> {
    of_account(&app.db(), &account).map(Json)
}

/// Removes one of the account's invitations.
fn take(db: &Db, account: &str, id: &str) -> Outcome<TeamInvite> {
    let invite = of_account(db, account)?.into_iter().find(|invite| invite.id == id);
    let invite = invite.ok_or_else(|| Refusal::plain(404, "Invite not found"))?;
    db.run("DELETE FROM invites WHERE id = ?", [id])?;
    Ok(invite)
}

pub(super) async fn accept(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
) -> Outcome<Json<Value>> {
    let db = app.db();
    db.atomically(|| join(&app, &db, &take(&db, &account, &id)?.team_id, &account))?;
    Ok(Json(json!({ "accepted": true })))
}

pub(super) async fn decline(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
) -> Outcome<Json<Value>> {
    take(&app.db(), &account, &id)?;
    Ok(Json(json!({ "declined": true })))
}
