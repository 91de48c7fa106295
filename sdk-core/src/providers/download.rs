//! Downloading PayPal's certificate, and remembering it.

use std::{sync::Mutex, thread, time::Duration};

use http::{Method, header::LOCATION};
use indexmap::IndexMap;
use url::Url;

use super::{
    PayPalCertificate,
    certificate::{guard_url, unavailable},
};
use crate::{
    ClientOptions, Error, ErrorKind, Result,
    process::{PerProcess, lock},
    transport::{Transport, read_up_to},
};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;
const MAX_BYTES: usize = 64 * 1024;
const MAX_CACHED: usize = 16;

/// By path, which a sender cannot vary as it can the query. The most recently used comes last.
static CACHE: PerProcess<Mutex<IndexMap<String, PayPalCertificate>>> = PerProcess::new();

impl PayPalCertificate {
    /// Downloads the certificate at one of PayPal's URLs, unless it is among the last 16 used.
    ///
    /// Any other URL or port is never contacted, and gives a certificate that verifies nothing.
    pub async fn download(url: &str) -> Result<Self> {
        let Some(url) = downloadable(url) else { return Ok(not_paypal()) };
        if let Some(certificate) = recall(&url) {
            return Ok(certificate);
        }
        let transport =
            Transport::new(&ClientOptions { timeout: Some(TIMEOUT), ..Default::default() })?;
        let outcome = transport.timed(follow(&transport, url.clone())).await;
        let certificate = outcome.map_err(|error| unavailable(&error))?;
        if certificate.is_usable() {
            remember(&url, certificate.clone());
        }
        Ok(certificate)
    }

    /// [`PayPalCertificate::download`] on a thread of its own, so that it works with or without a
    /// runtime around the caller.
    pub fn download_blocking(url: &str) -> Result<Self> {
        if let Some(known) =
            downloadable(url).map_or_else(|| Some(not_paypal()), |url| recall(&url))
        {
            return Ok(known);
        }
        let failed = |cause: String| unavailable(&Error::new(ErrorKind::Internal, cause));
        let run = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(|error| failed(error.to_string()))?;
            let outcome = runtime.block_on(Self::download(url));
            // A name look-up that is still running must not hold the caller past the timeout.
            runtime.shutdown_background();
            outcome
        };
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, run);
            let worker = worker.map_err(|error| failed(error.to_string()))?;
            worker.join().unwrap_or_else(|_| Err(failed("the download panicked".into())))
        })
    }
}

fn downloadable(url: &str) -> Option<Url> {
    guard_url(url).filter(|url| url.port().is_none())
}

fn not_paypal() -> PayPalCertificate {
    PayPalCertificate::refused("is not at a PayPal address")
}

async fn follow(transport: &Transport, mut url: Url) -> Result<PayPalCertificate> {
    let refusal = |cause: String| Error::new(ErrorKind::Network, cause);
    for _ in 0..=MAX_REDIRECTS {
        let mut response =
            transport.execute(reqwest::Request::new(Method::GET, url.clone())).await?;
        match response.status().as_u16() {
            200..300 => {
                let (pem, _) = read_up_to(&mut response, MAX_BYTES).await?;
                return Ok(PayPalCertificate::served(&String::from_utf8_lossy(&pem)));
            }
            300..400 => {
                let location = response.headers().get(LOCATION).and_then(|to| to.to_str().ok());
                let next = location.and_then(|to| downloadable(url.join(to).ok()?.as_str()));
                url = next.ok_or_else(|| {
                    refusal("it redirects away from PayPal's certificates".into())
                })?;
            }
            // The sender chose the path, and must not be able to cause an error with it.
            400 | 404 | 410 | 414 => return Ok(PayPalCertificate::refused("does not exist")),
            status => return Err(refusal(format!("PayPal answered with status {status}"))),
        }
    }
    Err(refusal(format!("it redirects more than {MAX_REDIRECTS} times")))
}

fn cache_key(url: &Url) -> &str {
    &url[..url::Position::AfterPath]
}

fn recall(url: &Url) -> Option<PayPalCertificate> {
    let certificate = lock(&CACHE.get()).get(cache_key(url))?.clone();
    remember(url, certificate.clone());
    Some(certificate)
}

fn remember(url: &Url, certificate: PayPalCertificate) {
    let cache = CACHE.get();
    let mut cache = lock(&cache);
    cache.shift_remove(cache_key(url));
    if cache.len() == MAX_CACHED {
        cache.shift_remove_index(0);
    }
    cache.insert(cache_key(url).to_owned(), certificate);
}
