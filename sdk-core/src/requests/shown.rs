//! Printing a capture without its sender's credentials.

use std::fmt;

use super::{Request, StringMap};

/// Whether a header's value is a credential itself, as a signature is not.
pub(crate) fn is_credential_header(name: &str) -> bool {
    const ENDINGS: [&str; 7] =
        ["authorization", "cookie", "api-key", "apikey", "token", "secret", "password"];
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.contains("idempotency")
}

impl Request {
    /// The headers for a log, with `<hidden>` in place of each credential.
    pub fn shown_headers(&self) -> StringMap {
        let shown = |(name, value): (&String, &String)| {
            (
                name.clone(),
                if is_credential_header(name) { "<hidden>".into() } else { value.clone() },
            )
        };
        self.headers.iter().map(shown).collect()
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("id", &self.id)
            .field("method", &self.method)
            .field("path", &self.path)
            .field("headers", &self.shown_headers())
            .field("query_params", &self.query_params)
            .field("body", &self.body)
            .field("received_at", &self.received_at)
            .field("email", &self.email)
            .field("signature_verified", &self.signature_verified)
            .field("signature_error", &self.signature_error)
            .finish_non_exhaustive()
    }
}
