//! What every route has in common: listening, reading input and refusing.

mod front_door;
mod input;
mod listener;
mod output;
mod refusal;

pub(crate) use front_door::front_door;
pub(crate) use input::{AgentBody, Fields, Query, TokenBody, account_body, read_body};
pub(crate) use listener::{HangUp, listen, next_connection, serve_api, serve_captures};
pub(crate) use output::{JsonText, merged};
pub(crate) use refusal::{Outcome, Refusal};

/// How long a caller has for a request's head, and again for its body. It also ends an idle
/// connection, so it is longer than clients keep those.
const READ_TIME: std::time::Duration = std::time::Duration::from_secs(120);
