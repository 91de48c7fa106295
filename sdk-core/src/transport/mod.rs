//! The one HTTP path: connections, credentials, retries, limits and error mapping.

mod api;
mod breadth;
mod call;
mod clock;
mod hints;
mod pools;
mod public;
mod refusal;
mod retry;
mod tls;

use std::{error::Error as _, sync::Arc, time::Duration};

use bytes::{Bytes, BytesMut};
use reqwest::{Request, Response};
use url::Url;

pub(crate) use api::{Api, Credentials, Surface};
pub(crate) use breadth::check_breadth;
pub(crate) use call::{Call, path_segment};
pub(crate) use clock::date_of;
pub(crate) use pools::is_loopback;
pub(crate) use retry::backoff_with_jitter;
#[cfg(feature = "aauth")]
pub(crate) use {clock::http_date, refusal::one_line};

use crate::{ClientHooks, ClientOptions, Error, ErrorKind, Result, documents::Reach};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Sends requests to any origin. It adds no credential and follows no redirect.
///
/// A clone opens connections of its own.
#[derive(Clone)]
pub(crate) struct Transport {
    pools: pools::Pools,
    retry: retry::RetryPolicy,
    hooks: ClientHooks,
    pub(crate) timeout: Duration,
    pub(crate) server_clock: Arc<clock::ServerClock>,
}

impl Transport {
    pub(crate) fn new(options: &ClientOptions) -> Result<Self> {
        let timeout = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        if timeout.is_zero() {
            return Err(Error::invalid_input("The timeout must be more than zero")
                .with_hint("Leave it out for 30 s"));
        }
        Ok(Self {
            pools: pools::Pools::new(options)?,
            retry: retry::RetryPolicy::new(options.retry.clone().unwrap_or_default()),
            hooks: options.hooks.clone(),
            timeout,
            server_clock: Arc::default(),
        })
    }

    /// Sends once and returns when the head of the answer has arrived.
    pub(crate) async fn execute(&self, request: Request) -> Result<Response> {
        self.execute_within(Reach::Any, request).await
    }

    /// [`execute`](Self::execute), connecting only where `reach` allows.
    pub(crate) async fn execute_within(&self, reach: Reach, request: Request) -> Result<Response> {
        let url = request.url().clone();
        let client = self.pools.client_for(&url, reach)?;
        client.execute(request).await.map_err(|error| network_error(&url, error))
    }

    /// Closes the idle connections.
    pub(crate) fn close(&self) {
        self.pools.clear();
    }

    /// Runs one attempt under the client's timeout.
    pub(crate) async fn timed<T>(&self, attempt: impl Future<Output = Result<T>>) -> Result<T> {
        let deadline = crate::time::deadline_after(self.timeout);
        tokio::time::timeout_at(deadline, attempt).await.unwrap_or_else(|_| {
            let message = format!("Request timed out after {}ms", self.timeout.as_millis());
            Err(Error::new(ErrorKind::Timeout, message)
                .with_code("request_timeout")
                .with_timeout(self.timeout)
                .with_hint("Try again, or raise the client's timeout"))
        })
    }
}

/// The next piece of a body, or nothing at its end.
pub(crate) async fn read_chunk(response: &mut Response) -> Result<Option<Bytes>> {
    response.chunk().await.map_err(|error| network_error(response.url(), error))
}

/// Reads a body up to `limit` bytes, and says whether there was more.
pub(crate) async fn read_up_to(response: &mut Response, limit: usize) -> Result<(Bytes, bool)> {
    let announced = response.content_length().map_or(0, |length| length.min(limit as u64));
    let mut body = BytesMut::with_capacity(announced as usize);
    while let Some(chunk) = read_chunk(response).await? {
        let room = limit - body.len();
        body.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room {
            return Ok((body.freeze(), true));
        }
    }
    Ok((body.freeze(), false))
}

/// Names only the origin: the path of a webhook URL is often its secret.
fn network_error(url: &Url, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
    let hint = if cause.contains("certificate") {
        "To trust a private certificate authority, name its PEM file in the CA file option or in SSL_CERT_FILE"
    } else if is_loopback(url) {
        "Check that the program on that port, such as `whk serve` or your handler, is running"
    } else {
        "Check the URL, the network and any proxy, then try again"
    };
    let what = if error.is_connect() { "Could not reach" } else { "Lost the connection to" };
    let origin = url.origin().ascii_serialization();
    Error::new(ErrorKind::Network, format!("{what} {origin}: {cause}"))
        .with_code("network_error")
        .with_hint(hint)
}
