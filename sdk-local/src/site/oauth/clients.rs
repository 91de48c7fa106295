//! Who is asking: a client that registered here, or one that describes itself at a URL.

use std::sync::LazyLock;

use axum::{Json, extract::State, http::StatusCode};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    addresses::OwnOrigins,
    documents::{self, Documents},
};
use crate::{
    app::{App, Shared},
    clock::HOUR,
    http::{AgentBody, Fields, Outcome, Refusal, merged},
    keys::random_token,
    limits::{LOOPBACK, Limit},
};

const PREFIX: &str = "whoc_";
const REGISTRATIONS: Limit = Limit::new("register client", 20, HOUR);
/// Registering needs no credential, so only this many clients without a grant are remembered.
const MAX_UNUSED_CLIENTS: u32 = 1000;
const MAX_JOINED_URIS: usize = 4096;

/// Control and format characters, with which a name could hide or reorder text on the page.
static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\p{Cc}\p{Cf}]").expect("the pattern is valid"));

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Client {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) client_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) client_uri: Option<String>,
    pub(super) redirect_uris: Vec<String>,
}

impl Client {
    /// Reads a registration or a document. `None` unless it has 1 to 10 valid redirect URIs.
    pub(super) fn read(fields: &Fields, own: &OwnOrigins) -> Option<Self> {
        let redirect_uris = Vec::<String>::deserialize(fields.get("redirect_uris")?).ok()?;
        let are_valid = (1..=10).contains(&redirect_uris.len())
            && redirect_uris.join(" ").len() <= MAX_JOINED_URIS
            && redirect_uris.iter().all(|uri| own.redirect_uri(uri).is_some());
        let home = fields.text("client_uri").and_then(|uri| url::Url::parse(uri).ok());
        are_valid.then(|| Self {
            client_name: label(fields.text("client_name"), 100),
            client_uri: home.filter(|url| url.scheme() == "https").map(String::from),
            redirect_uris,
        })
    }

    pub(super) async fn find(app: &App, documents: &Documents, id: &str) -> Outcome<Self> {
        let client = if id.starts_with(PREFIX) {
            let sql = "SELECT metadata FROM oauth_clients WHERE id = ?";
            let stored: Option<String> = app.db().first(sql, [id], |row| row.get(0))?;
            let client = stored.map(|json| serde_json::from_str(&json)).transpose()?;
            client.ok_or_else(|| "This client is not registered here. Add the server again.".into())
        } else {
            documents.get(id, &OwnOrigins::of(app), app.clock.now(), documents::fetch).await
        };
        client.map_err(|reason| Refusal::coded(400, "invalid_client", reason))
    }
}

fn label(text: Option<&str>, most: usize) -> Option<String> {
    let label: String = INVISIBLE.replace_all(text?, "").trim().chars().take(most).collect();
    (!label.is_empty()).then_some(label)
}

/// Dynamic registration (RFC 7591). Every client is public, whatever it asks for.
pub(super) async fn register(
    State(app): Shared,
    AgentBody(body): AgentBody,
) -> Outcome<(StatusCode, Json<Value>)> {
    app.limit(&REGISTRATIONS, LOOPBACK).map_err(|exceeded| exceeded.bare())?;
    let client = Client::read(&body, &OwnOrigins::of(&app)).ok_or_else(|| {
        let reason = "redirect_uris must hold 1 to 10 URIs: https elsewhere than this service, \
                      http on loopback, or an app's own scheme, without a fragment.";
        Refusal::coded(400, "invalid_redirect_uri", reason)
    })?;
    for (list, needed) in [("grant_types", "authorization_code"), ("response_types", "code")] {
        let has_it =
            |given: &Value| given.as_array().is_some_and(|all| all.contains(&needed.into()));
        if body.get(list).is_some_and(|given| !given.is_null() && !has_it(given)) {
            let reason = format!("{list} must include {needed}.");
            return Err(Refusal::coded(400, "invalid_client_metadata", reason));
        }
    }

    let (id, metadata) = (random_token(PREFIX), serde_json::to_value(client)?);
    let db = app.db();
    db.run("INSERT INTO oauth_clients VALUES (?, ?)", (&id, metadata.to_string()))?;
    db.run(
        "DELETE FROM oauth_clients WHERE rowid <= last_insert_rowid() - ?
         AND id NOT IN (SELECT client FROM refresh_tokens)",
        [MAX_UNUSED_CLIENTS],
    )?;
    let mut terms = json!({
        "client_id": id,
        "client_id_issued_at": app.clock.now().as_secs(),
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    if let Some(kind) = label(body.text("application_type"), 20) {
        terms["application_type"] = kind.into();
    }
    Ok((StatusCode::CREATED, Json(merged(terms, metadata))))
}
