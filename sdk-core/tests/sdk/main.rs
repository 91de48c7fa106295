//! The client, tested through its public API against the local server.
mod pow;
mod providers;
