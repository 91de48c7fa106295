//! Opening the store and bringing it up to date.

use std::{
    fmt::Display,
    fs, io,
    path::{self, Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, ErrorCode};
use webhooks_cc::{Error, Result, credentials::expand_home};

use super::Db;

/// Applied in order; `user_version` counts those that a file has had. Add one, never edit one.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_accounts_and_agents.sql"),
    include_str!("migrations/002_endpoints_and_requests.sql"),
    include_str!("migrations/003_teams.sql"),
    include_str!("migrations/004_oauth.sql"),
    include_str!("migrations/005_identity_providers.sql"),
    include_str!("migrations/006_deliveries.sql"),
    include_str!("migrations/007_aauth.sql"),
];

/// "whcc", which marks the file as ours.
const APPLICATION_ID: i32 = 0x7768_6363;

enum Problem {
    Sqlite(rusqlite::Error),
    Foreign,
    Newer,
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            _ => Self::Sqlite(error),
        }
    }
}

impl Db {
    /// Opens the file `data`, or `webhooks.db` in the folder `data`, or else a store in memory.
    pub(crate) fn open(data: Option<&Path>) -> Result<Self> {
        let refuse = |cause: &dyn Display, hint: &str| {
            let place = data.unwrap_or(Path::new("memory")).display();
            Error::invalid_input(format!("Cannot keep the server's data in {place}: {cause}"))
                .with_hint(hint)
        };
        let other_path = "Choose another path for the data";
        let file = data.map(create).transpose().map_err(|error| refuse(&error, other_path))?;
        let connection = connect(file.as_deref()).map_err(|problem| match problem {
            Problem::Foreign => refuse(&"the file holds something else", other_path),
            Problem::Newer => refuse(&"a newer release wrote it", "Upgrade to open it"),
            Problem::Sqlite(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) =>
            {
                refuse(&"another server is using it", "Stop that server, or choose another path")
            }
            Problem::Sqlite(error) => refuse(&error, other_path),
        })?;
        Ok(Self { connection: Some(connection) })
    }
}

/// Makes the file, for its owner alone: it holds keys and captured webhooks.
fn create(data: &Path) -> io::Result<PathBuf> {
    let data = expand_home(data);
    let is_folder = data.is_dir() || data.to_string_lossy().ends_with(path::is_separator);
    // Absolute, so that SQLite takes no name for a URI or for `:memory:`.
    let file = path::absolute(if is_folder { data.join("webhooks.db") } else { data })?;
    // Closing a descriptor of an existing file would release the lock of a server in this process.
    if !file.exists() {
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(&file)?;
    }
    Ok(file)
}

fn connect(file: Option<&Path>) -> Result<Connection, Problem> {
    let mut connection = file.map_or_else(Connection::open_in_memory, Connection::open)?;
    connection.set_prepared_statement_cache_capacity(256);
    // Long enough for a server that is shutting down to let go.
    connection.busy_timeout(Duration::from_millis(500))?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;

    let number = |sql: &str| connection.query_row(sql, [], |row| row.get::<_, i32>(0));
    let is_empty = number("SELECT count(*) FROM sqlite_schema")? == 0;
    if !is_empty && number("PRAGMA application_id")? != APPLICATION_ID {
        return Err(Problem::Foreign);
    }
    let applied = usize::try_from(number("PRAGMA user_version")?).or(Err(Problem::Foreign))?;
    let missing = MIGRATIONS.get(applied..).ok_or(Problem::Newer)?;

    // With a write-ahead log, a commit has reached the operating system when it returns, which is
    // all it takes to survive the death of the process.
    connection.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY",
    )?;
    let transaction = connection.transaction()?;
    for migration in missing {
        transaction.execute_batch(migration)?;
    }
    transaction.execute_batch(&format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {}",
        MIGRATIONS.len()
    ))?;
    transaction.commit()?;
    Ok(connection)
}
