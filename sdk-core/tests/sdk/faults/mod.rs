//! The client on a bad network, and against a server that does not behave.

mod answers;
mod fuzzed;
mod network;
mod proxy;
