//! A received request, borrowed for the length of one check.

use std::{borrow::Cow, time::Duration};

use serde_json::Value;

use super::{Expiry, HeaderLookup, PayPalCertificate, refuse};
use crate::{Result, Timestamp};

/// Gives the certificate at a URL that has passed [`super::paypal_certificate_url`].
pub type CertificateFetcher<'a> = &'a dyn Fn(&str) -> Result<PayPalCertificate>;

/// The body of a received request.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    /// The bytes as they arrived.
    Bytes(&'a [u8]),
    /// The bytes as they arrived, read as UTF-8.
    Text(&'a str),
    /// What a framework parsed from the bytes. Only Twilio's form fields verify this way.
    Parsed(&'a Value),
}

impl<'a> Payload<'a> {
    /// The exact bytes. Parsing loses them, so a parsed body is the caller's mistake.
    pub fn bytes(self) -> Result<&'a [u8]> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::Text(text) => Ok(text.as_bytes()),
            Self::Parsed(_) => Err(refuse(
                "parsed_body",
                "The body has already been parsed, but a signature covers the exact bytes",
            )
            .with_hint("Pass the raw bytes of the request body, from before any JSON parser")),
        }
    }

    /// The body for schemes that sign what is in it rather than its bytes.
    pub(super) fn text(self) -> Result<Cow<'a, str>> {
        if let Self::Text(text) = self {
            return Ok(text.into());
        }
        let bytes = self.bytes()?;
        Ok(String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)))
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Payload<'a> {
    fn from(bytes: &'a T) -> Self {
        Self::Bytes(bytes.as_ref())
    }
}

/// A request to verify, and the terms on which to judge it.
#[derive(Clone, Copy)]
pub struct Webhook<'a> {
    /// The body.
    pub body: Payload<'a>,
    /// The headers.
    pub headers: &'a dyn HeaderLookup,
    /// The URL that the provider called, which Twilio, Square and HubSpot sign.
    pub url: Option<&'a str>,
    /// The HTTP method, which HubSpot signs. The default is `POST`.
    pub method: Option<&'a str>,
    /// The moment from which the signature's age is measured. The default is the clock.
    pub now: Option<Timestamp>,
    /// How old the signature may be.
    pub expiry: Expiry,
    /// Stands in for the download of PayPal's certificate.
    pub fetch_certificate: Option<CertificateFetcher<'a>>,
}

impl<'a> Webhook<'a> {
    /// A request whose signed timestamp, if it has one, must be within five minutes of the clock.
    pub fn new(body: impl Into<Payload<'a>>, headers: &'a dyn HeaderLookup) -> Self {
        Self {
            body: body.into(),
            headers,
            url: None,
            method: None,
            now: None,
            expiry: Expiry::default(),
            fetch_certificate: None,
        }
    }

    /// Sets the URL that the provider called. It is hashed exactly as given.
    #[must_use]
    pub fn url(self, url: &'a str) -> Self {
        Self { url: Some(url), ..self }
    }

    /// Sets the HTTP method.
    #[must_use]
    pub fn method(self, method: &'a str) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Measures the signature's age from `now` instead of the clock.
    #[must_use]
    pub fn at(self, now: Timestamp) -> Self {
        Self { now: Some(now), ..self }
    }

    /// Accepts a signed timestamp that is at most `tolerance` away, in either direction.
    #[must_use]
    pub fn tolerance(self, tolerance: Duration) -> Self {
        Self { expiry: Expiry::Within(tolerance), ..self }
    }

    /// Accepts a signature of any age, and so a replayed request too.
    #[must_use]
    pub fn ignore_age(self) -> Self {
        Self { expiry: Expiry::Never, ..self }
    }

    /// Gets PayPal's certificate from `fetch` instead of downloading it.
    #[must_use]
    pub fn fetch_certificate(self, fetch: CertificateFetcher<'a>) -> Self {
        Self { fetch_certificate: Some(fetch), ..self }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }
}
