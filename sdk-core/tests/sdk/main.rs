//! The client, tested through its public API against the local server.
mod agent_wire;
mod child;
mod claims;
mod credential_file;
mod credential_vectors;
mod harness;
mod identity_assertions;
mod pow;
mod processes;
mod providers;
mod sandbox;
mod scenarios;
mod scripted;
mod tokens;
mod transport;
