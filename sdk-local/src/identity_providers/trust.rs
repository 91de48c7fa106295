//! Which providers are trusted, and their keys.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::{Host, Url};
use webhooks_cc::{BuiltRequest, ClientOptions, Error, Result, StringMap, Timestamp};

use crate::{clock::MINUTE, jwt::Jwt};

const KEYS_LIFETIME: Duration = MINUTE.saturating_mul(5);
/// Tokens with unknown keys cannot make the server fetch more often than this.
const FETCH_INTERVAL: Duration = MINUTE;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);

/// An identity provider whose assertions connect agents.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TrustedProvider {
    /// The `iss` of its tokens, exactly.
    pub issuer: String,
    /// Its public keys, as a JSON Web Key Set. With these, nothing is fetched.
    pub jwks: Option<Map<String, Value>>,
    /// Where to fetch them: https, or http on loopback. Default: `<issuer>/.well-known/jwks.json`.
    pub jwks_uri: Option<String>,
}

impl TrustedProvider {
    fn source(self) -> Result<Source> {
        let refuse = |problem: &str| {
            Error::invalid_input(format!("Cannot trust the provider {:?}: {problem}", self.issuer))
        };
        if self.issuer.is_empty() {
            return Err(refuse("it has no issuer"));
        }
        if let Some(jwks) = &self.jwks {
            return match (jwks.get("keys"), &self.jwks_uri) {
                (Some(Value::Array(keys)), None) => Ok(Source::Given(keys.clone())),
                (_, None) => Err(refuse("its jwks has no list named keys")),
                (_, Some(_)) => Err(refuse("give either jwks or jwks_uri")),
            };
        }
        let standard = format!("{}/.well-known/jwks.json", self.issuer.trim_end_matches('/'));
        let url = Url::parse(self.jwks_uri.as_ref().unwrap_or(&standard)).ok().filter(is_safe);
        let url = url.ok_or_else(|| refuse("its keys must be at an https URL, or on loopback"))?;
        Ok(Source::Fetched(url, tokio::sync::Mutex::default()))
    }
}

fn is_safe(url: &Url) -> bool {
    match (url.scheme(), url.host()) {
        ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    }
}

enum Source {
    Given(Vec<Value>),
    Fetched(Url, tokio::sync::Mutex<Cache>),
}

#[derive(Default)]
struct Cache {
    keys: Vec<Value>,
    fetched_at: Option<Timestamp>,
    tried_at: Option<Timestamp>,
}

/// Why a token is not taken as its issuer's.
pub(super) enum Distrust {
    UnknownIssuer,
    KeysUnavailable,
    BadSignature,
}

/// The trusted providers, by issuer.
#[derive(Default)]
pub(crate) struct Trusted(Mutex<HashMap<String, Arc<Source>>>);

impl Trusted {
    pub(crate) fn add(&self, provider: TrustedProvider) -> Result<()> {
        let (issuer, source) = (provider.issuer.clone(), provider.source()?);
        self.0.lock().insert(issuer, Arc::new(source));
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// Checks that a trusted issuer signed the token, and returns that issuer.
    pub(super) async fn signer<'a>(
        &self,
        jwt: &'a Jwt<'_>,
        now: Timestamp,
    ) -> Result<&'a str, Distrust> {
        let issuer = jwt.claims["iss"].as_str().unwrap_or_default();
        let source = self.0.lock().get(issuer).cloned().ok_or(Distrust::UnknownIssuer)?;
        let is_genuine = match &*source {
            Source::Given(keys) => is_signed_by_any(jwt, keys),
            Source::Fetched(url, cache) => cache.lock().await.verify(url, jwt, now).await?,
        };
        is_genuine.then_some(issuer).ok_or(Distrust::BadSignature)
    }
}

impl Cache {
    async fn verify(&mut self, url: &Url, jwt: &Jwt<'_>, now: Timestamp) -> Result<bool, Distrust> {
        let is_within = |at: Option<Timestamp>, span| at.is_some_and(|at| now.since(at) < span);
        if is_within(self.fetched_at, KEYS_LIFETIME) && is_signed_by_any(jwt, &self.keys) {
            return Ok(true);
        }
        if !is_within(self.tried_at, FETCH_INTERVAL) {
            self.tried_at = Some(now);
            // An outage at the provider leaves the last keys in use.
            if let Some(keys) = fetch(url).await {
                (self.keys, self.fetched_at) = (keys, Some(now));
            }
        }
        self.fetched_at.map(|_| is_signed_by_any(jwt, &self.keys)).ok_or(Distrust::KeysUnavailable)
    }
}

fn is_signed_by_any(jwt: &Jwt, keys: &[Value]) -> bool {
    let is_named = |key: &&Value| {
        jwt.header.get("kid").is_none_or(|kid| key.get("kid").is_none_or(|own| own == kid))
    };
    keys.iter().filter(is_named).any(|key| jwt.is_signed_by(key))
}

async fn fetch(url: &Url) -> Option<Vec<Value>> {
    #[derive(Deserialize)]
    struct KeySet {
        keys: Vec<Value>,
    }
    let request = BuiltRequest {
        method: "GET".into(),
        url: url.to_string(),
        headers: StringMap::new(),
        body: None,
    };
    let options = ClientOptions { timeout: Some(FETCH_TIMEOUT), ..ClientOptions::default() };
    let answer = request.send(&options).await.ok().filter(|answer| answer.is_success())?;
    Some(answer.json::<KeySet>().ok()?.keys)
}
