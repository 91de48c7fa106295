//! From a bearer to a caller.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};

use super::HOST_EMAIL;
use crate::{
    app::App,
    http::{Outcome, Refusal},
    keys::digest,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bearer {
    ApiKey,
    /// From a `person_url`.
    Person,
    /// An agent's access token, before or after its claim.
    Agent,
}

impl Bearer {
    /// The name in the store.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::ApiKey => "api_key",
            Self::Person => "person",
            Self::Agent => "agent",
        }
    }
}

/// What a live token stands for.
pub(crate) struct Caller {
    pub(crate) is_person: bool,
    /// Absent for an agent that no person has claimed.
    pub(crate) account: Option<String>,
    /// Present for an agent.
    pub(crate) registration: Option<String>,
}

impl Caller {
    /// The account that the caller acts for, or the refusal of an agent without one.
    pub(crate) fn account(&self) -> Outcome<&str> {
        self.account.as_deref().ok_or_else(|| {
            Refusal::plain(403, "This agent token is not claimed yet: use /api/agent/sandbox")
        })
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
}

pub(crate) fn authenticate(app: &App, headers: &HeaderMap) -> Outcome<Caller> {
    let token =
        bearer(headers).ok_or_else(|| Refusal::plain(401, "Missing authorization header"))?;
    let now = app.clock.now().as_millis();
    let db = app.db();
    let caller = db.first(
        "SELECT kind = ?3, account, registration FROM tokens
         WHERE digest = ?1 AND (expires_at IS NULL OR expires_at > ?2)",
        (digest(token), now, Bearer::Person.as_str()),
        |row| {
            Ok(Caller { is_person: row.get(0)?, account: row.get(1)?, registration: row.get(2)? })
        },
    )?;
    let caller = caller.ok_or_else(|| Refusal::plain(401, "Invalid token"))?;
    if caller.account.is_some() && caller.registration.is_some() {
        // To the second, which spares a busy agent a write for each call.
        db.run(
            "UPDATE registrations SET last_used_at = ?2
             WHERE id = ?1 AND ifnull(last_used_at, 0) < ?2 - 1000",
            (&caller.registration, now),
        )?;
    }
    Ok(caller)
}

/// The id of the account that the caller acts for, by any kind of bearer.
pub(crate) struct Account(pub(crate) String);

impl FromRequestParts<Arc<App>> for Account {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        Ok(Self(authenticate(app, &parts.headers)?.account()?.to_owned()))
    }
}

/// Someone who holds the bearer from a `person_url`. No key or agent token passes for one.
pub(crate) struct Person {
    pub(crate) account: String,
    pub(crate) email: String,
}

impl Person {
    /// Whether this is the person who runs the server, and so answers for every address.
    pub(crate) fn is_host(&self) -> bool {
        self.email == HOST_EMAIL
    }

    /// The one account whose agents this person sees; `None` for all.
    pub(crate) fn reach(&self) -> Option<&str> {
        (!self.is_host()).then_some(&self.account)
    }
}

impl FromRequestParts<Arc<App>> for Person {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        let Caller { is_person: true, account: Some(account), .. } =
            authenticate(app, &parts.headers)?
        else {
            return Err(Refusal::plain(403, "Only a person may do this, not a key or an agent"));
        };
        let email = app.db().value("SELECT email FROM accounts WHERE id = ?", [&account])?;
        Ok(Self { account, email })
    }
}
