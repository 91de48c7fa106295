use http::StatusCode;

use super::Surface;

/// What the caller should do about a refusal.
pub(super) fn next_step(code: Option<&str>, status: StatusCode, surface: Surface) -> &'static str {
    code.and_then(for_code).unwrap_or_else(|| for_status(status, surface))
}

fn for_code(code: &str) -> Option<&'static str> {
    Some(match code {
        "proof_of_work_required" | "invalid_challenge" => {
            "Solve a fresh challenge and register again"
        }
        "anonymous_not_enabled" => "This server has no sandbox; connect an account by email",
        "invalid_login_hint" => "Give the email address that the person signs in with",
        "issuer_not_enabled" => {
            "This server does not trust that identity provider; connect by email or use an API key"
        }
        "login_required" => "Sign in at the identity provider again and send a new assertion",
        "interaction_required" => "Show the person the link and the code, then wait for the claim",
        "invalid_claim_token" | "claim_expired" | "too_many_attempts" => {
            "This registration cannot be claimed any more; register again"
        }
        "claimed_or_in_flight" => "The person has already approved; wait for the claim",
        "invalid_grant" => {
            "The registration expired, was claimed or was disconnected; open a new sandbox or connect again"
        }
        "expired_token" => "Ask for a new code and show it to the person",
        "access_denied" => "The person declined; ask them before you try again",
        "sandbox_only" => "This is an account's credential; use the account client",
        "sandbox_closed" => "Use the connected account's client, or open a new sandbox",
        "sandbox_endpoint_limit" => {
            "Reuse or delete one of the sandbox's endpoints, or connect an account"
        }
        "sandbox_full" => "The shared sandbox is full; try again later, or connect an account",
        "endpoint_moved" => {
            "That flow is retired; /auth.md on the server describes the current one"
        }
        _ => return None,
    })
}

fn for_status(status: StatusCode, surface: Surface) -> &'static str {
    match (status.as_u16(), surface) {
        (300..=399, _) => "Redirects are not followed; set the base URL to the final address",
        (401, Surface::Account) => "Check the API key and the base URL, or connect again",
        (401, Surface::Sandbox) => "Open a new sandbox",
        (403, _) => "This credential may not do that; use the owner's",
        (404, Surface::AgentAuth) => "Check that the base URL names a webhooks.cc server",
        (404 | 410, _) => {
            "Check the slug or id, which may have expired or be someone else's, and the base URL"
        }
        (413, _) => "Send less at a time",
        (429, _) => "Wait, then try again",
        (408 | 500.., _) => "The server is in trouble; try again later",
        _ => "Correct the request and send it again",
    }
}
