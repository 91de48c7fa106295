//! One row of the table, and what callers may know about it.

use std::{fmt, sync::OnceLock};

use super::{refuse, schemes::Scheme, table::PROVIDERS, templates::Samples};
use crate::Result;

/// A service whose webhooks this library can build, recognise and (but for Plaid) verify.
pub struct Provider {
    id: &'static str,
    name: &'static str,
    pub(super) scheme: Scheme,
    sample_file: &'static str,
    samples: OnceLock<Samples>,
    headers_read: OnceLock<Vec<&'static str>>,
}

impl Provider {
    pub(super) const fn new(
        id: &'static str,
        name: &'static str,
        scheme: Scheme,
        sample_file: &'static str,
    ) -> Self {
        Self {
            id,
            name,
            scheme,
            sample_file,
            samples: OnceLock::new(),
            headers_read: OnceLock::new(),
        }
    }

    pub(super) fn samples(&self) -> &Samples {
        self.samples.get_or_init(|| Samples::parse(self.sample_file))
    }

    /// Whether building a request takes a secret.
    pub(super) fn needs_secret(&self) -> bool {
        self.is_verifiable() && !self.uses_public_key()
    }

    /// Every provider.
    pub fn all() -> &'static [Self] {
        &PROVIDERS
    }

    /// The provider with exactly this id.
    pub fn find(id: &str) -> Result<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.id == id).ok_or_else(|| {
            let ids: Vec<_> = PROVIDERS.iter().map(Self::id).collect();
            // The id is not repeated: with arguments in the wrong order it would be the secret.
            let hint = match ids.iter().find(|known| known.eq_ignore_ascii_case(id.trim())) {
                Some(known) => format!("Write it exactly as \"{known}\""),
                None => format!("Use one of: {}", ids.join(", ")),
            };
            refuse("unknown_provider", "Unknown provider").with_hint(hint)
        })
    }

    /// The id that calls take, such as `coinbase-commerce`.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The name as it appears in functions, such as `CoinbaseCommerce`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether its signatures can be verified.
    pub fn is_verifiable(&self) -> bool {
        !matches!(self.scheme, Scheme::Plaid)
    }

    /// Whether it verifies with a public key rather than a secret.
    pub fn uses_public_key(&self) -> bool {
        matches!(self.scheme, Scheme::Discord | Scheme::SendGrid)
    }

    /// Whether its signature covers the URL.
    pub fn signs_url(&self) -> bool {
        match &self.scheme {
            Scheme::Hmac(recipe) => recipe.signs_url(),
            scheme => matches!(scheme, Scheme::Twilio),
        }
    }

    /// Every header that verification may read, in lower case. A binding for which
    /// headers are costly to pass needs to pass only these.
    pub fn headers_read(&self) -> &[&'static str] {
        self.headers_read.get_or_init(|| self.scheme.headers_read())
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Provider").field(&self.id).finish()
    }
}
