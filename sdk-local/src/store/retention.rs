//! What the store forgets, and when.

use std::{sync::Arc, time::Duration};

use super::Db;
use crate::{
    app::App,
    clock::{DAY, MINUTE},
};

/// How long captures are kept. Expired endpoints and registrations stay as long, to answer 410.
const RETENTION: Duration = DAY.saturating_mul(31);

pub(crate) async fn sweep_regularly(app: Arc<App>) {
    loop {
        sweep(&app);
        tokio::time::sleep(MINUTE).await;
    }
}

/// Deletes what has aged out. Reads check expiry themselves, so only captures depend on this.
pub(crate) fn sweep(app: &App) {
    let now = app.clock.now();
    app.windows.sweep(now);
    app.captures.sweep();
    let cutoff = now - RETENTION;
    let db = app.db();
    for (sql, moment) in [
        ("DELETE FROM tokens WHERE expires_at <= ?", now),
        ("DELETE FROM spent_challenges WHERE expires_at <= ?", now),
        ("DELETE FROM registrations WHERE account IS NULL AND expires_at <= ?", cutoff),
        ("DELETE FROM oauth_codes WHERE registration IS NULL AND expires_at <= ?", now),
        ("DELETE FROM refresh_tokens WHERE expires_at <= ?", now),
        (
            "DELETE FROM registrations WHERE kind = 'oauth' AND created_at <= ?
             AND id NOT IN (SELECT registration FROM refresh_tokens)",
            now,
        ),
        ("DELETE FROM endpoints WHERE expires_at <= ?", cutoff),
        (
            "DELETE FROM requests WHERE endpoint IN (SELECT key FROM endpoints) AND received_at < ?",
            cutoff,
        ),
    ] {
        if let Err(error) = db.run(sql, [moment.as_millis()]) {
            tracing::warn!(%error, "cannot delete expired data");
        }
    }
}

impl Db {
    /// Deletes the oldest captures until the store is no larger than `limit` bytes.
    pub(crate) fn shrink_to(&self, limit: u64) -> rusqlite::Result<()> {
        let mut excess = self.size()?.saturating_sub(limit);
        if excess == 0 {
            return Ok(());
        }
        let mut last: i64 = 0;
        self.each("SELECT seq, octet_length(arrival) FROM requests ORDER BY seq", [], |row| {
            last = row.get(0)?;
            excess = excess.saturating_sub(row.get::<_, u32>(1)?.into());
            Ok(excess > 0)
        })?;
        self.run("DELETE FROM requests WHERE seq <= ?", [last]).map(drop)
    }

    fn size(&self) -> rusqlite::Result<u64> {
        let pragma = |sql: &str| self.value::<u32>(sql, []).map(u64::from);
        let pages = pragma("PRAGMA page_count")? - pragma("PRAGMA freelist_count")?;
        Ok(pages * pragma("PRAGMA page_size")?)
    }
}
