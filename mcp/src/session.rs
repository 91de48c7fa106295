//! Who the stdio server is at the moment: a key, a connected agent, a sandbox, or nobody yet.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::watch;
use webhooks_cc::{
    ClientOptions, Error, ErrorKind, PendingConnection, Result, SandboxClient, Timestamp,
    WebhooksCC,
    agent::ClaimAttempt,
    credentials::{AgentSlot, SlotName},
};

const CLIENT_NAME: &str = "webhooks-cc-mcp";

#[derive(Clone)]
pub(crate) struct Session(Arc<Shared>);

struct Shared {
    options: ClientOptions,
    connection: watch::Sender<Option<Connection>>,
    /// Held while a sandbox opens, so that parallel calls share one registration.
    sandbox: tokio::sync::Mutex<Option<SandboxClient>>,
    claim: Mutex<Option<(ClaimAttempt, Claim)>>,
}

#[derive(Clone)]
pub(crate) struct Connection {
    pub(crate) client: WebhooksCC,
    /// Absent for an API key.
    registration: Option<String>,
}

/// A request to connect that a person has yet to answer.
#[derive(Clone)]
enum Claim {
    /// With the person's address.
    OfSandbox(SandboxClient, String),
    Alone(PendingConnection),
}

impl Session {
    /// Starts with the options' key, or else the saved connection. It calls no server.
    pub(crate) fn new(mut options: ClientOptions) -> Result<Self> {
        options.client_name.get_or_insert_with(|| CLIENT_NAME.into());
        let connection = if options.api_key.is_some() {
            Some(Connection {
                client: WebhooksCC::with_options(options.clone())?,
                registration: None,
            })
        } else {
            saved_connection(&options)?
        };
        Ok(Self(Arc::new(Shared {
            options,
            connection: watch::Sender::new(connection),
            sandbox: tokio::sync::Mutex::default(),
            claim: Mutex::default(),
        })))
    }

    pub(crate) fn options(&self) -> &ClientOptions {
        &self.0.options
    }

    pub(crate) fn connection(&self) -> Option<Connection> {
        self.0.connection.borrow().clone()
    }

    /// Wakes whenever the tools have been swapped.
    pub(crate) fn swaps(&self) -> watch::Receiver<Option<Connection>> {
        self.0.connection.subscribe()
    }

    /// Takes note of a failure on `used`, and says what it means for the agent.
    pub(crate) fn explain(&self, used: &Connection, error: Error) -> Error {
        if used.registration.is_none() && error.kind() == ErrorKind::Unauthorized {
            return error.with_hint("Ask the person to correct WHK_API_KEY, or to remove it");
        } else if error.kind() == ErrorKind::NotFound && has_saved_sandbox(self.options()) {
            return error.with_hint(
                "Check the slug or id. An earlier sandbox's endpoints have not moved to the \
                 account; the command `whk sandbox requests <slug>` reads them",
            );
        } else if !error.has_code("invalid_grant") {
            return error;
        }
        // Another process may have saved a newer connection, and so may this one.
        let newer = saved_connection(self.options()).ok().flatten();
        let newer = newer.filter(|saved| saved.registration != used.registration);
        self.0.connection.send_if_modified(|current| {
            let is_dead = current.as_ref().is_some_and(|it| it.registration == used.registration);
            if is_dead {
                *current = newer;
            }
            is_dead && current.is_none()
        });
        let hint = match self.connection() {
            Some(_) => "A newer connection has replaced it. Call the tool again",
            None => "The sandbox tools are back. Call create_endpoint, or connect_account again",
        };
        Error::new(ErrorKind::Unauthorized, "The person has disconnected this agent")
            .with_hint(hint)
    }

    /// The sandbox in hand or in the credential file. This never registers.
    pub(crate) async fn sandbox(&self) -> Result<Option<SandboxClient>> {
        let mut held = self.0.sandbox.lock().await;
        held.take_if(|sandbox| has_expired(sandbox));
        if held.is_none() {
            *held = SandboxClient::resume().options(self.options().clone()).await?;
        }
        Ok(held.clone())
    }

