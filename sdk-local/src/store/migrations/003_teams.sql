CREATE TABLE teams (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    owner TEXT NOT NULL REFERENCES accounts,
    created_at INTEGER NOT NULL
);

CREATE TABLE members (
    id TEXT NOT NULL,
    team TEXT NOT NULL REFERENCES teams,
    account TEXT NOT NULL REFERENCES accounts,
    joined_at INTEGER NOT NULL,
    UNIQUE (account, team)
);

-- Pending ones only: an answer deletes the row.
CREATE TABLE invites (
    id TEXT NOT NULL PRIMARY KEY,
    team TEXT NOT NULL REFERENCES teams,
    email TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (team, email)
);

CREATE TABLE shares (
    endpoint INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    team TEXT NOT NULL REFERENCES teams,
    UNIQUE (endpoint, team)
);
