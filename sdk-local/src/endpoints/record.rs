//! An endpoint as it is stored.

use rusqlite::{Params, Row};
use webhooks_cc::{Endpoint, Timestamp};

use super::Settings;
use crate::{
    accounts::MAIL_DOMAIN,
    app::App,
    http::Outcome,
    keys::{new_id, random_text},
    store::{Db, TimeColumns},
};

pub(crate) enum Owner {
    /// With the account's id.
    Account(String),
    /// With the registration's id.
    Sandbox(String),
}

/// An endpoint without its settings, which are larger and seldom needed.
pub(crate) struct Record {
    pub(crate) key: i64,
    pub(crate) id: String,
    pub(crate) slug: String,
    pub(crate) owner: Owner,
    pub(crate) created_at: Timestamp,
    pub(crate) expires_at: Option<Timestamp>,
    /// Counted in a sandbox only.
    pub(crate) captures: u32,
    /// Goes up with each change of the settings.
    pub(crate) revision: i64,
}

macro_rules! select_where {
    ($condition:literal) => {
        concat!(
            "SELECT key, id, slug, account, registration, created_at, expires_at, captures, revision
             FROM endpoints WHERE ",
            $condition
        )
    };
}

impl Record {
    pub(crate) fn create(
        db: &Db,
        owner: Owner,
        now: Timestamp,
        expires_at: Option<Timestamp>,
        settings: &Settings,
    ) -> Outcome<Self> {
        let (account, registration) = match &owner {
            Owner::Account(account) => (Some(account), None),
            Owner::Sandbox(registration) => (None, Some(registration)),
        };
        let slug = random_text(36, 10);
        let (expires_at, settings) =
            (expires_at.map(Timestamp::as_millis), serde_json::to_string(settings)?);
        db.run(
            "INSERT INTO endpoints (id, slug, account, registration, created_at, expires_at, settings)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            (new_id(), &slug, account, registration, now.as_millis(), expires_at, settings),
        )?;
        Ok(Self::by_slug(db, &slug)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    pub(crate) fn by_slug(db: &Db, slug: &str) -> Outcome<Option<Self>> {
        Ok(db.first(select_where!("slug = ?"), [slug.to_ascii_lowercase()], Self::read)?)
    }

    pub(crate) fn by_key(db: &Db, key: i64) -> Outcome<Option<Self>> {
        Ok(db.first(select_where!("key = ?"), [key], Self::read)?)
    }

    pub(crate) fn by_id(db: &Db, id: &str) -> Outcome<Option<Self>> {
        Ok(db.first(select_where!("id = ?"), [id], Self::read)?)
    }

    /// The endpoint that holds a capture.
    pub(crate) fn of_request(db: &Db, id: &str) -> Outcome<Option<Self>> {
        let sql = select_where!("key = (SELECT endpoint FROM requests r WHERE r.id = lower(?))");
        Ok(db.first(sql, [id], Self::read)?)
    }

    /// The endpoints that an account owns or has through a team, newest first.
    pub(crate) fn open_to(db: &Db, account: &str, now: Timestamp) -> Outcome<Vec<Self>> {
        let sql = select_where!(
            "account = ?1 OR key IN
                 (SELECT endpoint FROM shares JOIN members USING (team) WHERE members.account = ?1)
             ORDER BY key DESC"
        );
        Self::live(db, sql, [account], now)
    }

    pub(crate) fn of_sandbox(db: &Db, registration: &str, now: Timestamp) -> Outcome<Vec<Self>> {
        Self::live(db, select_where!("registration = ? ORDER BY key DESC"), [registration], now)
    }

    fn live(db: &Db, sql: &str, params: impl Params, now: Timestamp) -> Outcome<Vec<Self>> {
        let mut endpoints = db.all(sql, params, Self::read)?;
        endpoints.retain(|endpoint| !endpoint.has_expired(now));
        Ok(endpoints)
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get(0)?,
            id: row.get(1)?,
            slug: row.get(2)?,
            owner: match row.get(3)? {
                Some(account) => Owner::Account(account),
                None => Owner::Sandbox(row.get(4)?),
            },
            created_at: row.time(5)?,
            expires_at: row.optional_time(6)?,
            captures: row.get(7)?,
            revision: row.get(8)?,
        })
    }

    pub(crate) fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    pub(crate) fn is_owned_by(&self, account: &str) -> bool {
        matches!(&self.owner, Owner::Account(owner) if owner == account)
    }

    pub(crate) fn settings(&self, db: &Db) -> Outcome<Settings> {
        let json: String = db.value("SELECT settings FROM endpoints WHERE key = ?", [self.key])?;
        Ok(serde_json::from_str(&json)?)
    }

    pub(crate) fn save_settings(&self, db: &Db, settings: &Settings) -> Outcome<()> {
        let sql = "UPDATE endpoints SET settings = ?, revision = revision + 1 WHERE key = ?";
        db.run(sql, (serde_json::to_string(settings)?, self.key))?;
        Ok(())
    }

    /// Deletes the endpoint and its captures.
    pub(crate) fn delete(&self, db: &Db) -> Outcome<()> {
        db.run("DELETE FROM endpoints WHERE key = ?", [self.key])?;
        Ok(())
    }

    pub(crate) fn to_wire(&self, app: &App, settings: Settings) -> Endpoint {
        let has_account = matches!(self.owner, Owner::Account(_));
        Endpoint {
            id: self.id.clone(),
            slug: self.slug.clone(),
            url: format!("{}/w/{}", app.webhook_url, self.slug),
            created_at: self.created_at,
            email_address: has_account.then(|| format!("{}@{MAIL_DOMAIN}", self.slug)),
            is_ephemeral: self.expires_at.is_some(),
            expires_at: self.expires_at,
            ..settings.into_wire()
        }
    }
}
