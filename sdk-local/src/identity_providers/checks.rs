//! What an ID-JAG must be before it counts.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, header::WWW_AUTHENTICATE};
use serde_json::{Value, json};
use webhooks_cc::Timestamp;

use super::{ASSERTION_TYP, trust::Distrust};
use crate::{
    accounts::normalize_email,
    app::App,
    clock::{HOUR, MINUTE},
    http::{Outcome, Refusal},
    jwt::Jwt,
    store::Db,
};

pub(super) const CLOCK_TOLERANCE: Duration = MINUTE.saturating_mul(2);
/// Of the assertion, and of the sign-in behind it.
const MAX_AGE: Duration = HOUR;

/// A person, as a provider vouches for them.
pub(crate) struct Identity {
    pub(crate) issuer: String,
    pub(crate) subject: String,
    pub(crate) email: String,
}

/// Makes every check, and spends the assertion.
pub(crate) async fn check_assertion(app: &App, assertion: &str) -> Outcome<Identity> {
    let untrusted =
        || Refusal::coded(400, "issuer_not_enabled", "This identity provider is not trusted here.");
    let jwt = Jwt::parse(assertion).ok_or_else(|| match assertion.split('.').count() {
        3 if app.trusted_providers.is_empty() => untrusted(),
        _ => Refusal::invalid_request("The assertion is not a JWT."),
    })?;
    let now = app.clock.now();
    let issuer =
        app.trusted_providers.signer(&jwt, now).await.map_err(|distrust| match distrust {
            Distrust::UnknownIssuer => untrusted(),
            Distrust::BadSignature => {
                Refusal::invalid_request("The signature is not the provider's.")
            }
            Distrust::KeysUnavailable => Refusal::coded(
                503,
                "temporarily_unavailable",
                "The provider's keys are out of reach.",
            )
            .retry_after(MINUTE),
        })?;

    let Jwt { header, claims, .. } = &jwt;
    let (earliest, latest) = (now - MAX_AGE - CLOCK_TOLERANCE, now + CLOCK_TOLERANCE);
    let is_recent = |name| moment(claims, name).is_some_and(|at| (earliest..=latest).contains(&at));
    let audience = app.url("/api/");
    require(
        has_type(header, ASSERTION_TYP),
        &format!("The header's typ must be {ASSERTION_TYP}."),
    )?;
    require(is_addressed_to(claims, &audience), &format!("aud must be {audience}."))?;
    let expires = moment(claims, "exp");
    require(expires.is_some_and(|at| at > now - CLOCK_TOLERANCE), "exp is missing or has passed.")?;
    require(is_recent("iat"), "iat must be within the last hour.")?;
    require(moment(claims, "nbf").is_none_or(|at| at <= latest), "nbf has not come yet.")?;
    require(claims["email_verified"] == true, "email_verified must be true.")?;
    let missing = |name: &str| Refusal::invalid_request(format!("{name} is missing or unusable."));
    let email = text(claims, "email").and_then(normalize_email).ok_or_else(|| missing("email"))?;
    let subject = text(claims, "sub").ok_or_else(|| missing("sub"))?;
    let id = text(claims, "jti").ok_or_else(|| missing("jti"))?;
    if !is_recent("auth_time") {
        return Err(needs("login_required", "The person must sign in at the provider again.")
            .members(json!({ "max_age": MAX_AGE.as_secs() })));
    }
    let is_unused = spend(&app.db(), issuer, id, now, latest + MAX_AGE + CLOCK_TOLERANCE)?;
    require(is_unused, "The assertion has been used. Get a new one.")?;
    Ok(Identity { issuer: issuer.to_owned(), subject: subject.to_owned(), email })
}

impl Identity {
    /// The refusal that asks the account's owner to approve; the caller adds the claim.
    pub(crate) fn needs_approval() -> Refusal {
        needs("interaction_required", "The account's owner must approve this identity.")
    }
}

fn needs(code: &str, description: &str) -> Refusal {
    let challenge = format!(r#"AgentAuth error="{code}", error_description="{description}""#);
    let header = HeaderValue::try_from(challenge).ok().map(|value| (WWW_AUTHENTICATE, value));
    Refusal::coded(401, code, description).headers(HeaderMap::from_iter(header))
}

fn require(holds: bool, otherwise: &str) -> Outcome<()> {
    holds.then_some(()).ok_or_else(|| Refusal::invalid_request(otherwise))
}

pub(super) fn text<'a>(claims: &'a Value, name: &str) -> Option<&'a str> {
    claims[name].as_str().filter(|text| !text.is_empty())
}

pub(super) fn moment(claims: &Value, name: &str) -> Option<Timestamp> {
    claims[name].as_f64().map(|seconds| Timestamp::from_millis((seconds * 1000.0) as i64))
}

/// A media type may leave out `application/`, and has no case.
pub(super) fn has_type(header: &Value, expected: &str) -> bool {
    let typ = text(header, "typ").unwrap_or_default().to_ascii_lowercase();
    typ.strip_prefix("application/").unwrap_or(&typ) == expected
}

/// A token that also names another audience could be passed on by that one.
pub(super) fn is_addressed_to(claims: &Value, audience: &str) -> bool {
    claims["aud"] == audience || claims["aud"] == json!([audience])
}

/// Notes a token's id until the token is too old to pass anyway, and says whether it is new.
pub(crate) fn spend(
    db: &Db,
    issuer: &str,
    id: &str,
    now: Timestamp,
    until: Timestamp,
) -> Outcome<bool> {
    db.run("DELETE FROM spent_provider_tokens WHERE expires_at < ?", [now.as_millis()])?;
    let sql = "INSERT OR IGNORE INTO spent_provider_tokens VALUES (?, ?, ?)";
    Ok(db.run(sql, (issuer, id, until.as_millis()))? == 1)
}
