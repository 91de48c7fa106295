use percent_encoding::{AsciiSet, CONTROLS, PercentEncode, utf8_percent_encode};

use super::{BuiltRequest, Response, build::check_url, refuse};
use crate::{Request, Result, requests::Requests};

/// Headers that describe the first connection or its proxies, or that hold the sender's login.
pub(crate) const NOT_REPLAYED: [&str; 23] = [
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "keep-alive",
    "te",
    "trailer",
    "upgrade",
    "authorization",
    "cookie",
    "proxy-authorization",
    "set-cookie",
    "cdn-loop",
    "cf-connecting-ip",
    "cf-ipcountry",
    "cf-ray",
    "cf-visitor",
    "via",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
    "true-client-ip",
];

impl BuiltRequest {
    /// A captured request's method, headers and exact bytes, addressed to `target_url` as given.
    pub fn replay(captured: &Request, target_url: &str) -> Result<Self> {
        check_url(target_url)?;
        if captured.is_email() {
            return Err(refuse("not_a_webhook", "An email cannot be replayed as an HTTP request")
                .with_hint("Render it in an inbound format, and send that"));
        }
        let mut headers = captured.headers.clone();
        headers.retain(|name, _| !NOT_REPLAYED.iter().any(|left| left.eq_ignore_ascii_case(name)));
        let method = captured.method.to_ascii_uppercase();
        let body = (method != "GET" && method != "HEAD")
            .then(|| captured.body_bytes().into_owned().into());
        Ok(Self { method, url: target_url.to_owned(), headers, body })
    }
}

impl Requests<'_> {
    /// Sends a capture to `target_url` with its old signature, which a handler may find too old.
    pub async fn replay(self, id: &str, target_url: &str) -> Result<Response> {
        self.0.send_built(self.build_replay(id, target_url).await?).await
    }

    /// Sends a capture to `target_url` with a fresh signature.
    #[cfg(feature = "providers")]
    pub async fn replay_signed(
        self,
        id: &str,
        target_url: &str,
        options: &crate::providers::SignOptions,
    ) -> Result<Response> {
        let mut request = self.build_replay(id, target_url).await?;
        crate::providers::sign_again(&mut request, options)?;
        self.0.send_built(request).await
    }

    async fn build_replay(self, id: &str, target_url: &str) -> Result<BuiltRequest> {
        check_url(target_url)?;
        BuiltRequest::replay(&self.get(id).await?, target_url)
    }
}

/// A capture's path, which is stored decoded, as `Url::set_path` must be given it.
pub(crate) fn encode_path(path: &str) -> PercentEncode<'_> {
    /// What a URL would read as something other than itself. `Url` encodes the rest.
    const AMBIGUOUS: &AsciiSet = &CONTROLS.add(b'%').add(b'\\').add(b' ').add(b'?').add(b'#');
    utf8_percent_encode(path, AMBIGUOUS)
}
