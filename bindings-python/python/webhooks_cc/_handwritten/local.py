"""A webhooks.cc-compatible server in this process, for tests that need no network."""
