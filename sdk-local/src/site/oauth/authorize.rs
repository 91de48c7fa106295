//! The calls behind the consent page. A refusal goes to the page, never to the client.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Json,
    extract::{RawQuery, State},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    addresses::{OwnOrigins, is_same_redirect},
    check_resource,
    clients::Client,
    documents::Documents,
};
use crate::{
    accounts::Person,
    agents,
    app::{App, Shared},
    http::{AgentBody, Fields, Outcome, Refusal},
    keys::{digest, random_text},
};

const CODE_LIFE: Duration = Duration::from_mins(5);
const MAX_STATE: usize = 2048;

/// An authorization request that has passed every check.
struct Ask<'a> {
    client_id: &'a str,
    client: Client,
    redirect_uri: &'a str,
    destination: Url,
    state: Option<&'a str>,
    challenge: &'a str,
}

impl<'a> Ask<'a> {
    async fn check(app: &App, documents: &Documents, fields: &'a Fields) -> Outcome<Self> {
        let refuse = Refusal::invalid_request;
        let client_id = fields.text("client_id").filter(|id| !id.is_empty());
        let client_id = client_id.ok_or_else(|| refuse("client_id is missing."))?;
        let client = Client::find(app, documents, client_id).await?;

        let redirect_uri = fields.text("redirect_uri").unwrap_or_default();
        let destination = OwnOrigins::of(app)
            .redirect_uri(redirect_uri)
            .filter(|_| client.redirect_uris.iter().any(|it| is_same_redirect(it, redirect_uri)))
            .ok_or_else(|| refuse("redirect_uri is not one that this client registered."))?;
        let state = fields.text("state");
        if state.is_some_and(|state| state.chars().count() > MAX_STATE) {
            return Err(refuse("state is over 2048 characters."));
        }
        if fields.text("response_type") != Some("code") {
            let reason = "response_type must be code.";
            return Err(Refusal::coded(400, "unsupported_response_type", reason));
        }
        let challenge = fields.text("code_challenge").unwrap_or_default();
        if fields.text("code_challenge_method") != Some("S256")
            || challenge.len() != 43
            || !challenge.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(refuse("PKCE is required: a code_challenge made with the method S256."));
        }
        check_resource(app, fields.text("resource"))?;
        Ok(Self { client_id, client, redirect_uri, destination, state, challenge })
    }

    fn issue_code(&self, app: &App, account: &str) -> Outcome<String> {
        let db = app.db();
        agents::ensure_room(app, &db, account)?;
        let code = format!("whac_{}", random_text(62, 43));
        db.run(
            "INSERT INTO oauth_codes VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                digest(&code),
                self.client_id,
                &self.client.client_name,
                self.redirect_uri,
                self.challenge,
                account,
                (app.clock.now() + CODE_LIFE).as_millis(),
            ),
        )?;
        Ok(code)
    }
}

/// A parameter that is given twice counts as missing.
fn unrepeated(query: &str) -> Fields {
    let mut fields = Fields::default();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        fields.0.entry(name).and_modify(|first| *first = Value::Null).or_insert(value.into());
    }
    fields
}

/// What the page shows, and the parameters that it sends back with the decision.
pub(super) async fn describe(
    State(app): Shared,
    Extension(documents): Extension<Arc<Documents>>,
    person: Person,
    RawQuery(query): RawQuery,
) -> Outcome<Json<Value>> {
    let fields = unrepeated(&query.unwrap_or_default());
    let ask = Ask::check(&app, &documents, &fields).await?;
    Ok(Json(json!({
        "clientName": ask.client.client_name,
        "clientUri": ask.client.client_uri,
        "publisher": Url::parse(ask.client_id).ok().as_ref().and_then(Url::host_str),
        "redirectUri": ask.destination.as_str(),
        "signedInAs": person.email,
        "parameters": fields.0,
    })))
}

pub(super) async fn decide(
    State(app): Shared,
    Extension(documents): Extension<Arc<Documents>>,
    person: Person,
    AgentBody(fields): AgentBody,
) -> Outcome<Json<Value>> {
    let ask = Ask::check(&app, &documents, &fields).await?;
    let (name, value) = match fields.text("decision") {
        Some("approve") => ("code", ask.issue_code(&app, &person.account)?),
        Some("deny") => ("error", "access_denied".into()),
        _ => return Err(Refusal::invalid_request("decision must be approve or deny.")),
    };
    let mut redirect = ask.destination;
    redirect
        .query_pairs_mut()
        .append_pair(name, &value)
        .extend_pairs(ask.state.map(|state| ("state", state)))
        .append_pair("iss", &app.base_url);
    Ok(Json(json!({ "redirect": redirect.as_str() })))
}
