//! From the sandbox into a person's account.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webhooks_cc::Result;

use super::{Effect::*, NoArguments, Tool};
use crate::session::Session;

pub(super) fn tools() -> Vec<Tool<Session>> {
    vec![
        Tool::new(
            "connect_account",
            Adds,
            ask,
            "Ask a person to connect you to their account, which brings mock responses, \
             signature checks, sending, replay and search. You get a link and a code to show \
             them. Calling again gives a new code.",
        ),
        Tool::new(
            "wait_for_connection",
            Adds,
            wait,
            "Wait for the person to answer connect_account. Once they approve, the account's \
             tools replace these.",
        ),
        Tool::new(
            "about_sandbox",
            Reads,
            about,
            "Explain the sandbox's limits and the ways to get more.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Ask {
    /// The address with which the person signs in. Ask them for it.
    email: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Invitation {
    verification_uri: String,
    user_code: String,
    expires_at: String,
    tell_the_human: String,
    next: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    endpoints: Option<&'static str>,
}

async fn ask(session: Session, input: Ask) -> Result<Invitation> {
    let email = input.email.trim().to_lowercase();
    let (attempt, has_sandbox) = session.ask(email.clone()).await?;
    let (link, code) = (attempt.verification_uri, attempt.user_code);
    Ok(Invitation {
        tell_the_human: format!("Open {link}, sign in as {email} and enter the code {code}."),
        verification_uri: link,
        user_code: code,
        expires_at: attempt.expires_at.0.to_iso(),
        next: "Show the person the link and the code, then call wait_for_connection.",
        endpoints: has_sandbox.then_some(if attempt.moves_endpoints {
            "The sandbox's endpoints will move to the account, with their URLs and captures."
        } else {
            "The sandbox's endpoints will not move, because an earlier run made the sandbox. \
             Read what you need from them first."
        }),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wait {
    /// How long to wait. Default: 45.
    #[schemars(range(min = 1, max = 600))]
    timeout_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Progress {
    connected: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    message: &'static str,
}

async fn wait(session: Session, input: Wait) -> Result<Progress> {
    let timeout = Duration::from_secs(input.timeout_seconds.unwrap_or(45));
    let error = match session.wait_for_connection(timeout).await {
        Ok(email) => {
            let message = "Connected. The account's tools have replaced the sandbox's.";
            return Ok(Progress { connected: true, email: Some(email), status: None, message });
        }
        Err(error) => error,
    };
    let (status, message) = match error.code() {
        Some("timeout") => ("waiting", "No answer yet. Call wait_for_connection again."),
        Some("expired_token" | "invalid_grant") => {
            ("expired", "The code no longer works. Call connect_account for a new one.")
        }
        Some("access_denied") => {
            ("declined", "The person declined. Ask again only if they say so.")
        }
        _ => return Err(error),
    };
    Ok(Progress { connected: false, email: None, status: Some(status), message })
}

async fn about(session: Session, _: NoArguments) -> Result<Value> {
    let (base_url, store) =
        (session.options().resolved_base_url()?, session.options().credential_store());
    Ok(json!({
        "mode": "sandbox",
        "sandbox": {
            "maxEndpoints": 3,
            "requestsPerEndpoint": 25,
            "requestsInAll": 100,
            "lifetimeHours": 24,
            "startsWith": "The first create_endpoint, which solves a short proof of work.",
            "captures": "HTTP requests of any method. Each is answered 200.",
            "notAvailable": "Mock responses, signature checks, sending, replay, search, email, \
                             forwarding and teams.",
        },
        "connectAnAccount": "Call connect_account, show the person its link and code, then call \
                             wait_for_connection.",
        "savedIn": store.path().map(|path| path.display().to_string()),
        "withAnApiKey": "A person can instead set WHK_API_KEY in this server's configuration.",
        "docs": format!("{base_url}/docs/mcp"),
        "protocol": format!("{base_url}/auth.md"),
    }))
}
