-- Times are milliseconds since the epoch, by the server's clock. A digest is SHA-256 of a token.

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    used INTEGER NOT NULL DEFAULT 0,
    period_end INTEGER
) WITHOUT ROWID;

-- An account has one address, but for that of the person who runs the server.
CREATE TABLE addresses (
    email TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts
) WITHOUT ROWID;

CREATE TABLE registrations (
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    client_name TEXT,
    email TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    captures INTEGER NOT NULL DEFAULT 0,
    -- Null once the agent has collected its connection.
    claim_digest BLOB UNIQUE,
    -- The current attempt.
    attempts INTEGER NOT NULL DEFAULT 0,
    attempt_digest BLOB UNIQUE,
    code_digest BLOB UNIQUE,
    attempt_expires_at INTEGER NOT NULL DEFAULT 0,
    wrong_codes INTEGER NOT NULL DEFAULT 0,
    denied INTEGER NOT NULL DEFAULT 0,
    -- Set when a person approves.
    account TEXT REFERENCES accounts,
    connected_at INTEGER,
    last_used_at INTEGER
);

CREATE TABLE tokens (
    digest BLOB NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    account TEXT REFERENCES accounts,
    registration TEXT REFERENCES registrations ON DELETE CASCADE,
    expires_at INTEGER
);
CREATE INDEX tokens_by_registration ON tokens (registration);

CREATE TABLE spent_challenges (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) WITHOUT ROWID;
