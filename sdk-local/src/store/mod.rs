//! The one SQLite store: in memory, or in a file.

mod open;
mod retention;

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, ToSql, types::FromSql};
use webhooks_cc::Timestamp;

pub(crate) use retention::{sweep, sweep_regularly};

use crate::http::Outcome;

/// A connection whose statements are prepared once.
pub(crate) struct Db {
    /// `None` once the server is closed.
    connection: Option<Connection>,
}

impl Db {
    fn prepare(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        self.connection.as_ref().ok_or(rusqlite::Error::InvalidQuery)?.prepare_cached(sql)
    }

    /// Runs a statement and returns how many rows it changed.
    pub(crate) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.prepare(sql)?.execute(params)
    }

    /// The first column of a query that always has a row.
    pub(crate) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.prepare(sql)?.query_row(params, |row| row.get(0))
    }

    pub(crate) fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.prepare(sql)?.query_row(params, read).optional()
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare(sql)?.query_map(params, read)?.collect()
    }

    /// Visits rows for as long as `visit` returns true.
    pub(crate) fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<bool>,
    ) -> Result<()> {
        let mut statement = self.prepare(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()?
            && visit(row)?
        {}
        Ok(())
    }

    /// Keeps all the changes that `work` makes, or none if it fails. Calls may nest.
    pub(crate) fn atomically<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.run("SAVEPOINT work", [])?;
        let mut unfinished = Undo(Some(self));
        let value = work()?;
        self.run("RELEASE work", [])?;
        unfinished.0 = None;
        Ok(value)
    }

    pub(crate) fn setting<T: FromSql>(&self, name: &str) -> Result<Option<T>> {
        self.first("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0))
    }

    pub(crate) fn set_setting(&self, name: &str, value: impl ToSql) -> Result<()> {
        self.run("REPLACE INTO settings VALUES (?, ?)", (name, value)).map(drop)
    }

    /// A setting, which `make` provides the first time.
    pub(crate) fn setting_or_else<T: FromSql + ToSql>(
        &self,
        name: &str,
        make: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        if let Some(value) = self.setting(name)? {
            return Ok(value);
        }
        let value = make()?;
        self.set_setting(name, &value)?;
        Ok(value)
    }

    /// Frees the memory or the file.
    pub(crate) fn close(&mut self) {
        self.connection = None;
    }
}

/// Rolls back when dropped, so that a panic leaves no transaction open either.
struct Undo<'a>(Option<&'a Db>);

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        if let Some(db) = self.0 {
            // This fails only if SQLite has rolled back already, as it does on a full disk.
            let _ = db.run("ROLLBACK TO work", []).and_then(|_| db.run("RELEASE work", []));
        }
    }
}

/// Reads the columns that hold times.
pub(crate) trait TimeColumns {
    fn time(&self, column: usize) -> Result<Timestamp>;
    fn optional_time(&self, column: usize) -> Result<Option<Timestamp>>;
}

impl TimeColumns for Row<'_> {
    fn time(&self, column: usize) -> Result<Timestamp> {
        self.get(column).map(Timestamp::from_millis)
    }

    fn optional_time(&self, column: usize) -> Result<Option<Timestamp>> {
        Ok(self.get::<_, Option<i64>>(column)?.map(Timestamp::from_millis))
    }
}
