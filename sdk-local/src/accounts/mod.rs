//! Accounts, and who is calling.

mod address;
mod callers;
mod device_login;
mod usage;

use axum::routing::get;

pub(crate) use address::{MAIL_DOMAIN, normalize_email};
pub(crate) use callers::{Account, Bearer, Person, authenticate};
#[cfg(feature = "site")]
pub(crate) use callers::{Caller, bearer};
pub(crate) use device_login::{DeviceLogins, approve_login, is_login_code};
pub(crate) use usage::charge;

use crate::{
    app::{App, Routes},
    http::{Outcome, Refusal},
    keys::{digest, new_id},
    store::Db,
};

/// The address of the person who runs the server.
pub(crate) const HOST_EMAIL: &str = "you@local.test";

pub(crate) fn routes() -> Routes {
    Routes::new().route("/api/usage", get(usage::read)).merge(device_login::routes())
}

/// The id of the account that has a normalized address.
pub(crate) fn find(db: &Db, email: &str) -> Outcome<Option<String>> {
    Ok(db.first("SELECT account FROM addresses WHERE email = ?", [email], |row| row.get(0))?)
}

pub(crate) fn find_or_create(db: &Db, email: &str) -> Outcome<String> {
    if let Some(account) = find(db, email)? {
        return Ok(account);
    }
    let account = new_id();
    db.atomically(|| {
        db.run("INSERT INTO accounts (id, email) VALUES (?, ?)", (&account, email))?;
        add_address(db, &account, email)
    })?;
    Ok(account)
}

/// Gives an account another address, unless that address has an account.
pub(crate) fn add_address(db: &Db, account: &str, email: &str) -> Outcome<()> {
    db.run("INSERT OR IGNORE INTO addresses VALUES (?, ?)", (email, account))?;
    Ok(())
}

/// The lasting bearer of one kind for an address, the same on every call and after a restart.
pub(crate) fn issue(app: &App, kind: Bearer, email: &str) -> Outcome<String> {
    let email = normalize_email(email)
        .ok_or_else(|| Refusal::invalid_request(format!("{email:?} is not an email address")))?;
    let db = app.db();
    let account = find_or_create(&db, &email)?;
    let prefix = if kind == Bearer::Person { "person_" } else { "whcc_" };
    let token = format!("{prefix}{}", app.keys.derive(&format!("{} {account}", kind.as_str())));
    db.run(
        "INSERT OR IGNORE INTO tokens (digest, kind, account) VALUES (?, ?, ?)",
        (digest(&token), kind.as_str(), account),
    )?;
    Ok(token)
}

/// The bearer is in the fragment, which a browser sends to no server and puts in no `Referer`.
pub(crate) fn person_url(app: &App, email: &str) -> Outcome<String> {
    Ok(app.url(&format!("/#person={}", issue(app, Bearer::Person, email)?)))
}
