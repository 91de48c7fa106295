//! An account's quota of captures.

use axum::{Json, extract::State};
use webhooks_cc::{Timestamp, UsageInfo};

use super::Account;
use crate::{
    app::{App, Shared},
    clock::DAY,
    http::{Outcome, Refusal},
    store::{Db, TimeColumns},
};

/// The captures of the running period and its end, if one is running.
fn period(db: &Db, account: &str, now: Timestamp) -> Outcome<Option<(u32, Timestamp)>> {
    Ok(db.first(
        "SELECT used, period_end FROM accounts WHERE id = ? AND period_end > ?",
        (account, now.as_millis()),
        |row| Ok((row.get(0)?, row.time(1)?)),
    )?)
}

/// Spends one capture. The first starts a period: a day on the free plan, otherwise 30.
pub(crate) fn charge(app: &App, db: &Db, account: &str, now: Timestamp) -> Outcome<()> {
    let length = if app.options.hosted_limits { DAY } else { 30 * DAY };
    let (used, end) = period(db, account, now)?.unwrap_or((0, now + length));
    if used >= app.options.capture_quota() {
        return Err(Refusal::plain(429, "quota_exceeded").retry_after(end.since(now)));
    }
    db.run(
        "UPDATE accounts SET used = ?, period_end = ? WHERE id = ?",
        (used + 1, end.as_millis(), account),
    )?;
    Ok(())
}

pub(super) async fn read(
    State(app): Shared,
    Account(account): Account,
) -> Outcome<Json<UsageInfo>> {
    let (used, period_end) = period(&app.db(), &account, app.clock.now())?.unzip();
    let (used, limit) = (u64::from(used.unwrap_or(0)), u64::from(app.options.capture_quota()));
    Ok(Json(UsageInfo {
        used,
        limit,
        remaining: limit.saturating_sub(used),
        plan: if app.options.hosted_limits { "free" } else { "pro" }.into(),
        period_end,
        ..UsageInfo::default()
    }))
}
