//! The provider's signing keys, and what a test can do to the provider.

use axum::{extract::State, http::StatusCode};
use serde_json::{Value, json};
use webhooks_cc::{Result, aauth::PrivateKey};

use crate::{
    LocalServer,
    accounts::Account,
    app::{App, Shared},
    http::{Outcome, merged},
    keys::random_bytes,
    store::Db,
};

const KEPT_KEYS: u32 = 8;

/// The active key first. One is made when there is none.
pub(super) fn signing_keys(db: &Db) -> Outcome<Vec<PrivateKey>> {
    if db.value::<u32>("SELECT count(*) FROM aauth_keys", [])? == 0 {
        add_key(db)?;
    }
    let sql = "SELECT seed FROM aauth_keys ORDER BY rowid DESC LIMIT ?";
    Ok(db.all(sql, [KEPT_KEYS], |row| Ok(PrivateKey::from_seed(&row.get(0)?)))?)
}

fn add_key(db: &Db) -> Outcome<()> {
    db.run("INSERT INTO aauth_keys (seed) VALUES (?)", [random_bytes::<32>()])?;
    Ok(())
}

pub(super) fn key_id(key: &PrivateKey) -> String {
    format!("ap-{}", &hex::encode(crate::keys::digest(&key.public().thumbprint()))[..10])
}

pub(crate) fn published_keys(app: &App) -> Outcome<Vec<Value>> {
    let jwk = |key: &PrivateKey| {
        merged(key.public().to_jwk(), json!({ "kid": key_id(key), "use": "sig" }))
    };
    Ok(signing_keys(&app.db())?.iter().map(jwk).collect())
}

fn reset(db: &Db) -> Outcome<()> {
    db.atomically(|| {
        db.run("DELETE FROM aauth_agents", [])?;
        db.run("DELETE FROM aauth_keys", [])?;
        Ok(())
    })
}

pub(super) async fn reset_by_request(State(app): Shared, _: Account) -> Outcome<StatusCode> {
    reset(&app.db()).map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn rotate_by_request(State(app): Shared, _: Account) -> Outcome<StatusCode> {
    add_key(&app.db()).map(|()| StatusCode::NO_CONTENT)
}

impl LocalServer {
    /// Makes the AAuth provider forget its agents and its keys, as the public sandbox does daily.
    pub fn reset_agent_provider(&self) -> Result<()> {
        Ok(reset(&self.live_app()?.db())?)
    }

    /// Gives the AAuth provider a new signing key. Tokens of its older keys stay valid.
    pub fn rotate_agent_provider_key(&self) -> Result<()> {
        Ok(add_key(&self.live_app()?.db())?)
    }
}
