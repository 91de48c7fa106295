use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use reqwest::Response;
use serde::de::DeserializeOwned;

use super::{Call, check_breadth, read_up_to, refusal};
use crate::{
    Callback, Error, ErrorHookInfo, ErrorKind, RequestHookInfo, ResponseHookInfo, Result, Secret,
    Timestamp, TokenRequest, Unparsed, agent::AgentTokens, callback::notify, settings::Settings,
    wire::invalid_response,
};

const MIB: usize = 1 << 20;

/// The part of the service that a client talks to. It decides how refusals are classed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surface {
    Account,
    Sandbox,
    AgentAuth,
}

impl Surface {
    fn max_answer_bytes(self) -> usize {
        match self {
            Self::Account | Self::Sandbox => 256 * MIB,
            Self::AgentAuth => MIB,
        }
    }
}

/// Where bearer tokens come from.
#[derive(Clone)]
pub(crate) enum Credentials {
    None,
    ApiKey(Secret),
    Caller(Callback<TokenRequest, Secret>),
    Agent(Arc<AgentTokens>),
}

/// Calls to one surface of the service with one source of tokens.
#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) settings: Arc<Settings>,
    surface: Surface,
    credentials: Credentials,
}

impl Api {
    pub(crate) fn new(settings: Arc<Settings>, surface: Surface, credentials: Credentials) -> Self {
        Self { settings, surface, credentials }
    }

    /// The same client on new connections, for use from another runtime.
    pub(crate) fn with_own_connections(&self) -> Self {
        Self { settings: Arc::new(Settings::clone(&self.settings)), ..self.clone() }
    }

    /// Sends a call and parses its answer.
    pub(crate) async fn json<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.unparsed(call).await?.parse()
    }

    /// Sends a call and leaves the parsing to the caller.
    pub(crate) async fn unparsed<T>(&self, call: Call) -> Result<Unparsed<T>> {
        Ok(Unparsed::new(self.send(call).await?))
    }

    /// Sends a call whose answer has nothing to read.
    pub(crate) async fn run(&self, call: Call) -> Result<()> {
        self.send(call).await.map(drop)
    }

    /// Sends a call once, and returns when the head of a successful answer has arrived.
    pub(crate) async fn open(&self, call: &Call) -> Result<Response> {
        self.authorized(call, async |response| Ok(response)).await
    }

    async fn send(&self, call: Call) -> Result<Bytes> {
        let limit = self.surface.max_answer_bytes();
        let (mut attempt, mut may_have_deleted) = (1, false);
        loop {
            let error = match self.authorized(&call, |answer| read_answer(answer, limit)).await {
                Ok(body) => return Ok(body),
                // An earlier attempt did the work, and only its answer was lost.
                Err(error)
                    if may_have_deleted && error.status() == Some(404) && !error.is_bare_404() =>
                {
                    return Ok(Bytes::new());
                }
                Err(error) => error,
            };
            may_have_deleted |= call.method == http::Method::DELETE && error.status() != Some(429);
            match self.settings.transport.retry.pause(attempt, &error, call.is_idempotent) {
                Some(pause) if call.may_retry => tokio::time::sleep(pause).await,
                _ => return Err(error),
            }
            attempt += 1;
        }
    }

    /// One attempt, and after a 401 one more with a new token.
    async fn authorized<T, F>(&self, call: &Call, read: impl Fn(Response) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let can_renew = matches!(self.credentials, Credentials::Caller(_) | Credentials::Agent(_));
        let token = self.token(None).await?;
        let mut outcome = self.observed(call, token.as_ref(), &read).await;
        if can_renew && outcome.as_ref().is_err_and(|error| error.status() == Some(401)) {
            let renewed = self.token(token.as_ref()).await?;
            outcome = self.observed(call, renewed.as_ref(), &read).await;
        }
        if let (Err(error), Credentials::Agent(tokens)) = (&outcome, &self.credentials)
            && error.has_code("sandbox_closed")
        {
            tokens.end(error.clone()).await;
        }
        outcome
    }

    async fn token(&self, refused: Option<&Secret>) -> Result<Option<Secret>> {
        let token = match &self.credentials {
            Credentials::None => return Ok(None),
            Credentials::ApiKey(key) => Ok(key.clone()),
            Credentials::Caller(supply) => {
                let request = TokenRequest { force_refresh: refused.is_some() };
                supply.call(request).await.map_err(|error| {
                    let message = format!("Could not get an access token: {}", error.message());
                    Error::new(ErrorKind::Unauthorized, message).with_status(401)
                })
            }
            Credentials::Agent(tokens) => {
                tokens.token(refused).await.map_err(|error| match (self.surface, error.status()) {
                    (Surface::Account, Some(429)) => error.with_kind(ErrorKind::RateLimited),
                    (Surface::Account, Some(400..500)) => {
                        error.with_kind(ErrorKind::Unauthorized).with_status(401)
                    }
                    _ => error,
                })
            }
        };
        token.map(Some)
    }

    /// One attempt, reported to the hooks and to `tracing`.
    async fn observed<T, F>(
        &self,
        call: &Call,
        bearer: Option<&Secret>,
        read: &impl Fn(Response) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let transport = &self.settings.transport;
        let target = call.url(&self.settings.base_url)?;
        let request = call.request(target.clone(), bearer)?;
        let (method, url) = (|| call.method.to_string(), || target.to_string());
        notify(&transport.hooks.on_request, || RequestHookInfo { method: method(), url: url() })
            .await;

        let started = Instant::now();
        let attempt = transport.timed(async {
            let sent = Timestamp::now();
            let response = transport.execute(request).await?;
            transport.server_clock.observe(sent, response.headers());
            let status = response.status();
            if !status.is_success() {
                let secrets: Vec<_> = call.secrets.iter().chain(bearer).collect();
                return Err(refusal::read(response, self.surface, &secrets).await);
            }
            Ok((status.as_u16(), read(response).await?))
        });
        let outcome = attempt.await;
        let duration_ms = started.elapsed().as_secs_f64() * 1000.0;

        match outcome {
            Ok((status, value)) => {
                tracing::debug!(method = %call.method, path = call.path, status, duration_ms);
                let info =
                    || ResponseHookInfo { method: method(), url: url(), status, duration_ms };
                notify(&transport.hooks.on_response, info).await;
                Ok(value)
            }
            Err(error) => {
                tracing::debug!(method = %call.method, path = call.path, %error, duration_ms);
                let info = || ErrorHookInfo {
                    method: method(),
                    url: url(),
                    error: error.clone(),
                    duration_ms,
                };
                notify(&transport.hooks.on_error, info).await;
                Err(error)
            }
        }
    }
}

async fn read_answer(mut response: Response, limit: usize) -> Result<Bytes> {
    let too_large = || {
        invalid_response(&format!("more than {} MiB", limit / MIB))
            .with_code("response_too_large")
            .with_hint("Ask for fewer rows at a time")
    };
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    match read_up_to(&mut response, limit).await? {
        // A gateway's page must not pass for the answer to a call whose answer nobody reads.
        (body, false) if body.trim_ascii_start().starts_with(b"<") => {
            Err(invalid_response("a web page, not JSON"))
        }
        (body, false) => check_breadth(&body).map(|()| body),
        (_, true) => Err(too_large()),
    }
}
