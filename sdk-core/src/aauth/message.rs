//! A request as RFC 9421 sees it.

use std::fmt::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::Uri;
use sha2::{Digest, Sha256};

use super::identifiers::normalize_authority;
use crate::{Error, Result, StringMap};

/// The parts of an HTTP request that a signature can cover.
pub struct Message<'a> {
    method: &'a str,
    /// Not a `Url`, which would resolve dot segments and escape more.
    target: Uri,
    headers: Vec<(&'a str, &'a str)>,
    pub(super) body: &'a [u8],
    is_body_read: bool,
}

impl<'a> Message<'a> {
    /// `url` is the whole URL, or its path and query exactly as they were sent.
    pub fn new(method: &'a str, url: &str, headers: &'a StringMap, body: &'a [u8]) -> Result<Self> {
        let target = url.parse().map_err(|error| {
            Error::invalid_input(format!("The URL cannot be in a request: {error}"))
                .with_hint("Give it as it is sent, with spaces and the like percent-encoded")
        })?;
        Ok(Self { target, ..Self::received(method, "/", headers, body) })
    }

    /// Like [`new`](Self::new) for a stranger's request, in which a bad URL only fails to verify.
    pub fn received(method: &'a str, url: &str, headers: &'a StringMap, body: &'a [u8]) -> Self {
        let target = url.parse().unwrap_or(Uri::from_static("*"));
        let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        Self { method, target, headers, body, is_body_read: true }
    }

    /// Says that the caller has not read the body, so an empty one proves nothing.
    #[must_use]
    pub fn with_unread_body(self) -> Self {
        Self { is_body_read: false, ..self }
    }

    /// A request that a server has received.
    pub fn from_parts(head: &'a http::request::Parts, body: &'a [u8]) -> Self {
        let headers = head.headers.iter();
        let headers =
            headers.map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()));
        Self {
            method: head.method.as_str(),
            target: head.uri.clone(),
            headers: headers.collect(),
            body,
            is_body_read: true,
        }
    }

    pub(super) fn header(&self, name: &str) -> Option<String> {
        let named = self.headers.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
        let values: Vec<_> = named.map(|(_, value)| value.trim_matches([' ', '\t'])).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// Whether the headers announce a body that is not here to be checked.
    pub(super) fn lacks_its_body(&self) -> bool {
        let has_length = || self.header("content-length").is_some_and(|length| length != "0");
        let may_be_chunked = || !self.is_body_read && self.header("transfer-encoding").is_some();
        self.body.is_empty() && (has_length() || may_be_chunked())
    }

    pub(super) fn has_query(&self) -> bool {
        self.target.query().is_some_and(|query| !query.is_empty())
    }

    pub(super) fn authority(&self) -> Option<String> {
        let authority =
            self.target.authority().map(ToString::to_string).or_else(|| self.header("host"))?;
        Some(normalize_authority(self.target.scheme_str(), &authority))
    }

    /// The text that is signed. It fails with the first component that the request lacks.
    pub(super) fn base<'c>(
        &self,
        authority: &str,
        components: &'c [String],
        parameters: &str,
    ) -> Result<String, &'c str> {
        let mut base = String::with_capacity(1024);
        for name in components {
            let value = match name.as_str() {
                "@method" => Some(self.method.to_owned()),
                "@authority" => Some(authority.to_owned()),
                "@path" => Some(self.target.path().to_owned()),
                "@query" => Some(format!("?{}", self.target.query().unwrap_or_default())),
                header => self.header(header),
            };
            // A line break would let one value pose as several lines.
            let value = value
                .filter(|value| memchr::memchr2(b'\n', b'\r', value.as_bytes()).is_none())
                .ok_or(name.as_str())?;
            base.extend(["\"", name, "\": ", &value, "\n"]);
        }
        let _ = write!(base, "\"@signature-params\": {parameters}");
        Ok(base)
    }
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Message").field("method", &self.method).finish_non_exhaustive()
    }
}

/// The value of `Content-Digest` for a body (RFC 9530).
pub fn content_digest(body: &[u8]) -> String {
    format!("sha-256=:{}:", BASE64_STANDARD.encode(Sha256::digest(body)))
}
