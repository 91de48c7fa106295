use std::{
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde::de::DeserializeOwned;

use super::polling::Polling;
use crate::{
    Error, ErrorKind, IsoTime, Opening, PendingConnection, Result, WebhooksCC,
    agent::{self, AgentTokens, AnonymousRegistration, ClaimAttempt},
    connection::normalize_email,
    credentials::{AgentSlot, SlotName},
    process::{PerProcess, lock},
    settings::Settings,
    transport::{Api, Call, Credentials, Surface},
};

/// A client for one sandbox. Clones share its tokens and its budget of reads.
#[derive(Clone)]
pub struct SandboxClient(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) api: Api,
    pub(super) polling: PerProcess<Polling>,
    pub(super) registration: AnonymousRegistration,
    tokens: Arc<AgentTokens>,
    claim: Mutex<Option<PendingConnection>>,
}

impl SandboxClient {
    /// The saved sandbox, if there is a live one. It never registers.
    pub fn resume() -> Opening<Option<Self>> {
        Opening::new(async |settings| {
            if let Some(client) = Self::with_cached_token(&settings) {
                return Ok(Some(client));
            }
            let saved = settings.slot(SlotName::Sandbox);
            if saved.load().is_none() {
                return Ok(None);
            }
            let _lock = saved.lock().await;
            Self::reuse(&settings).await
        })
    }

    pub(crate) async fn open(settings: Arc<Settings>) -> Result<Self> {
        if let Some(client) = Self::with_cached_token(&settings) {
            return Ok(client);
        }
        // Of the processes that start together, one registers and the others then find its slot.
        let _lock = settings.slot(SlotName::Sandbox).lock().await;
        match Self::reuse(&settings).await? {
            Some(client) => Ok(client),
            None => Self::register(&settings).await,
        }
    }

    fn with_cached_token(settings: &Arc<Settings>) -> Option<Self> {
        let slot = settings.slot(SlotName::Sandbox).load()?;
        slot.usable_token(crate::Timestamp::now()).map(|_| Self::from_slot(settings, &slot))
    }

    async fn reuse(settings: &Arc<Settings>) -> Result<Option<Self>> {
        let Some(slot) = settings.slot(SlotName::Sandbox).load() else { return Ok(None) };
        let client = Self::from_slot(settings, &slot);
        match client.0.tokens.prime().await {
            Ok(()) => Ok(Some(client)),
            Err(error) if error.has_code("invalid_grant") => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn register(settings: &Arc<Settings>) -> Result<Self> {
        let registration = agent::Client::on(settings.clone()).register_anonymous().await?;
        let slot = AgentSlot {
            scope: Some(registration.pre_claim_scopes.join(" ")),
            ..AgentSlot::new(
                &registration.registration_id,
                &registration.identity_assertion,
                registration.assertion_expires,
                &settings.client_name,
            )
        };
        // Saved first, so that a failed exchange does not waste the registration.
        settings.slot(SlotName::Sandbox).save(slot.clone()).await;
        let client = Self::new(settings, &slot, registration);
        match client.0.tokens.prime().await {
            // Only this client has the claim token, so it is kept, and its first call tries again.
            Err(error) if !error.may_pass() => Err(error),
            _ => Ok(client),
        }
    }

    fn from_slot(settings: &Arc<Settings>, slot: &AgentSlot) -> Self {
        Self::new(settings, slot, AnonymousRegistration::from_slot(slot, &settings.base_url))
    }

    fn new(
        settings: &Arc<Settings>,
        slot: &AgentSlot,
        registration: AnonymousRegistration,
    ) -> Self {
        let tokens = AgentTokens::new(agent::Client::on(settings.clone()), SlotName::Sandbox, slot);
        Self(Arc::new(Shared {
            api: Api::new(settings.clone(), Surface::Sandbox, Credentials::Agent(tokens.clone())),
            polling: PerProcess::new(),
            registration,
            tokens,
            claim: Mutex::new(None),
        }))
    }

    /// The registration behind the sandbox. A reused one has no claim token.
    pub fn registration(&self) -> &AnonymousRegistration {
        &self.0.registration
    }

    /// The registration's id.
    pub fn registration_id(&self) -> &str {
        &self.0.registration.registration_id
    }

    /// When the sandbox and its endpoints end, unless a person claims them.
    pub fn expires_at(&self) -> IsoTime {
        self.0.registration.assertion_expires
    }

    /// Asks the owner of `email` to connect this agent; show them the link and the code.
    ///
    /// The endpoints move to their account only if this client made the registration, which
    /// `moves_endpoints` tells. Calling it again gives a new code.
    pub async fn claim(&self, email: &str) -> Result<ClaimAttempt> {
        let Shared { api, tokens, registration, claim, .. } = &*self.0;
        let earlier = lock(claim).clone();
        if let Some(pending) = earlier.filter(|pending| pending.email() == normalize_email(email)) {
            return pending.restart().await;
        }
        let steps = agent::Client::on(api.settings.clone());
        let pending = match &registration.claim_token {
            Some(token) => {
                PendingConnection::for_sandbox(steps, email, token, tokens.clone()).await
            }
            None => PendingConnection::register(steps, email).await,
        }?;
        Ok(lock(claim).insert(pending).attempt())
    }

    /// Waits for the person to answer [`claim`](Self::claim), 15 minutes by default, and saves
    /// the connection.
    pub async fn wait_for_claim(&self, timeout: Option<Duration>) -> Result<WebhooksCC> {
        let pending = lock(&self.0.claim).clone().ok_or_else(|| {
            Error::new(ErrorKind::Sandbox, "no_claim: there is no claim to wait for")
                .with_status(400)
                .with_code("no_claim")
                .with_hint("Call claim with the person's email address first")
        })?;
        pending.wait(timeout).await
    }

    /// Revokes the current access token, if there is one. The next call exchanges again.
    pub async fn revoke_token(&self) -> Result<()> {
        self.0.tokens.revoke().await
    }

    /// Closes idle connections and deletes nothing. A later call opens new ones.
    pub fn close(&self) {
        self.0.api.settings.transport.close();
    }

    /// A read that the caller asked for: never held back, but waits make room for it.
    pub(super) async fn read<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.0.polling.get().budget.record();
        self.0.api.json(call).await
    }
}

impl fmt::Debug for SandboxClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SandboxClient")
            .field("base_url", &self.0.api.settings.base_url)
            .field("registration_id", &self.registration_id())
            .field("expires_at", &self.expires_at())
            .finish_non_exhaustive()
    }
}
