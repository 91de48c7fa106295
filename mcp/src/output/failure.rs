//! An error in the words of the tools.

use serde_json::{Value, json};
use webhooks_cc::{Error, ErrorKind};

pub(super) fn describe(error: &Error) -> Value {
    let (code, usual_hint) = classify(error);
    json!({
        "error": true,
        "code": code,
        "message": error.message(),
        "hint": tool_hint(error).or(error.hint()).unwrap_or(usual_hint),
        "retryAfter": error.retry_after().map(|pause| pause.as_secs_f64().ceil() as u64),
    })
}

fn classify(error: &Error) -> (&'static str, &'static str) {
    use ErrorKind::*;
    match (error.kind(), error.status()) {
        (Unauthorized | NotConnected, _) | (_, Some(401)) => {
            ("unauthorized", "Ask the person to connect this agent again")
        }
        (NotFound, _) | (_, Some(404)) => {
            ("not_found", "Look the name up with list_endpoints or list_requests")
        }
        (RateLimited, _) | (_, Some(429)) => {
            ("rate_limited", "Wait retryAfter seconds, then call again")
        }
        (Timeout, _) => {
            ("timeout", "Check that the sender has the endpoint's url, then call again")
        }
        // An agent told that its arguments are at fault would keep changing them.
        (Network | InvalidResponse | Internal, _) | (_, Some(500..)) => {
            ("server_error", "The arguments are not at fault. Call again in a moment")
        }
        _ => ("validation_error", "Correct the arguments, then call again"),
    }
}

/// The next step, where the library's own would name a method and not a tool.
fn tool_hint(error: &Error) -> Option<&'static str> {
    Some(match error.code()? {
        "sandbox_endpoint_limit" => "Call delete_endpoint for one of them, or connect_account",
        "sandbox_full" | "anonymous_not_enabled" => "Call connect_account to work in an account",
        "claimed_or_in_flight" => "The person has approved already. Call wait_for_connection",
        _ => return None,
    })
}
