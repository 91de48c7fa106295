-- OAuth for remote MCP clients. A grant is a row of `registrations`, and so a connected agent.

CREATE TABLE oauth_clients (
    id TEXT NOT NULL UNIQUE,
    -- A JSON object with client_name, client_uri and redirect_uris.
    metadata TEXT NOT NULL
);

CREATE TABLE oauth_codes (
    digest BLOB PRIMARY KEY,
    client TEXT NOT NULL,
    client_name TEXT,
    redirect_uri TEXT NOT NULL,
    challenge TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    expires_at INTEGER NOT NULL,
    -- The grant that the code was redeemed for.
    registration TEXT REFERENCES registrations ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX oauth_codes_by_registration ON oauth_codes (registration);

-- Used tokens stay until they expire, so that their reuse is noticed.
CREATE TABLE refresh_tokens (
    digest BLOB PRIMARY KEY,
    client TEXT NOT NULL,
    registration TEXT NOT NULL REFERENCES registrations ON DELETE CASCADE,
    expires_at INTEGER NOT NULL,
    -- Null while the token is current. From this moment on, its use revokes the grant.
    grace_ends_at INTEGER
) WITHOUT ROWID;
CREATE INDEX refresh_tokens_by_registration ON refresh_tokens (registration);
