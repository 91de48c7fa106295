//! Sharing an endpoint with a team.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::StatusCode,
};
use serde_json::{Value, json};
use webhooks_cc::endpoints::TeamShare;

use super::{MAX_BODY, team_of};
use crate::{
    accounts::Account,
    app::{App, Shared},
    endpoints::{self, Record},
    http::{Outcome, Refusal, account_body},
    store::Db,
};

/// Those of the account's teams that the endpoint is shared with.
pub(crate) fn shares(db: &Db, endpoint: &Record, account: &str) -> Outcome<Vec<TeamShare>> {
    Ok(db.all(
        "SELECT teams.id, name FROM shares JOIN members USING (team) JOIN teams ON teams.id = team
         WHERE endpoint = ? AND account = ? ORDER BY shares.rowid",
        (endpoint.key, account),
        |row| Ok(TeamShare { team_id: row.get(0)?, team_name: row.get(1)? }),
    )?)
}

/// Runs `sql` on an endpoint that the account owns and a team that it is in.
fn change(app: &App, account: &str, team: &str, endpoint_id: &str, sql: &str) -> Outcome<()> {
    let db = app.db();
    team_of(app, &db, account, team)?;
    let slug = Record::by_id(&db, endpoint_id)?.map(|endpoint| endpoint.slug).unwrap_or_default();
    db.run(sql, (endpoints::owned(app, &db, account, &slug)?.key, team))?;
    Ok(())
}

pub(super) async fn share(
    State(app): Shared,
    Account(account): Account,
    Path(team): Path<String>,
    body: Body,
) -> Outcome<Json<Value>> {
    let body = account_body(body, MAX_BODY).await?;
    let endpoint =
        body.text("endpointId").ok_or_else(|| Refusal::plain(400, "endpointId is missing"))?;
    change(&app, &account, &team, endpoint, "INSERT OR IGNORE INTO shares VALUES (?, ?)")?;
    Ok(Json(json!({ "success": true })))
}

pub(super) async fn unshare(
    State(app): Shared,
    Account(account): Account,
    Path((team, endpoint)): Path<(String, String)>,
) -> Outcome<StatusCode> {
    change(&app, &account, &team, &endpoint, "DELETE FROM shares WHERE endpoint = ? AND team = ?")?;
    Ok(StatusCode::NO_CONTENT)
}
