//! Registration.

use std::time::Duration;

use axum::{Json, extract::State};
use serde_json::{Value, json};

use super::{
    ACCOUNT_SCOPES, CLAIM_PATH, SANDBOX_SCOPES, asserted, assertion, challenge, claim,
    registration::{ANONYMOUS, IDENTITY_ASSERTION, Registration, SERVICE_AUTH},
    sandbox,
};
use crate::{
    app::{App, Shared},
    clock::HOUR,
    http::{AgentBody, Fields, Outcome, Refusal, merged},
    limits::{Allowance, LOOPBACK, Limit},
};

const PROOFS: Limit = Limit::new("anonymous", 5, HOUR);
const SERVICE_AUTHS: Limit = Limit::new("service_auth", 5, HOUR);
const MAX_UNCLAIMED_PER_EMAIL: u32 = 3;
const BUSY_PAUSE: Duration = Duration::from_secs(600);

pub(super) type Registered = Outcome<(Allowance, Json<Value>)>;

pub(super) async fn register(State(app): Shared, AgentBody(body): AgentBody) -> Registered {
    match body.text("type") {
        Some(ANONYMOUS) => anonymous(&app, &body),
        Some(SERVICE_AUTH) => service_auth(&app, &body),
        Some(IDENTITY_ASSERTION) => asserted::register(&app, &body).await,
        _ => Err(Refusal::invalid_request(
            "type must be anonymous, service_auth or identity_assertion.",
        )),
    }
}

pub(super) fn client_name(body: &Fields) -> Option<String> {
    let printable: String = body.text("client_name")?.chars().filter(|c| !c.is_control()).collect();
    let name: String = printable.trim().chars().take(64).collect();
    (!name.is_empty()).then_some(name)
}

/// The members of every answer that can lead to a claim.
pub(super) fn claimable(app: &App, registration: &Registration, claim_token: &str) -> Value {
    json!({
        "registration_id": registration.id,
        "registration_type": registration.kind,
        "claim_url": app.url(CLAIM_PATH),
        "claim_token": claim_token,
        "claim_token_expires": registration.expires_at.to_iso(),
        "post_claim_scopes": ACCOUNT_SCOPES,
    })
}

fn anonymous(app: &App, body: &Fields) -> Registered {
    challenge::require_anonymous_enabled(app)?;
    let (db, now) = (app.db(), app.clock.now());
    let Some(proof) = body.get("proof_of_work") else {
        app.limit(&challenge::CHALLENGES, LOOPBACK)?;
        let description = "Solve the challenge here, and send it as proof_of_work.";
        return Err(challenge::refuse(app, &db, "proof_of_work_required", description));
    };
    let allowance = app.limit(&PROOFS, LOOPBACK)?;
    let (registration, claim_token) = db.atomically(|| {
        challenge::spend(app, &db, proof)?;
        let live: u32 = db.value(
            "SELECT count(*) FROM registrations WHERE kind = ? AND account IS NULL AND expires_at > ?",
            (ANONYMOUS, now.as_millis()),
        )?;
        if live >= app.options.max_sandboxes() {
            let reason = "There are too many sandboxes. Try later, or register with service_auth.";
            return Err(Refusal::coded(503, "temporarily_unavailable", reason).retry_after(BUSY_PAUSE));
        }
        Registration::create(&db, ANONYMOUS, client_name(body), now)
    })?;

    let assertion = assertion::sign(app, &registration, registration.expires_at)?;
    let expires = registration.expires_at.to_iso();
    let has_room = sandbox::pool_use(&db, now)? < app.options.sandbox_pool();
    let status = json!({ "status": if has_room { "available" } else { "full" } });
    let own = json!({
        "identity_assertion": assertion,
        "assertion_expires": expires,
        "pre_claim_scopes": SANDBOX_SCOPES,
        "sandbox": merged(status, sandbox::terms(app)),
        // The same again, in the shape proposed for v0.7.
        "id": registration.id,
        "type": ANONYMOUS,
        "identity": { "assertion": assertion, "expires_at": expires },
        "claim": { "token": claim_token, "expires_at": expires, "url": app.url(CLAIM_PATH) },
        "scopes": { "pre_claim": SANDBOX_SCOPES, "post_claim": ACCOUNT_SCOPES },
    });
    Ok((allowance, Json(merged(claimable(app, &registration, &claim_token), own))))
}

fn service_auth(app: &App, body: &Fields) -> Registered {
    let email = claim::login_hint(body.get("login_hint").unwrap_or(&Value::Null))?;
    let (db, now) = (app.db(), app.clock.now());
    let unclaimed: u32 = db.value(
        "SELECT count(*) FROM registrations
         WHERE kind = ? AND email = ? AND account IS NULL AND expires_at > ?",
        (SERVICE_AUTH, &email, now.as_millis()),
    )?;
    if app.options.hosted_limits && unclaimed >= MAX_UNCLAIMED_PER_EMAIL {
        let reason = "This address has too many unclaimed registrations.";
        return Err(Refusal::coded(429, "rate_limited", reason).retry_after(BUSY_PAUSE));
    }
    let allowance = app.limit(&SERVICE_AUTHS, LOOPBACK)?;
    let answer = db.atomically(|| {
        let (registration, claim_token) =
            Registration::create(&db, SERVICE_AUTH, client_name(body), now)?;
        let attempt = claim::begin_attempt(app, &db, &registration, &email)?;
        Ok(merged(claimable(app, &registration, &claim_token), json!({ "claim": attempt.block })))
    })?;
    Ok((allowance, Json(answer)))
}
