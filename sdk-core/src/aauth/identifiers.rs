//! The names of servers and agents, which are compared as exact text.

use url::Url;

use crate::{Error, Result, transport::is_loopback};

/// A provider's identifier.
#[derive(Debug, Clone)]
pub(super) struct Issuer(pub(super) Url);

impl Issuer {
    /// `https://` and a host in lower case. On loopback, http and a port are allowed too.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|url| url.origin().ascii_serialization() == text)?;
        let is_allowed = match url.scheme() {
            "https" => url.port().is_none() || is_loopback(&url),
            scheme => scheme == "http" && is_loopback(&url),
        };
        is_allowed.then_some(Self(url))
    }

    /// The identifier that a person means by what they typed.
    pub(super) fn typed(text: &str) -> Result<Self> {
        Self::parse(&text.trim().trim_end_matches('/').to_ascii_lowercase()).ok_or_else(|| {
            Error::invalid_input("A provider is https:// and a host, with no port or path; on loopback, http and a port work too")
                .with_hint("Write it like https://sandbox.agentprovider.dev or http://127.0.0.1:4040")
        })
    }

    pub(super) fn as_str(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    /// Whether `agent` is a well-formed name in this provider's own domain.
    pub(super) fn owns(&self, agent: &str) -> bool {
        let is_local =
            |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'+' | b'-');
        let parts = agent.strip_prefix("aauth:").and_then(|name| name.split_once('@'));
        parts.is_some_and(|(local, domain)| {
            (1..=255).contains(&local.len())
                && local.bytes().all(is_local)
                && self.0.host_str() == Some(domain)
        })
    }
}

/// A host in lower case, with its port unless that is the scheme's own.
pub(super) fn normalize_authority(scheme: Option<&str>, authority: &str) -> String {
    let authority = authority.rsplit('@').next().unwrap_or_default().to_ascii_lowercase();
    let is_plain = scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("http"));
    authority.strip_suffix(if is_plain { ":80" } else { ":443" }).unwrap_or(&authority).to_owned()
}

/// Whether `text` names a provider or a person server.
pub fn is_server_identifier(text: &str) -> bool {
    Issuer::parse(text).is_some()
}
