//! One trusted provider's keys: fetched, cached, and used to check its tokens.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use arc_swap::ArcSwapOption;
use serde_json::Value;
use url::Url;

use super::{
    METADATA_DOCUMENT, PublicKey, SignatureRefusal,
    agent_token::{Genuine, Unverified},
    identifiers::Issuer,
    refusal::{Checked, require},
};
use crate::{
    Callback, Timestamp,
    documents::Document,
    process::{PerProcess, lock},
};

/// However many bad tokens arrive, the provider is asked no more often than this.
const FETCH_INTERVAL: Duration = Duration::from_secs(60);
const DEFAULT_FRESHNESS: Duration = Duration::from_secs(300);
/// Through an outage, keys stay in use for this long.
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);
const MAX_REMEMBERED_TOKENS: usize = 4096;

pub(super) type Fetcher = Callback<Url, Document>;

pub(super) struct IssuerKeys {
    pub(super) issuer: Issuer,
    keys: ArcSwapOption<KeySet>,
    last_fetch: PerProcess<tokio::sync::Mutex<Option<Fetch>>>,
}

struct KeySet {
    by_id: HashMap<String, PublicKey>,
    fetched_at: Timestamp,
    freshness: Duration,
    /// Tokens that these keys have verified, which halves the work for an agent's later requests.
    tokens: PerProcess<Mutex<HashMap<String, Arc<Genuine>>>>,
}

struct Fetch {
    at: Timestamp,
    failure: Option<SignatureRefusal>,
}

impl IssuerKeys {
    pub(super) fn new(issuer: Issuer) -> Self {
        Self { issuer, keys: ArcSwapOption::empty(), last_fetch: PerProcess::new() }
    }

    fn fresh_keys(&self, now: Timestamp) -> Option<Arc<KeySet>> {
        self.keys.load_full().filter(|keys| now.since(keys.fetched_at) < keys.freshness)
    }

    pub(super) fn recall(&self, token: &str, now: Timestamp) -> Option<Arc<Genuine>> {
        lock(&self.fresh_keys(now)?.tokens.get()).get(token).cloned()
    }

    pub(super) async fn verify(
        &self,
        text: &str,
        token: Unverified<'_>,
        now: Timestamp,
        fetcher: &Fetcher,
    ) -> Checked<Arc<Genuine>> {
        let keys = match self.fresh_keys(now).filter(|keys| keys.check(&token).is_ok()) {
            Some(keys) => keys,
            None => {
                let keys = self.refresh(now, fetcher).await?;
                keys.check(&token).map(|()| keys)?
            }
        };
        let genuine = Arc::new(token.into_genuine(now.as_secs())?);
        let tokens = keys.tokens.get();
        let mut tokens = lock(&tokens);
        if tokens.len() >= MAX_REMEMBERED_TOKENS {
            tokens.clear();
        }
        tokens.insert(text.to_owned(), genuine.clone());
        Ok(genuine)
    }

    /// The best keys to be had now: new ones if a fetch is due and works, or else the old.
    async fn refresh(&self, now: Timestamp, fetcher: &Fetcher) -> Checked<Arc<KeySet>> {
        let last_fetch = self.last_fetch.get();
        let mut last_fetch = last_fetch.lock().await;
        if last_fetch.as_ref().is_none_or(|last| now.since(last.at) >= FETCH_INTERVAL) {
            let stored =
                self.fetch(now, fetcher).await.map(|keys| self.keys.store(Some(Arc::new(keys))));
            *last_fetch = Some(Fetch { at: now, failure: stored.err() });
        }
        let usable = self.keys.load_full().filter(|keys| now.since(keys.fetched_at) < MAX_AGE);
        usable.ok_or_else(|| {
            last_fetch.as_ref().and_then(|last| last.failure.clone()).unwrap_or_else(unknown_key)
        })
    }

    async fn fetch(&self, now: Timestamp, fetcher: &Fetcher) -> Checked<KeySet> {
        let mut url = self.issuer.0.clone();
        url.set_path(&format!("/.well-known/{METADATA_DOCUMENT}"));
        let (metadata, _) = get_json(fetcher, url).await?;
        require(
            metadata.get("issuer").is_some(),
            "issuer_missing",
            "The provider's metadata has no issuer.",
        )?;
        let is_own = metadata["issuer"] == self.issuer.as_str();
        require(is_own, "issuer_mismatch", "The provider's metadata names another issuer.")?;

        let url = metadata["jwks_uri"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| url.origin() == self.issuer.0.origin());
        let url = url.ok_or_else(|| {
            SignatureRefusal::new("invalid_key", "jwks_uri is not on the issuer's origin.")
        })?;
        let (set, max_age) = get_json(fetcher, url).await?;
        // Keys of other kinds are someone else's business.
        let keys = set["keys"].as_array().into_iter().flatten();
        let keys = keys.filter_map(|jwk| {
            Some((jwk["kid"].as_str()?.to_owned(), PublicKey::from_jwk(jwk).ok()?))
        });
        Ok(KeySet {
            by_id: keys.collect(),
            fetched_at: now,
            freshness: max_age.unwrap_or(DEFAULT_FRESHNESS).clamp(FETCH_INTERVAL, MAX_AGE),
            tokens: PerProcess::new(),
        })
    }
}

impl KeySet {
    fn check(&self, token: &Unverified) -> Checked<()> {
        let key = token.jwt.header["kid"].as_str().and_then(|id| self.by_id.get(id));
        let is_genuine = token.jwt.is_signed_by(key.ok_or_else(unknown_key)?);
        require(is_genuine, "invalid_jwt", "The token's signature is not its provider's.")
    }
}

fn unknown_key() -> SignatureRefusal {
    SignatureRefusal::new(
        "unknown_key",
        "The provider has no such key. Its keys are fetched at most once a minute.",
    )
}

async fn get_json(fetcher: &Fetcher, url: Url) -> Checked<(Value, Option<Duration>)> {
    let unavailable = |cause: &str| {
        SignatureRefusal::new(
            "unknown_key",
            format!("The provider's keys could not be fetched: {cause}."),
        )
    };
    let document = fetcher.call(url).await.map_err(|error| unavailable(error.message()))?;
    let json = serde_json::from_slice(&document.body).map_err(|_| unavailable("not JSON"))?;
    Ok((json, document.max_age))
}