    /// Runs `work` in the sandbox, and forgets a sandbox that turns out to have ended.
    pub(crate) async fn in_sandbox<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl FnOnce(SandboxClient) -> F,
    ) -> Result<T> {
        let sandbox = self.sandbox().await?.ok_or_else(|| no_sandbox("There is no sandbox yet"))?;
        let registration = sandbox.registration_id().to_owned();
        match work(sandbox).await {
            Err(error) if matches!(error.code(), Some("invalid_grant" | "sandbox_closed")) => {
                self.0.sandbox.lock().await.take_if(|it| it.registration_id() == registration);
                Err(self.why_sandbox_ended(&registration))
            }
            outcome => outcome,
        }
    }

    fn why_sandbox_ended(&self, registration: &str) -> Error {
        match &*self.0.claim.lock() {
            Some((attempt, _)) if attempt.registration_id == registration => {
                Error::invalid_input("The sandbox has closed, as it does when the person approves")
                    .with_hint("Call wait_for_connection to go on in their account")
            }
            _ => no_sandbox("The sandbox has ended, and its endpoints with it"),
        }
    }

    /// Makes sure that there is a sandbox, registering if need be.
    pub(crate) async fn open_sandbox(&self) -> Result<()> {
        let mut held = self.0.sandbox.lock().await;
        if held.as_ref().is_none_or(has_expired) {
            *held = Some(WebhooksCC::sandbox().options(self.options().clone()).await?);
        }
        Ok(())
    }

    /// Asks a person to connect, and tells whether a sandbox was there to offer.
    pub(crate) async fn ask(&self, email: String) -> Result<(ClaimAttempt, bool)> {
        let offer = async |sandbox: SandboxClient| {
            Ok((sandbox.claim(&email).await?, Claim::OfSandbox(sandbox, email.clone())))
        };
        let (attempt, claim) = match self.in_sandbox(offer).await {
            Err(error) if is_without_sandbox(&error) => self.ask_alone(&email).await?,
            outcome => outcome?,
        };
        let has_sandbox = matches!(claim, Claim::OfSandbox(..));
        *self.0.claim.lock() = Some((attempt.clone(), claim));
        Ok((attempt, has_sandbox))
    }

    async fn ask_alone(&self, email: &str) -> Result<(ClaimAttempt, Claim)> {
        let earlier = self.0.claim.lock().clone();
        let pending = match earlier {
            // An address may have only three open registrations, so this one is used again.
            Some((_, Claim::Alone(pending))) if pending.email() == email => {
                pending.restart().await?;
                pending
            }
            _ => WebhooksCC::connect(email).options(self.options().clone()).await?,
        };
        Ok((pending.attempt(), Claim::Alone(pending)))
    }

    /// Waits for the person, swaps to the account tools, and returns the person's address.
    pub(crate) async fn wait_for_connection(&self, timeout: Duration) -> Result<String> {
        let (attempt, claim) = self.0.claim.lock().clone().ok_or_else(|| {
            Error::invalid_input("Nobody has been asked to connect")
                .with_hint("Call connect_account with the person's email address first")
        })?;
        let (client, email) = match claim {
            Claim::OfSandbox(sandbox, email) => {
                (sandbox.wait_for_claim(Some(timeout)).await?, email)
            }
            Claim::Alone(pending) => (pending.wait(Some(timeout)).await?, pending.email().into()),
        };
        self.0.sandbox.lock().await.take();
        self.0.claim.lock().take();
        let registration = Some(attempt.registration_id);
        self.0.connection.send_replace(Some(Connection { client, registration }));
        Ok(email)
    }
}

fn saved_connection(options: &ClientOptions) -> Result<Option<Connection>> {
    let slot = saved_slot(options, SlotName::Claimed)?;
    let client = WebhooksCC::from_saved_connection(options.clone())?;
    Ok(client
        .zip(slot)
        .map(|(client, slot)| Connection { client, registration: Some(slot.registration_id) }))
}

fn has_saved_sandbox(options: &ClientOptions) -> bool {
    options.api_key.is_none() && matches!(saved_slot(options, SlotName::Sandbox), Ok(Some(_)))
}

fn saved_slot(options: &ClientOptions, name: SlotName) -> Result<Option<AgentSlot>> {
    Ok(options.credential_store().load(&options.resolved_base_url()?, name))
}

fn has_expired(sandbox: &SandboxClient) -> bool {
    sandbox.expires_at().0 <= Timestamp::now()
}

fn no_sandbox(message: &str) -> Error {
    Error::new(ErrorKind::NotFound, message)
        .with_code("no_sandbox")
        .with_hint("Call create_endpoint, which opens one")
}

/// Whether a call failed only because there is no live sandbox.
pub(crate) fn is_without_sandbox(error: &Error) -> bool {
    error.has_code("no_sandbox")
}
