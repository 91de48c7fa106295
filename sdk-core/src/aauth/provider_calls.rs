//! What an agent asks of its provider.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    PrivateKey, SignatureKey, WINDOW_SECONDS, identifiers::Issuer, received::dictionary,
    signing::sign,
};
use crate::{
    Error, ErrorKind, IsoTime, Response, Result, Secret, SendOptions, Timestamp, build_request,
    time::Seconds,
    transport::{Transport, backoff_with_jitter, http_date, one_line},
    wire::unexpected_answer,
};

/// The pauses add up to about a minute, the window of the public sandbox's limits.
const MAX_ATTEMPTS: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A provider's record of a key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Enrollment {
    /// The agent's name there.
    pub agent: String,
    /// `enrolled` for a new key, or `existing`.
    pub status: String,
}

/// A provider's word, for a while, that a key is an agent's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AgentToken {
    /// The agent's name.
    pub agent: String,
    /// The JWT.
    pub token: Secret,
    /// When it ends, by this machine's clock.
    pub expires_at: IsoTime,
}

pub(super) struct Provider {
    pub(super) issuer: Issuer,
    pub(super) key: PrivateKey,
    pub(super) enrollment_token: Option<Secret>,
    pub(super) transport: Transport,
}

impl Provider {
    pub(super) async fn enroll(&self) -> Result<Enrollment> {
        let body = self
            .enrollment_token
            .as_ref()
            .map_or(json!({}), |token| json!({ "enrollment_token": token }));
        self.post("/enroll", body).await
    }

    /// Asks for a token first, since a key is usually known and enrolling is limited more tightly.
    pub(super) async fn token(&self) -> Result<AgentToken> {
        #[derive(Deserialize)]
        struct Answer {
            agent: String,
            agent_token: Secret,
            expires_in: Seconds,
        }
        let answer: Answer = match self.post("/agent-token", json!({})).await {
            Err(error) if error.has_code("not_enrolled") => {
                self.enroll().await?;
                self.post("/agent-token", json!({})).await
            }
            answer => answer,
        }?;
        let expires_at = IsoTime(Timestamp::now() + answer.expires_in.0);
        Ok(AgentToken { agent: answer.agent, token: answer.agent_token, expires_at })
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        let url = format!("{}{path}", self.issuer.as_str());
        let mut request = build_request(&url, &SendOptions::body(body))?;
        let mut attempt = 1;
        loop {
            sign(&mut request, &self.key, SignatureKey::Inline, &[])?;
            let answer = request.clone().send_on(&self.transport).await?;
            if answer.is_success() {
                return serde_json::from_slice(&answer.body)
                    .map_err(|error| unexpected_answer(&error));
            }
            let pause = retry_after(&answer).unwrap_or(backoff_with_jitter(FIRST_PAUSE, attempt));
            if answer.status != 429 || attempt == MAX_ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(clock_skew(&answer).unwrap_or_else(|| self.refusal(&answer)));
            }
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }

    fn refusal(&self, answer: &Response) -> Error {
        let body: Value = answer.json().unwrap_or_default();
        let code = signature_error(answer).or_else(|| body["error"].as_str().map(one_line));
        let code = code.unwrap_or_else(|| format!("http_{}", answer.status));
        let detail = body["detail"].as_str().unwrap_or(&answer.status_text);
        let hidden =
            self.enrollment_token.as_ref().map(|token| detail.replace(token.expose(), "<hidden>"));
        let hint = match (code.as_str(), answer.status) {
            ("enrollment_revoked", _) => {
                "The provider has revoked this key; a new key file makes a new agent"
            }
            (_, 403) => "This provider does not enroll just anyone; give it an enrollment token",
            (_, 404) => "Check that the URL is an AAuth provider's",
            (_, 429 | 500..) => "Try again later",
            _ => "Check the provider's URL: the signature covers its host",
        };
        let detail = one_line(hidden.as_deref().unwrap_or(detail));
        Error::new(ErrorKind::AgentAuth, format!("{code} (HTTP {}): {detail}", answer.status))
            .with_status(answer.status)
            .with_code(code)
            .with_retry(retry_after(answer), None)
            .with_hint(hint)
    }
}

fn retry_after(answer: &Response) -> Option<Duration> {
    answer.header("retry-after")?.trim().parse().ok().map(Duration::from_secs)
}

/// The code in `Signature-Error`, which outranks the body.
pub(super) fn signature_error(answer: &Response) -> Option<String> {
    match dictionary(answer.header("signature-error")?)?.get("error")? {
        sfv::ListEntry::Item(item) => Some(item.bare_item.as_token()?.as_str().to_owned()),
        sfv::ListEntry::InnerList(_) => None,
    }
}

/// A refused signature, when the server's `Date` shows that the clocks are the reason.
pub(super) fn clock_skew(answer: &Response) -> Option<Error> {
    let ahead = Timestamp::now().as_secs() - http_date(answer.header("date")?)?.as_secs();
    let is_about_time =
        matches!(signature_error(answer)?.as_str(), "invalid_signature" | "clock_skew");
    // `Date` counts whole seconds, and is a little old when it arrives.
    (is_about_time && ahead.abs() >= WINDOW_SECONDS - 2).then(|| {
        let side = if ahead > 0 { "ahead of" } else { "behind" };
        let message =
            format!("clock_skew: this machine's clock is {} s {side} the server's", ahead.abs());
        Error::new(ErrorKind::AgentAuth, message)
            .with_status(answer.status)
            .with_code("clock_skew")
            .with_hint("Set the clock: a signature is good for a minute either way")
    })
}
