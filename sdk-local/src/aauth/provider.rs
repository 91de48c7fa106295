//! Enrolling keys and issuing agent tokens.

use std::time::Duration;

use axum::{
    Json,
    body::Bytes,
    extract::{Request, State},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Map, Value, json};
use webhooks_cc::aauth::{
    METADATA_DOCUMENT, Message, ProvenKey, SignatureRefusal, TOKEN_TYPE, is_server_identifier,
    verify_key_holder,
};

use super::keys::{key_id, signing_keys};
use crate::{
    app::{App, Shared},
    http::{Refusal, read_body},
    identity_providers::spend,
    keys::{random_bytes, random_text},
    store::Db,
};

const MAX_BODY_BYTES: usize = 65_536;
/// A naming JWT lasts five minutes, and may start one minute ahead.
const NAMING_MEMORY: Duration = Duration::from_secs(360);

/// An answer that is not a success, in the provider's own form.
pub(super) struct Problem(Box<Response>);

impl Problem {
    fn new(status: u16, code: &str, detail: &str) -> Self {
        let mut refusal = SignatureRefusal { status, ..SignatureRefusal::new(code, detail) };
        refusal.headers.shift_remove("signature-error");
        refusal.into()
    }
}

impl From<SignatureRefusal> for Problem {
    fn from(refusal: SignatureRefusal) -> Self {
        Self(Box::new(refusal.to_response()))
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self(Box::new(refusal.into_response()))
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        Refusal::from(error).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        *self.0
    }
}

pub(super) fn metadata(app: &App) -> Value {
    json!({
        "issuer": app.base_url,
        "jwks_uri": app.url("/.well-known/jwks.json"),
        "name": "webhooks-cc local server",
        "accept_signature_algs": ["Ed25519"],
    })
}

pub(super) async fn describe(State(app): Shared) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "public, max-age=300")], Json(metadata(&app)))
}

pub(super) async fn health(State(app): Shared) -> Json<Value> {
    let uptime = app.started.elapsed().as_secs();
    Json(json!({ "status": "ok", "mode": "demo", "issuer": app.base_url, "uptime_secs": uptime }))
}

/// The names under which the API port answers.
pub(super) fn authorities(app: &App) -> Vec<String> {
    let port = app.base_url.rsplit(':').next().unwrap_or_default();
    ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}")).into()
}

pub(super) async fn read(request: Request) -> Result<(Parts, Bytes), Problem> {
    let (head, body) = request.into_parts();
    let too_large = |_| Problem::new(413, "invalid_request", "The body is over 65536 bytes.");
    Ok((head, read_body(body, MAX_BODY_BYTES).await.map_err(too_large)?))
}

/// What a signed call to the provider has proved and asked.
struct Call {
    key: ProvenKey,
    members: Map<String, Value>,
}

impl Call {
    async fn read(app: &App, request: Request) -> Result<Self, Problem> {
        let (head, body) = read(request).await?;
        let key = verify_key_holder(
            &Message::from_parts(&head, &body),
            &authorities(app),
            app.clock.now(),
        )?;
        let members = if body.is_empty() { Ok(Map::new()) } else { serde_json::from_slice(&body) };
        let members = members
            .map_err(|_| Problem::new(400, "invalid_request", "The body is not a JSON object."))?;
        if members.get("ps").is_some_and(|ps| !ps.as_str().is_some_and(is_server_identifier)) {
            return Err(Problem::new(400, "invalid_request", "ps is not a server identifier."));
        }
        Ok(Self { key, members })
    }

    fn person_server(&self) -> Option<&str> {
        self.members.get("ps")?.as_str()
    }

    /// The local part of the agent's name, and its person server.
    fn enrollment(&self, db: &Db) -> rusqlite::Result<Option<(String, Option<String>)>> {
        let sql = "SELECT name, person_server FROM aauth_agents WHERE thumbprint = ?";
        db.first(sql, [self.key.durable.thumbprint()], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

fn agent_id(name: &str) -> String {
    format!("aauth:{name}@127.0.0.1")
}

fn uncached(status: StatusCode, body: Value) -> Response {
    (status, [(header::CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

pub(super) async fn enroll(State(app): Shared, request: Request) -> Result<Response, Problem> {
    let call = Call::read(&app, request).await?;
    if call.key.named.is_some() {
        return Err(Problem::new(400, "invalid_request", "Enroll with the hwk scheme."));
    }
    let db = app.db();
    if let Some((name, _)) = call.enrollment(&db)? {
        return Ok(uncached(
            StatusCode::OK,
            json!({ "agent": agent_id(&name), "status": "existing" }),
        ));
    }
    if ["enrollment_token", "enrollment_assertion"]
        .iter()
        .any(|gate| call.members.contains_key(*gate))
    {
        return Err(Problem::new(
            403,
            "method_disabled",
            "Enrollment here is open; send no credential.",
        ));
    }
    let name = random_text(36, 16);
    let row = (call.key.durable.thumbprint(), &name, call.person_server());
    db.run("INSERT INTO aauth_agents VALUES (?, ?, ?)", row)?;
    Ok(uncached(StatusCode::CREATED, json!({ "agent": agent_id(&name), "status": "enrolled" })))
}

pub(super) async fn issue_token(State(app): Shared, request: Request) -> Result<Response, Problem> {
    let call = Call::read(&app, request).await?;
    let (db, now, ProvenKey { durable, named, naming_id }) = (app.db(), app.clock.now(), &call.key);
    if let Some(id) = naming_id
        && !spend(&db, &durable.thumbprint(), id, now, now + NAMING_MEMORY)?
    {
        return Err(SignatureRefusal::new("invalid_jwt", "The naming JWT has been used.").into());
    }
    let enrollment = call.enrollment(&db)?;
    let (name, bound) =
        enrollment.ok_or_else(|| Problem::new(403, "not_enrolled", "Enroll this key first."))?;
    if bound.as_deref().zip(call.person_server()).is_some_and(|(bound, asked)| bound != asked) {
        return Err(Problem::new(403, "ps_mismatch", "The key was enrolled with another ps."));
    }

    let (agent, life) = (agent_id(&name), app.options.agent_token_lifetime());
    let mut claims = json!({
        "iss": app.base_url,
        "dwk": METADATA_DOCUMENT,
        "sub": agent,
        "jti": BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<16>()),
        "cnf": { "jwk": named.unwrap_or(*durable).to_jwk() },
        "iat": now.as_secs(),
        "exp": (now + life).as_secs(),
        "assurance": "none",
    });
    if let Some(person_server) = bound.as_deref().or(call.person_server()) {
        claims["ps"] = person_server.into();
    }
    let key = &signing_keys(&db)?[0];
    let token =
        key.sign_jwt(&json!({ "alg": "Ed25519", "typ": TOKEN_TYPE, "kid": key_id(key) }), &claims);
    let answer = json!({ "agent_token": token, "token_type": TOKEN_TYPE, "expires_in": life.as_secs(), "agent": agent });
    Ok(uncached(StatusCode::OK, answer))
}
