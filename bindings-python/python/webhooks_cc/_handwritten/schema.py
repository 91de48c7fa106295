"""Types for payloads, inferred from samples."""
