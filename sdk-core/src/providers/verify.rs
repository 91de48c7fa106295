//! Verification, once or with keys that are kept.

use std::{fmt, sync::Arc};

use super::{
    Provider, SignatureCheck, Webhook,
    keys::{Encoding, Hash, Mac},
    refuse,
    schemes::{Key, Scheme},
    verdict::{Failure, Stop, Verdict, failure_of},
};
use crate::{Result, json};

/// What a signature is checked against. A plain `&str` serves as whichever the provider uses.
#[derive(Clone, Copy, Default)]
pub struct VerifyKey<'a> {
    /// The signing secret; for PayPal, the webhook id.
    pub secret: Option<&'a str>,
    /// The public key, for Discord and SendGrid.
    pub public_key: Option<&'a str>,
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for VerifyKey<'a> {
    fn from(key: &'a T) -> Self {
        Self { secret: Some(key.as_ref()), public_key: Some(key.as_ref()) }
    }
}

/// Whether `webhook` carries a fresh, genuine signature of `provider`.
///
/// Nothing in the request causes an error: those are for mistakes in the call, and for a PayPal
/// certificate that cannot be fetched. Without a fetcher, that download blocks the thread.
pub fn verify_signature<'a>(
    provider: &str,
    key: impl Into<VerifyKey<'a>>,
    webhook: &Webhook,
) -> Result<bool> {
    Ok(failure_of(judge_once(provider, key.into(), webhook))?.is_none())
}

/// Like [`verify_signature`], but says why a request fails.
pub fn check_signature<'a>(
    provider: &str,
    key: impl Into<VerifyKey<'a>>,
    webhook: &Webhook,
) -> Result<SignatureCheck> {
    SignatureCheck::of(judge_once(provider, key.into(), webhook))
}

fn judge_once(provider: &str, key: VerifyKey, webhook: &Webhook) -> Verdict {
    let provider = verifiable(provider)?;
    require_url(provider, webhook)?;
    let text = key_text(provider, key)?;
    judge_with(provider, &[provider.scheme.key(text)?], webhook, || is_padded(provider, text))
}

fn verifiable(id: &str) -> Result<&'static Provider> {
    let provider = Provider::find(id)?;
    if provider.is_verifiable() {
        return Ok(provider);
    }
    Err(refuse("unsupported_provider", format!("Signatures of {id} cannot be verified here"))
        .with_hint("Its keys come from its own API: use its library"))
}

fn require_url(provider: &Provider, webhook: &Webhook) -> Result<()> {
    if webhook.url.is_none_or(str::is_empty) && provider.signs_url() {
        return Err(refuse("missing_url", format!("Verifying {} needs the url", provider.id()))
            .with_hint("Pass the full URL that the provider called, with its query"));
    }
    Ok(())
}

fn key_text<'a>(provider: &Provider, key: VerifyKey<'a>) -> Result<&'a str> {
    let (text, code, what) = match provider.scheme {
        _ if provider.uses_public_key() => (key.public_key, "missing_public_key", "a public key"),
        Scheme::PayPal => (key.secret, "missing_secret", "the webhook id as its secret"),
        _ => (key.secret, "missing_secret", "a secret"),
    };
    text.filter(|text| !text.is_empty())
        .ok_or_else(|| refuse(code, format!("Verifying {} needs {what}", provider.id())))
}

/// Whether a key that is used as it is has white space around it, as one read from a file often has.
fn is_padded(provider: &Provider, key: &str) -> bool {
    provider.scheme.uses_key_verbatim() && json::trim(key).len() != key.len()
}

/// Judges a request, and names the likely cause of a mismatch.
fn judge_with(
    provider: &Provider,
    keys: &[Key],
    webhook: &Webhook,
    is_padded: impl Fn() -> bool,
) -> Verdict {
    // A framework that did not read the body gives none. Tokens and Twilio's GET requests need none.
    let lacks_body = || {
        !matches!(provider.scheme, Scheme::Token { .. } | Scheme::Twilio)
            && webhook.body.bytes().is_ok_and(<[u8]>::is_empty)
    };
    let cause = match provider.scheme.judge(keys, webhook) {
        Err(Stop::Invalid(Failure::Mismatch | Failure::MismatchBecause(_))) if is_padded() => {
            "the secret begins or ends with white space"
        }
        Err(Stop::Invalid(Failure::Mismatch)) if lacks_body() => {
            "no body was passed; if the request had one, pass its raw bytes"
        }
        other => return other,
    };
    Err(Failure::MismatchBecause(cause).into())
}

