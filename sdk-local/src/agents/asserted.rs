//! Registration by an identity provider's assertion.

use axum::Json;
use serde_json::{Value, json};
use webhooks_cc::{Timestamp, agent::ID_JAG_TYPE};

use super::{
    ACCOUNT_SCOPES, approval, claim,
    identity::{Registered, claimable, client_name},
    registration::{By, IDENTITY_ASSERTION, Registration},
};
use crate::{
    accounts,
    app::App,
    clock::HOUR,
    http::{Fields, Outcome, Refusal, merged},
    identity_providers::{Identity, check_assertion},
    keys::{digest, random_token},
    limits::{LOOPBACK, Limit},
    store::Db,
};

const ASSERTIONS: Limit = Limit::new(IDENTITY_ASSERTION, 60, HOUR);

pub(super) async fn register(app: &App, body: &Fields) -> Registered {
    let allowance = app.limit(&ASSERTIONS, LOOPBACK)?;
    let assertion =
        body.text("assertion").filter(|_| body.text("assertion_type") == Some(ID_JAG_TYPE));
    let assertion = assertion.ok_or_else(|| {
        Refusal::invalid_request(format!("Send a JWT as assertion, of type {ID_JAG_TYPE}."))
    })?;
    let identity = check_assertion(app, assertion).await?;

    let db = app.db();
    // The inner refusal asks for approval, and what it refers to must be kept.
    let answer = db.atomically(|| {
        let registration = registration_of(&db, &identity, client_name(body), app.clock.now())?;
        if !registration.is_claimed() {
            // A provider's word makes a new account, but does not open one that exists.
            if accounts::find(&db, &identity.email)?.is_some() {
                return ask_owner(app, &db, &registration, &identity.email).map(Err);
            }
            approval::connect(app, &db, &registration, &identity.email)?;
        }
        connection(app, &db, &registration.id).map(Ok)
    })??;
    Ok((allowance, Json(answer)))
}

/// The identity's one registration, which is made if there is no live one.
fn registration_of(
    db: &Db,
    identity: &Identity,
    client_name: Option<String>,
    now: Timestamp,
) -> Outcome<Registration> {
    let Identity { issuer, subject, email } = identity;
    let sql = "SELECT id FROM registrations WHERE provider = ? AND subject = ?";
    if let Some(id) = db.first(sql, (issuer, subject), |row| row.get::<_, String>(0))? {
        match Registration::find(db, By::Id(&id))? {
            Some(known) if !known.has_expired(now) => return Ok(known),
            _ => db.run("DELETE FROM registrations WHERE id = ?", [&id])?,
        };
    }
    let (created, _) = Registration::create(db, IDENTITY_ASSERTION, client_name, now)?;
    db.run(
        "UPDATE registrations SET provider = ?, subject = ?, email = ?, claim_digest = NULL WHERE id = ?",
        (issuer, subject, email, &created.id),
    )?;
    Ok(created)
}

fn ask_owner(app: &App, db: &Db, registration: &Registration, email: &str) -> Outcome<Refusal> {
    claim::require_attempts_left(registration)?;
    let claim_token = random_token("clm_");
    let sql = "UPDATE registrations SET claim_digest = ? WHERE id = ?";
    db.run(sql, (digest(&claim_token), &registration.id))?;
    let attempt = claim::begin_attempt(app, db, registration, email)?;
    let members =
        merged(claimable(app, registration, &claim_token), json!({ "claim": attempt.block }));
    Ok(Identity::needs_approval().members(members))
}

fn connection(app: &App, db: &Db, id: &str) -> Outcome<Value> {
    let registration =
        Registration::find(db, By::Id(id))?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
    let own = json!({
        "registration_id": id,
        "registration_type": IDENTITY_ASSERTION,
        "scopes": ACCOUNT_SCOPES,
    });
    Ok(merged(own, claim::connection_assertion(app, &registration)?))
}
