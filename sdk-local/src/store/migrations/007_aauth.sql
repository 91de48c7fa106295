-- The AAuth provider. Its newest key signs.
CREATE TABLE aauth_keys (seed BLOB NOT NULL);

CREATE TABLE aauth_agents (
    thumbprint TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    person_server TEXT
) WITHOUT ROWID;
