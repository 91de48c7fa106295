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
    let cutoff = now - RETENTION;
    let db = app.db();
    for (sql, moment) in [
        ("DELETE FROM tokens WHERE expires_at <= ?", now),
        ("DELETE FROM spent_challenges WHERE expires_at <= ?", now),
        ("DELETE FROM registrations WHERE account IS NULL AND expires_at <= ?", cutoff),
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
        while self.size()? > limit {
            let oldest = "DELETE FROM requests WHERE seq = (SELECT min(seq) FROM requests)";
            if self.run(oldest, [])? == 0 {
                break;
            }
        }
        Ok(())
    }

    fn size(&self) -> rusqlite::Result<u64> {
        let pragma = |sql: &str| self.value::<u32>(sql, []).map(u64::from);
        let pages = pragma("PRAGMA page_count")? - pragma("PRAGMA freelist_count")?;
        Ok(pages * pragma("PRAGMA page_size")?)
    }
}
