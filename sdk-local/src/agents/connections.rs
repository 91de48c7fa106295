//! The agents that people have connected.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::Timestamp;

use crate::{
    accounts::Person,
    app::{App, Shared},
    http::{Outcome, Refusal},
    store::TimeColumns,
};

/// An agent that a person has approved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectedAgent {
    /// The id of its registration.
    pub id: String,
    /// The name that the agent gave itself.
    pub client_name: Option<String>,
    /// How it registered, such as `anonymous` or `service_auth`.
    pub kind: String,
    /// When the person approved.
    pub connected_at: Timestamp,
    /// When it last used a token.
    pub last_used_at: Option<Timestamp>,
}

/// The agents of one account, or of all.
pub(crate) fn connected(app: &App, account: Option<&str>) -> Outcome<Vec<ConnectedAgent>> {
    Ok(app.db().all(
        "SELECT id, client_name, kind, connected_at, last_used_at FROM registrations
         WHERE account = ifnull(?, account) ORDER BY connected_at DESC, rowid DESC",
        [account],
        |row| {
            Ok(ConnectedAgent {
                id: row.get(0)?,
                client_name: row.get(1)?,
                kind: row.get(2)?,
                connected_at: row.time(3)?,
                last_used_at: row.optional_time(4)?,
            })
        },
    )?)
}

/// Deletes the registration, and with it its tokens.
pub(crate) fn disconnect(app: &App, account: Option<&str>, id: &str) -> Outcome<()> {
    let sql = "DELETE FROM registrations WHERE id = ? AND account = ifnull(?, account)";
    match app.db().run(sql, (id, account))? {
        0 => Err(Refusal::coded(404, "not_found", "No connected agent has this id.")),
        _ => Ok(()),
    }
}

pub(super) async fn list(State(app): Shared, person: Person) -> Outcome<Json<Vec<ConnectedAgent>>> {
    connected(&app, person.reach()).map(Json)
}

pub(super) async fn remove(
    State(app): Shared,
    person: Person,
    Path(id): Path<String>,
) -> Outcome<StatusCode> {
    disconnect(&app, person.reach(), &id).map(|()| StatusCode::NO_CONTENT)
}
