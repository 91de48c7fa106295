//! Failures as objects.

use serde_json::json;
use webhooks_cc::{Error, ErrorKind, Result};
use webhooks_cc_bridge::guarded;

use crate::{generated::models::whk_request_list, pointers::Text, view::Node};

/// Why a call failed.
pub struct whk_error {
    kind: ErrorKind,
    text: String,
    record: Node,
}

/// What went wrong, in the classes that callers handle differently.
#[repr(C)]
pub enum whk_kind {
    /// There is no error.
    WHK_OK,
    /// An argument was refused before anything was sent.
    WHK_INVALID_INPUT,
    /// There is neither an API key nor a saved connection.
    WHK_NOT_CONNECTED,
    /// The server refused the credential, or no token could be had.
    WHK_UNAUTHORIZED,
    /// The resource does not exist, or is someone else's.
    WHK_NOT_FOUND,
    /// The server asked for a pause.
    WHK_RATE_LIMITED,
    /// Any other refusal by the account API.
    WHK_API,
    /// A step of registration, claim or token exchange was refused.
    WHK_AGENT_AUTH,
    /// A sandbox call was refused.
    WHK_SANDBOX,
    /// A proof-of-work challenge is unacceptable.
    WHK_POW,
    /// A call or a wait ran out of time.
    WHK_TIMEOUT,
    /// The server could not be reached, or the connection broke.
    WHK_NETWORK,
    /// The answer is not what the protocol describes, or is too large.
    WHK_INVALID_RESPONSE,
    /// A signed delivery does not verify.
    WHK_VERIFICATION,
    /// The call's `whk_cancel` was triggered.
    WHK_CANCELLED,
    /// A fault in this library or in the machine under it.
    WHK_INTERNAL,
}

impl From<Error> for Box<whk_error> {
    fn from(error: Error) -> Self {
        let text = format!("{}\0", error.to_string().replace('\0', "\\0"));
        Self::new(whk_error { kind: error.kind(), text, record: json!(error).into() })
    }
}

/// Runs the body of a C function: NULL for success, and an error for a failure or a panic.
pub(crate) fn attempt(work: impl FnOnce() -> Result<()>) -> Option<Box<whk_error>> {
    guarded(work).err().map(Into::into)
}

fn member<'a>(error: Option<&'a whk_error>, name: &str) -> Option<&'a Node> {
    error.map(|error| error.record.member(name))
}

/// The class of the failure; `WHK_OK` for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_kind(error: Option<&whk_error>) -> whk_kind {
    use whk_kind::*;
    error.map_or(WHK_OK, |error| match error.kind {
        ErrorKind::InvalidInput => WHK_INVALID_INPUT,
        ErrorKind::NotConnected => WHK_NOT_CONNECTED,
        ErrorKind::Unauthorized => WHK_UNAUTHORIZED,
        ErrorKind::NotFound => WHK_NOT_FOUND,
        ErrorKind::RateLimited => WHK_RATE_LIMITED,
        ErrorKind::Api => WHK_API,
        ErrorKind::AgentAuth => WHK_AGENT_AUTH,
        ErrorKind::Sandbox => WHK_SANDBOX,
        ErrorKind::Pow => WHK_POW,
        ErrorKind::Timeout => WHK_TIMEOUT,
        ErrorKind::Network => WHK_NETWORK,
        ErrorKind::InvalidResponse => WHK_INVALID_RESPONSE,
        ErrorKind::Verification => WHK_VERIFICATION,
        ErrorKind::Cancelled => WHK_CANCELLED,
        _ => WHK_INTERNAL,
    })
}

/// What happened and what to do next, fit to print. It holds no secret, and is never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_message(error: Option<&whk_error>) -> Text {
    Text::lend(error.map_or("No error\0", |error| &error.text))
}

/// The code to branch on, such as `invalid_grant`, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_code(error: Option<&whk_error>) -> Text {
    member(error, "code").map_or(Text::NULL, Node::text)
}

/// The next step alone, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_hint(error: Option<&whk_error>) -> Text {
    member(error, "hint").map_or(Text::NULL, Node::text)
}

/// The HTTP status, or 0 when no server answered.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_status(error: Option<&whk_error>) -> i64 {
    member(error, "status").map_or(0, Node::integer)
}

/// How long the server asked the caller to pause, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_retry_after_ms(error: Option<&whk_error>) -> i64 {
    member(error, "retryAfterMs").map_or(0, Node::integer)
}

/// The matches that a wait had found when it ran out, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_partial_results(
    error: Option<&whk_error>,
) -> Option<&whk_request_list> {
    member(error, "details")?.member("partialResults").view()
}

/// The whole record, with `rateLimit` and `details`. It can hold a claim token, so do not log it.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_json(error: Option<&whk_error>) -> Text {
    error.map_or(Text::NULL, |error| error.record.json())
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn whk_error_free(error: Option<Box<whk_error>>) {
    drop(error);
}
