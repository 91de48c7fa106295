-- The query as it was sent, which only forwarding uses.
ALTER TABLE requests ADD COLUMN raw_query TEXT;

-- Both the queue and the log. Destinations are in their endpoint's `settings`; `attempts` is a JSON
-- array in the API's form, newest first.
CREATE TABLE deliveries (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    request TEXT NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    endpoint INTEGER NOT NULL,
    destination TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER,
    finished_at INTEGER,
    last_error TEXT,
    format TEXT NOT NULL,
    target TEXT,
    sender_at INTEGER,
    sender_source TEXT,
    attempts TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX deliveries_by_request ON deliveries (request);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint);
CREATE INDEX deliveries_in_order ON deliveries (destination) WHERE status = 'pending';
CREATE INDEX deliveries_when_due ON deliveries (destination, due_at) WHERE status = 'pending';
CREATE INDEX deliveries_admitted ON deliveries (destination, created_at) WHERE status != 'skipped';
