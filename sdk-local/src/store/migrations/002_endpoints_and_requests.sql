-- An endpoint belongs to an account or to a sandbox's registration.
CREATE TABLE endpoints (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    slug TEXT NOT NULL UNIQUE,
    account TEXT REFERENCES accounts,
    registration TEXT REFERENCES registrations ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    -- Counted in a sandbox only.
    captures INTEGER NOT NULL DEFAULT 0,
    -- Goes up with each change of `settings`, which is JSON.
    revision INTEGER NOT NULL DEFAULT 0,
    settings TEXT NOT NULL
);
CREATE INDEX endpoints_by_account ON endpoints (account);
CREATE INDEX endpoints_by_registration ON endpoints (registration);

-- `arrival` and `findings` are JSON objects in the API's own form, so that lists and streams are
-- copied out rather than serialized. `seq` is the order of commits.
CREATE TABLE requests (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    endpoint INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    received_at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    method TEXT NOT NULL,
    arrival TEXT NOT NULL,
    findings TEXT NOT NULL
);
CREATE INDEX requests_by_time ON requests (endpoint, received_at);
CREATE INDEX requests_by_commit ON requests (endpoint);
