//! Device login: the person types a code in their browser, and this machine gets an API key.

use std::{fmt, time::Duration};

use serde::Deserialize;
use serde_json::json;

use super::Login;
use crate::{
    Error, ErrorKind, Opening, Result, Secret, Timestamp,
    agent::{ClaimPace, wait_until_claimed},
    credentials::normalize_issuer,
    time::Seconds,
    transport::{Api, Call, Credentials, Surface},
};

/// The hosted service names no interval.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(5);

/// A login that the person has not approved yet.
#[derive(Clone)]
pub struct PendingLogin {
    api: Api,
    offer: Offer,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Offer {
    device_code: Secret,
    user_code: String,
    expires_at: Timestamp,
    verification_url: String,
    interval: Option<Seconds>,
}

#[derive(Deserialize)]
struct Poll {
    status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grant {
    api_key: Secret,
    user_id: String,
    email: String,
}

impl PendingLogin {
    /// Asks the server for a link and a code.
    pub fn start() -> Opening<Self> {
        Opening::new(async |settings| {
            let api = Api::new(settings, Surface::AgentAuth, Credentials::None);
            let offer = api.json(Call::post("/api/auth/device-code").json(&json!({}))).await?;
            Ok(Self { api, offer })
        })
    }

    /// The page that the person opens.
    pub fn verification_url(&self) -> &str {
        &self.offer.verification_url
    }

    /// The code that the person types.
    pub fn user_code(&self) -> &str {
        &self.offer.user_code
    }

    /// When the code ends.
    pub fn expires_at(&self) -> Timestamp {
        self.offer.expires_at
    }

    /// Waits for the person, through network faults, 5xx and 429. Nothing is saved.
    ///
    /// When the code ends first, the error's code is `expired_token`.
    pub async fn wait(&self) -> Result<Login> {
        let pace = ClaimPace::new(self.offer.interval.map_or(DEFAULT_INTERVAL, |pause| pause.0));
        let life = self.expires_at().since(self.api.settings.transport.server_clock.now());
        let outcome = wait_until_claimed(&pace, life, || self.poll()).await;
        outcome.map_err(|error| if error.has_code("timeout") { expired() } else { error })
    }

    async fn poll(&self) -> Result<Login> {
        let code = &self.offer.device_code;
        let poll = Call::get("/api/auth/device-poll").query("code", Some(code.expose()));
        match self.api.json::<Poll>(poll.holding(code)).await?.status.as_str() {
            "authorized" => {}
            "expired" => return Err(expired()),
            _ => {
                let waiting = Error::new(ErrorKind::AgentAuth, "The person has not answered");
                return Err(waiting.with_code("authorization_pending"));
            }
        }
        let claim = Call::post("/api/auth/device-claim").json(&json!({ "deviceCode": code }));
        let Grant { api_key, user_id, email } = self.api.json(claim.holding(code)).await?;
        let issuer = normalize_issuer(&self.api.settings.base_url);
        Ok(Login { access_token: api_key, user_id, email, issuer })
    }
}

fn expired() -> Error {
    Error::new(ErrorKind::AgentAuth, "expired_token: the code ended before it was approved")
        .with_code("expired_token")
        .with_hint("Log in again for a new code")
}

impl fmt::Debug for PendingLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingLogin").field("user_code", &self.user_code()).finish_non_exhaustive()
    }
}
