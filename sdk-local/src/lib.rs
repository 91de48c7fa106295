//! A webhooks.cc-compatible server to embed in tests or run on its own.
