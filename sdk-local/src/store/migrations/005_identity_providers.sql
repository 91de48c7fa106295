-- The identity that an ID-JAG named. A claimed registration is what links it to an account.
ALTER TABLE registrations ADD COLUMN provider TEXT;
ALTER TABLE registrations ADD COLUMN subject TEXT;
CREATE UNIQUE INDEX registrations_by_identity ON registrations (provider, subject)
    WHERE provider IS NOT NULL;

CREATE TABLE spent_provider_tokens (
    issuer TEXT NOT NULL,
    id TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (issuer, id)
) WITHOUT ROWID;
CREATE INDEX spent_provider_tokens_by_expiry ON spent_provider_tokens (expires_at);
