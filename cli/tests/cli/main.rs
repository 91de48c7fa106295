//! `whk`, run as a program against the local server.
#![cfg(unix)]

mod aauth;
mod account;
mod auth;
mod docs;
mod emails;
mod failures;
mod forwarding;
mod machine;
mod sandbox;
mod send;
mod serve;
mod tunnel;
