//! Connecting an agent to a person's account with a link and a code.

use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use crate::{
    Error, ErrorKind, IsoTime, Result, Secret, WebhooksCC,
    agent::{
        self, AgentTokens, ClaimAttempt, ClaimPace, Claimed, DEFAULT_CLAIM_TIMEOUT,
        ServiceAuthRegistration, wait_until_claimed,
    },
    credentials::{AgentSlot, SlotName},
    process::lock,
};

/// A request to connect that the person has not answered yet.
///
/// Show them [`verification_uri`](Self::verification_uri) and [`user_code`](Self::user_code),
/// then [`wait`](Self::wait).
#[derive(Clone)]
pub struct PendingConnection(Arc<Shared>);

struct Shared {
    steps: agent::Client,
    email: String,
    /// The sandbox that the approval turns into the connection, if there is one.
    sandbox: Option<Arc<AgentTokens>>,
    offer: Mutex<Offer>,
    polling: tokio::sync::Mutex<()>,
    connected: OnceLock<WebhooksCC>,
}

/// The current code, and what polls for it.
#[derive(Clone)]
struct Offer {
    claim_token: Secret,
    attempt: ClaimAttempt,
    pace: Arc<ClaimPace>,
}

impl Offer {
    fn new(claim_token: Secret, attempt: ClaimAttempt) -> Self {
        Self { claim_token, pace: Arc::new(ClaimPace::new(attempt.interval.0)), attempt }
    }
}

pub(crate) fn normalize_email(email: &str) -> String {
    email.trim().to_lowercase()
}

impl PendingConnection {
    /// Registers anew for the account of `email`.
    pub(crate) async fn register(steps: agent::Client, email: &str) -> Result<Self> {
        let email = normalize_email(email);
        let registration = steps.register_service_auth(&email).await?;
        Ok(Self::of(steps, email, registration))
    }

    pub(crate) fn of(steps: agent::Client, email: String, made: ServiceAuthRegistration) -> Self {
        Self::new(steps, email, Offer::new(made.claim_token, made.claim), None)
    }

    /// Offers a sandbox's own registration, endpoints included, to the owner of `email`.
    pub(crate) async fn for_sandbox(
        steps: agent::Client,
        email: &str,
        claim_token: &Secret,
        sandbox: Arc<AgentTokens>,
    ) -> Result<Self> {
        let email = normalize_email(email);
        let attempt = steps.start_claim(claim_token, Some(&email)).await?;
        Ok(Self::new(steps, email, Offer::new(claim_token.clone(), attempt), Some(sandbox)))
    }

    fn new(
        steps: agent::Client,
        email: String,
        offer: Offer,
        sandbox: Option<Arc<AgentTokens>>,
    ) -> Self {
        Self(Arc::new(Shared {
            steps,
            email,
            sandbox,
            offer: Mutex::new(offer),
            polling: tokio::sync::Mutex::new(()),
            connected: OnceLock::new(),
        }))
    }

    fn offer(&self) -> Offer {
        lock(&self.0.offer).clone()
    }

    /// The current link and code.
    pub fn attempt(&self) -> ClaimAttempt {
        ClaimAttempt { moves_endpoints: self.0.sandbox.is_some(), ..self.offer().attempt }
    }

    /// The six digits that the person types.
    pub fn user_code(&self) -> String {
        self.attempt().user_code
    }

    /// The page that the person opens.
    pub fn verification_uri(&self) -> String {
        self.attempt().verification_uri
    }

    /// When the code ends.
    pub fn expires_at(&self) -> IsoTime {
        self.attempt().expires_at
    }

    /// The registration that the person would claim.
    pub fn registration_id(&self) -> String {
        self.attempt().registration_id
    }

    /// The address of the person who is asked.
    pub fn email(&self) -> &str {
        &self.0.email
    }

    /// Replaces the link and the code, registering again if the old registration is spent.
    pub async fn restart(&self) -> Result<ClaimAttempt> {
        let Shared { steps, email, sandbox, .. } = &*self.0;
        let Offer { claim_token, pace, .. } = self.offer();
        let offer = match steps.start_claim(&claim_token, Some(email)).await {
            // The server paces polls by claim token, so the old pace still holds.
            Ok(attempt) => Offer { claim_token, attempt, pace },
            Err(error) if sandbox.is_none() && is_spent(&error) => {
                let registration = steps.register_service_auth(email).await?;
                Offer::new(registration.claim_token, registration.claim)
            }
            Err(error) => return Err(error),
        };
        *lock(&self.0.offer) = offer;
        Ok(self.attempt())
    }

    /// Waits for the person, 15 minutes by default, and saves the connection.
    ///
    /// An approval that arrives just as the wait is cancelled is saved all the same, and the
    /// next wait returns it.
    pub async fn wait(&self, timeout: Option<Duration>) -> Result<WebhooksCC> {
        if let Some(client) = self.0.connected.get() {
            return Ok(client.clone());
        }
        // In a task of its own, because the server reports an approval only once.
        let poll = async || {
            let task = tokio::spawn(self.clone().poll_and_save());
            task.await.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?
        };
        let timeout = timeout.unwrap_or(DEFAULT_CLAIM_TIMEOUT);
        wait_until_claimed(&self.offer().pace, timeout, poll).await
    }

    async fn poll_and_save(self) -> Result<WebhooksCC> {
        let _turn = self.0.polling.lock().await;
        if let Some(client) = self.0.connected.get() {
            return Ok(client.clone());
        }
        let offer = self.offer();
        let claimed = self.0.steps.collect_claim(&offer.claim_token).await?;
        let client = self.save(&offer.attempt.registration_id, claimed).await;
        Ok(self.0.connected.get_or_init(|| client).clone())
    }

    async fn save(&self, registration_id: &str, claimed: Claimed) -> WebhooksCC {
        let settings = self.0.steps.settings();
        let Claimed { token, identity_assertion, assertion_expires } = claimed;
        let name = &settings.client_name;
        let slot = AgentSlot {
            scope: Some(token.scope),
            email: Some(self.0.email.clone()),
            access_token: Some(token.access_token),
            access_token_expires: Some(token.expires_at.to_string()),
            ..AgentSlot::new(registration_id, &identity_assertion, assertion_expires, name)
        };
        settings.slot(SlotName::Claimed).save(slot.clone()).await;
        if let Some(sandbox) = &self.0.sandbox {
            sandbox.end(sandbox_moved()).await;
        }
        WebhooksCC::for_connection(settings.clone(), &slot)
    }
}

fn is_spent(error: &Error) -> bool {
    matches!(error.code(), Some("invalid_claim_token" | "claim_expired" | "too_many_attempts"))
}

fn sandbox_moved() -> Error {
    Error::new(ErrorKind::Sandbox, "sandbox_closed: the sandbox has moved into an account")
        .with_status(403)
        .with_code("sandbox_closed")
        .with_hint("Use the client that the claim returned")
}

impl fmt::Debug for PendingConnection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingConnection")
            .field("email", &self.email())
            .field("attempt", &self.attempt())
            .finish_non_exhaustive()
    }
}
