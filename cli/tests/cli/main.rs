//! `whk`, run as a program against the local server.
#![cfg(unix)]

mod auth;
mod failures;
mod machine;
mod sandbox;
mod serve;
