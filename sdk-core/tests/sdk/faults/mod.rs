//! The client on a bad network, and against a server that does not behave.

mod answers;
mod network;
mod proxy;
