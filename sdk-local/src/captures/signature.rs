//! The server's verdict on a capture's signature.

use axum::http::request::Parts;
use serde_json::json;
use webhooks_cc::{
    Request,
    providers::{FailureReason, Verifier, Webhook},
};

/// Kept apart from the request, because it can be stored later.
#[derive(Clone)]
pub(crate) struct Verdict {
    provider: &'static str,
    /// `None` when there was nothing to check.
    verified: Option<bool>,
    error: Option<String>,
}

impl Verdict {
    pub(super) fn of(verifier: &Verifier, head: &Parts, request: &Request, body: &[u8]) -> Self {
        let url = called_url(head);
        let webhook = Webhook {
            url: Some(&url),
            method: Some(&request.method),
            now: Some(request.received_at),
            ..Webhook::new(body, &request.headers)
        };
        let failure = |code: Option<&str>, message: Option<&str>| {
            Some(json!({ "code": code, "message": message }).to_string())
        };
        let (verified, error) = match verifier.check(&webhook) {
            Ok(check) if check.valid => (Some(true), None),
            Ok(check) => (
                (check.reason != Some(FailureReason::MissingHeader)).then_some(false),
                failure(check.reason.map(FailureReason::as_str), check.message.as_deref()),
            ),
            Err(error) => (Some(false), failure(error.code(), Some(error.message()))),
        };
        Self { provider: verifier.provider(), verified, error }
    }

    pub(super) fn attach_to(self, request: &mut Request) {
        request.signing_provider = Some(self.provider.into());
        request.signature_verified = self.verified;
        request.signature_error = self.error;
    }
}

/// The URL as the sender wrote it, which some providers sign. A tunnel reports its own origin.
fn called_url(head: &Parts) -> String {
    let first = |name: &str| head.headers.get(name)?.to_str().ok()?.split(',').next();
    let scheme = first("x-forwarded-proto").unwrap_or("http");
    let host = first("x-forwarded-host").or_else(|| first("host")).unwrap_or_default();
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    format!("{scheme}://{host}{target}")
}
