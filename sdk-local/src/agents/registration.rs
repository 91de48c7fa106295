//! A registration as it is stored.

use rusqlite::{Row, ToSql};
use webhooks_cc::Timestamp;

use crate::{
    clock::DAY,
    http::Outcome,
    keys::{TokenDigest, digest, new_id, random_token},
    store::{Db, TimeColumns},
};

pub(super) const ANONYMOUS: &str = "anonymous";
pub(super) const SERVICE_AUTH: &str = "service_auth";
pub(super) const IDENTITY_ASSERTION: &str = "identity_assertion";
pub(super) const MAX_WRONG_CODES: u32 = 5;

pub(super) struct Registration {
    pub(super) id: String,
    pub(super) kind: String,
    pub(super) client_name: Option<String>,
    /// The person whom the current attempt asks.
    pub(super) email: Option<String>,
    pub(super) created_at: Timestamp,
    /// The end of a registration that nobody claims.
    pub(super) expires_at: Timestamp,
    /// The units spent of a sandbox's budget.
    pub(super) captures: u32,
    pub(super) claim_digest: Option<TokenDigest>,
    pub(super) attempts: u32,
    pub(super) code_digest: Option<TokenDigest>,
    /// The epoch before the first attempt.
    pub(super) attempt_expires_at: Timestamp,
    pub(super) wrong_codes: u32,
    pub(super) denied: bool,
    pub(super) account: Option<String>,
    /// The issuer of the ID-JAG that made it.
    pub(super) provider: Option<String>,
}

/// The ways to find a registration.
pub(super) enum By<'a> {
    Id(&'a str),
    ClaimToken(&'a str),
    AttemptToken(&'a str),
    UserCode(&'a str),
}

impl Registration {
    /// Stores a new registration, and returns it with its claim token.
    pub(super) fn create(
        db: &Db,
        kind: &str,
        client_name: Option<String>,
        now: Timestamp,
    ) -> Outcome<(Self, String)> {
        let (id, claim_token) = (new_id(), random_token("clm_"));
        db.run(
            "INSERT INTO registrations (id, kind, client_name, created_at, expires_at, claim_digest)
             VALUES (?, ?, ?, ?, ?, ?)",
            (&id, kind, client_name, now.as_millis(), (now + DAY).as_millis(), digest(&claim_token)),
        )?;
        let stored = Self::find(db, By::Id(&id))?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        Ok((stored, claim_token))
    }

    pub(super) fn find(db: &Db, by: By) -> Outcome<Option<Self>> {
        let (column, value): (&str, Box<dyn ToSql + '_>) = match by {
            By::Id(id) => ("id", Box::new(id)),
            By::ClaimToken(token) => ("claim_digest", Box::new(digest(token))),
            By::AttemptToken(token) => ("attempt_digest", Box::new(digest(token))),
            By::UserCode(code) => ("code_digest", Box::new(digest(code))),
        };
        let sql = format!(
            "SELECT id, kind, client_name, email, created_at, expires_at, captures, claim_digest,
                    attempts, code_digest, attempt_expires_at, wrong_codes, denied, account,
                    provider
             FROM registrations WHERE {column} = ?"
        );
        Ok(db.first(&sql, [value], Self::read)?)
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            kind: row.get(1)?,
            client_name: row.get(2)?,
            email: row.get(3)?,
            created_at: row.time(4)?,
            expires_at: row.time(5)?,
            captures: row.get(6)?,
            claim_digest: row.get(7)?,
            attempts: row.get(8)?,
            code_digest: row.get(9)?,
            attempt_expires_at: row.time(10)?,
            wrong_codes: row.get(11)?,
            denied: row.get(12)?,
            account: row.get(13)?,
            provider: row.get(14)?,
        })
    }

    pub(super) fn is_claimed(&self) -> bool {
        self.account.is_some()
    }

    pub(super) fn has_expired(&self, now: Timestamp) -> bool {
        !self.is_claimed() && self.expires_at <= now
    }

    pub(super) fn is_locked(&self) -> bool {
        self.wrong_codes >= MAX_WRONG_CODES
    }

    /// The `stage` of the assertions that are good for this registration now.
    pub(super) fn stage(&self) -> &'static str {
        if self.is_claimed() { "claimed" } else { "pre_claim" }
    }
}
