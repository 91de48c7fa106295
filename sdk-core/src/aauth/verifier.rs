//! Checking signed requests at a resource.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Message, SignatureRefusal, VerifiedAgent,
    agent_token::{Genuine, Unverified},
    identifiers::{Issuer, normalize_authority},
    issuer_keys::{Fetcher, IssuerKeys},
    received::Received,
    refusal::{Checked, require},
};
use crate::{
    Callback, ClientOptions, Error, Result, Timestamp,
    documents::{self, Document, Reach},
    transport::is_loopback,
};

const MAX_DOCUMENT_BYTES: usize = 64 * 1024;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);

/// Whom a verifier trusts, and what it demands.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentVerifierOptions {
    /// The providers whose agents are let in, such as `https://provider.example`. Required.
    pub trusted_issuers: Vec<String>,
    /// This server's public names, such as `api.example` or `localhost:8000`. Required.
    pub authorities: Vec<String>,
    /// What a signature must also cover, such as `@query`.
    pub required_components: Vec<String>,
    /// Accept a body that the signature does not cover.
    pub allow_unsigned_body: bool,
    /// Fetch keys from private addresses too, and through a proxy. Loopback issuers always work.
    pub allow_private_addresses: bool,
    /// A PEM file of certificate authorities to trust besides the system's.
    pub ca_file: Option<PathBuf>,
    /// Gets a provider's metadata and keys in place of the network.
    #[serde(skip)]
    pub fetch: Option<Callback<Url, Document>>,
}

/// Checks that requests come from agents of trusted providers. Clones share one cache of keys.
#[derive(Clone)]
pub struct AgentVerifier(Arc<Shared>);

struct Shared {
    issuers: Vec<IssuerKeys>,
    authorities: Vec<String>,
    required_components: Vec<String>,
    allow_unsigned_body: bool,
    fetcher: Fetcher,
}

impl AgentVerifier {
    /// A verifier. Nothing is fetched until a token needs it.
    pub fn new(options: AgentVerifierOptions) -> Result<Self> {
        if options.trusted_issuers.is_empty() || options.authorities.is_empty() {
            return Err(Error::invalid_input("A verifier needs trusted issuers and its own authorities")
                .with_hint("Without them anyone could run a provider, or reuse a request that was signed for another server"));
        }
        let issuers =
            options.trusted_issuers.iter().map(|issuer| Issuer::typed(issuer).map(IssuerKeys::new));
        let components = options.required_components.iter().map(|name| component(name));
        Ok(Self(Arc::new(Shared {
            issuers: issuers.collect::<Result<_>>()?,
            authorities: options
                .authorities
                .iter()
                .map(|name| authority(name))
                .collect::<Result<_>>()?,
            required_components: components.collect::<Result<_>>()?,
            allow_unsigned_body: options.allow_unsigned_body,
            fetcher: options.fetch.clone().unwrap_or_else(|| network_fetcher(&options)),
        })))
    }

    /// The agent that signed the request, or the answer with which to refuse it.
    pub async fn verify(&self, request: &Message<'_>) -> Result<VerifiedAgent, SignatureRefusal> {
        self.verify_at(request, Timestamp::now()).await
    }

    /// [`verify`](Self::verify) as of `now`.
    pub async fn verify_at(
        &self,
        request: &Message<'_>,
        now: Timestamp,
    ) -> Result<VerifiedAgent, SignatureRefusal> {
        let Shared { authorities, required_components, allow_unsigned_body, .. } = &*self.0;
        let needs_digest = !request.body.is_empty() && !allow_unsigned_body;
        let also = required_components.iter().map(String::as_str);
        let also: Vec<_> = also.chain(needs_digest.then_some("content-digest")).collect();

        let signature = Received::read(request, &also, now.as_secs())?;
        require(
            *allow_unsigned_body || !request.lacks_its_body(),
            "invalid_signature",
            "The request has a body, but this server did not pass it to its verifier.",
        )?;
        signature.scheme(&["jwt"])?;
        let token = self.genuine(signature.key_parameter("jwt").unwrap_or_default(), now).await?;
        token.lifetime.check(now.as_secs())?;
        signature.verify(request, &token.key, authorities)?;
        Ok(VerifiedAgent { covered: signature.components, ..token.agent.clone() })
    }

    async fn genuine(&self, text: &str, now: Timestamp) -> Checked<Arc<Genuine>> {
        let Shared { issuers, fetcher, .. } = &*self.0;
        if let Some(known) = issuers.iter().find_map(|keys| keys.recall(text, now)) {
            return Ok(known);
        }
        let token = Unverified::parse(text)?;
        let keys = issuers.iter().find(|keys| keys.issuer.as_str() == token.issuer.as_str());
        let keys = keys.ok_or_else(|| {
            SignatureRefusal::new("invalid_key", "The agent's provider is not trusted here.")
        })?;
        keys.verify(text, token, now, fetcher).await
    }
}

/// Takes `api.example`, `localhost:8000` or a whole URL.
fn authority(text: &str) -> Result<String> {
    let uri = text.trim().parse::<http::Uri>().ok();
    let name = uri
        .as_ref()
        .and_then(|uri| Some(normalize_authority(uri.scheme_str(), uri.authority()?.as_str())));
    name.ok_or_else(|| {
        Error::invalid_input(format!("{text:?} is not an authority"))
            .with_hint("Write it like api.example or localhost:8000")
    })
}

fn component(text: &str) -> Result<String> {
    let name = text.trim().to_ascii_lowercase();
    let is_derived =
        ["method", "authority", "path", "query"].contains(&name.trim_start_matches('@'));
    let is_header = || name.parse::<http::HeaderName>().is_ok();
    let is_valid = if is_derived { name.rfind('@') == Some(0) } else { is_header() };
    if is_valid {
        return Ok(name);
    }
    Err(Error::invalid_input(format!("{text:?} cannot be covered"))
        .with_hint("Name a header, or @query"))
}

fn network_fetcher(options: &AgentVerifierOptions) -> Fetcher {
    let allows_private = options.allow_private_addresses;
    let ca_file = options.ca_file.clone();
    Callback::new(move |url: Url| {
        let reach = if allows_private || is_loopback(&url) { Reach::Any } else { Reach::Public };
        let options = ClientOptions {
            timeout: Some(FETCH_TIMEOUT),
            ca_file: ca_file.clone(),
            ..Default::default()
        };
        async move { documents::fetch(&url, reach, MAX_DOCUMENT_BYTES, &options).await }
    })
}

impl fmt::Debug for AgentVerifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentVerifier")
            .field("authorities", &self.0.authorities)
            .finish_non_exhaustive()
    }
}