/// Verifies many requests with keys that are decoded once. Any one key is enough, so an old and a
/// new secret can overlap during a rotation.
#[derive(Clone)]
pub struct Verifier(Arc<Rules>);

enum Rules {
    Provider { provider: &'static Provider, keys: Vec<Key>, padded: bool },
    GenericHmac { header: String, mac: Mac },
}

impl Verifier {
    /// A verifier for `provider`. A key that is not in the provider's format is refused here.
    pub fn new<'a>(
        provider: &str,
        keys: impl IntoIterator<Item = impl Into<VerifyKey<'a>>>,
    ) -> Result<Self> {
        let provider = verifiable(provider)?;
        let mut given: Vec<VerifyKey> = keys.into_iter().map(Into::into).collect();
        if given.is_empty() {
            given.push(VerifyKey::default());
        }
        let (mut keys, mut padded) = (Vec::new(), false);
        for key in given {
            let text = key_text(provider, key)?;
            padded |= is_padded(provider, text);
            keys.push(provider.scheme.key(text).map_err(|stop| match stop {
                Stop::Invalid(failure) => refuse("invalid_key", failure.to_string()),
                Stop::Error(error) => error,
            })?);
        }
        Ok(Self(Arc::new(Rules::Provider { provider, keys, padded })))
    }

    /// A verifier for a sender that is not in the table: `header` holds the HMAC-SHA-256 of the
    /// body, in hex or base64, with or without `sha256=` before it.
    pub fn generic_hmac(header: &str, secret: &str) -> Result<Self> {
        let header = header.trim().to_ascii_lowercase();
        if header.is_empty() {
            return Err(refuse("missing_header", "generic-hmac needs the signature header's name"));
        }
        if secret.is_empty() {
            return Err(refuse("missing_secret", "generic-hmac needs a secret"));
        }
        let mac = Mac::new(Hash::Sha256, secret.as_bytes());
        Ok(Self(Arc::new(Rules::GenericHmac { header, mac })))
    }

    /// See [`verify_signature`].
    pub fn verify(&self, webhook: &Webhook) -> Result<bool> {
        Ok(failure_of(self.judge(webhook))?.is_none())
    }

    /// See [`check_signature`].
    pub fn check(&self, webhook: &Webhook) -> Result<SignatureCheck> {
        SignatureCheck::of(self.judge(webhook))
    }

    /// The provider's id, or `generic-hmac`.
    pub fn provider(&self) -> &'static str {
        match *self.0 {
            Rules::Provider { provider, .. } => provider.id(),
            Rules::GenericHmac { .. } => GENERIC_HMAC,
        }
    }

    fn judge(&self, webhook: &Webhook) -> Verdict {
        match &*self.0 {
            Rules::Provider { provider, keys, padded } => {
                require_url(provider, webhook)?;
                judge_with(provider, keys, webhook, || *padded)
            }
            Rules::GenericHmac { header, mac } => judge_generic(header, mac, webhook),
        }
    }
}

/// The name under which endpoints and options ask for [`Verifier::generic_hmac`].
pub(super) const GENERIC_HMAC: &str = "generic-hmac";

fn judge_generic(header: &str, mac: &Mac, webhook: &Webhook) -> Verdict {
    let body = webhook.body.bytes()?;
    let value = webhook.headers.filled(header);
    let value = value.ok_or_else(|| Failure::MissingHeader(header.to_owned().into()))?;
    let value = json::trim(&value);
    let given = super::schemes::layout::strip_any_case(value, "sha256=").unwrap_or(value);
    let encoding = if given.ends_with('=') { Encoding::Base64 } else { Encoding::Hex };
    if mac.digest([body], encoding).matches(given) { Ok(()) } else { Err(Failure::Mismatch.into()) }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier").field("provider", &self.provider()).finish_non_exhaustive()
    }
}
