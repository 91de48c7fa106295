//! Who may do what with an endpoint.

use super::Record;
use crate::{
    app::App,
    http::{Outcome, Refusal},
    store::Db,
    teams,
};

/// Whether the account may read the endpoint and its captures: as its owner, or through a team.
pub(crate) fn is_visible(app: &App, db: &Db, endpoint: &Record, account: &str) -> Outcome<bool> {
    Ok(!endpoint.has_expired(app.clock.now())
        && (endpoint.is_owned_by(account) || !teams::shares(db, endpoint, account)?.is_empty()))
}

/// An endpoint that the account may read. Someone else's is as absent as a missing one.
pub(crate) fn visible(app: &App, db: &Db, account: &str, slug: &str) -> Outcome<Record> {
    match Record::by_slug(db, slug)? {
        Some(endpoint) if is_visible(app, db, &endpoint, account)? => Ok(endpoint),
        _ => Err(Refusal::plain(404, "Endpoint not found")),
    }
}

/// An endpoint that the account owns.
pub(crate) fn owned(app: &App, db: &Db, account: &str, slug: &str) -> Outcome<Record> {
    let endpoint = Some(visible(app, db, account, slug)?).filter(|it| it.is_owned_by(account));
    endpoint.ok_or_else(|| Refusal::plain(403, "Only the endpoint's owner may do this"))
}
