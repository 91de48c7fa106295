//! The answer to a request whose signature fails.

use std::fmt;

use serde_json::json;

use super::ALGORITHM;
use crate::StringMap;

pub(super) type Checked<T> = Result<T, SignatureRefusal>;

/// Why a request is refused, and the HTTP answer that says so.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignatureRefusal {
    /// The protocol's code, such as `expired_jwt`.
    pub code: String,
    /// The cause in words. It repeats nothing from the request.
    pub detail: String,
    /// The status to answer with.
    pub status: u16,
    /// The headers to answer with.
    pub headers: Box<StringMap>,
}

impl SignatureRefusal {
    /// A refusal with one of the protocol's codes.
    pub fn new(code: &str, detail: impl Into<String>) -> Self {
        let headers = Box::new(StringMap::from([
            ("content-type".into(), "application/problem+json".into()),
            ("signature-error".into(), format!("error={code}")),
        ]));
        let refusal = Self { code: code.into(), detail: detail.into(), status: 401, headers };
        match code {
            "unsupported_algorithm" => refusal.with_header("accept-signature-alg", ALGORITHM),
            _ => refusal,
        }
    }

    pub(super) fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    /// The body to answer with.
    pub fn body(&self) -> String {
        let Self { code, detail, status, .. } = self;
        let kind = format!("urn:ietf:params:sig-error:{code}");
        json!({ "type": kind, "error": code, "detail": detail, "status": status }).to_string()
    }

    /// The whole answer.
    pub fn to_response<B: From<String>>(&self) -> http::Response<B> {
        let mut response = http::Response::new(self.body().into());
        *response.status_mut() = self.status.try_into().unwrap_or(http::StatusCode::UNAUTHORIZED);
        let headers = self.headers.iter();
        let headers =
            headers.filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
        *response.headers_mut() =
            http::HeaderMap::from_iter::<Vec<(http::HeaderName, _)>>(headers.collect());
        response
    }
}

impl fmt::Display for SignatureRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.detail)
    }
}

impl std::error::Error for SignatureRefusal {}

pub(super) fn require(holds: bool, code: &str, detail: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(SignatureRefusal::new(code, detail)) }
}
