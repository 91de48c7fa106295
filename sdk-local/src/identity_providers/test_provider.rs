//! An identity provider for users' own tests.

use std::{fmt, sync::Arc};

use ring::signature::EcdsaKeyPair;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use webhooks_cc::{Error, Result, Secret, SendOptions, Timestamp, build_request};

use super::{ASSERTION_TYP, EVENT_TYP, EVENTS_PATH, REVOKED_EVENT, TrustedProvider};
use crate::{
    LocalServer,
    clock::MINUTE,
    jwt,
    keys::{new_id, signing_key},
};

const ISSUER: &str = "https://identity-provider.test";

/// How a minted assertion differs from a plain valid one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AssertionOptions {
    /// The provider's id for the person. Default: their email address.
    pub subject: Option<String>,
    /// When they signed in at the provider. Default: now.
    pub signed_in_at: Option<Timestamp>,
    /// Claims to add or replace, such as `aud`; null removes one.
    pub claims: Map<String, Value>,
}

/// An identity provider that its local server trusts, and that vouches for anyone.
#[derive(Clone)]
pub struct TestIdentityProvider {
    server: LocalServer,
    key: Arc<EcdsaKeyPair>,
}

impl LocalServer {
    /// Trusts an identity provider from now on, in place of any other with that issuer.
    pub fn trust_provider(&self, provider: TrustedProvider) -> Result<()> {
        self.live_app()?.trusted_providers.add(provider)
    }

    /// An identity provider for tests, which this server trusts from now on.
    pub fn identity_provider(&self) -> Result<TestIdentityProvider> {
        let key = signing_key(&self.live_app()?.db(), "test_provider_key")?;
        let jwks = Some(Map::from_iter([("keys".into(), json!([jwt::public_jwk(&key)]))]));
        self.trust_provider(TrustedProvider { issuer: ISSUER.into(), jwks, jwks_uri: None })?;
        Ok(TestIdentityProvider { server: self.clone(), key: Arc::new(key) })
    }
}

impl TestIdentityProvider {
    /// The `iss` of its tokens.
    pub fn issuer(&self) -> &'static str {
        ISSUER
    }

    /// An ID-JAG for the person with this address, good once and for five minutes.
    pub fn mint(&self, email: &str, options: AssertionOptions) -> Result<Secret> {
        let now = self.server.now();
        let mut claims = self.claims(options.subject.as_deref().unwrap_or(email));
        claims.extend([
            ("exp".into(), json!((now + 5 * MINUTE).as_secs())),
            ("auth_time".into(), json!(options.signed_in_at.unwrap_or(now).as_secs())),
            ("email".into(), json!(email)),
            ("email_verified".into(), json!(true)),
        ]);
        claims.extend(options.claims);
        claims.retain(|_, claim| !claim.is_null());
        Ok(jwt::sign(&self.key, ASSERTION_TYP, claims.into())?.into())
    }

    /// Sends the server a revocation event, which ends every credential of that subject.
    pub async fn revoke(&self, subject: &str) -> Result<()> {
        let mut claims = self.claims(subject);
        claims.insert("events".into(), json!({ REVOKED_EVENT: {} }));
        let mut event = SendOptions::body(jwt::sign(&self.key, EVENT_TYP, claims.into())?);
        event.headers.insert("content-type".into(), format!("application/{EVENT_TYP}"));
        let request = build_request(&format!("{}{EVENTS_PATH}", self.server.base_url()), &event)?;
        let answer = request.send(&self.server.client_options()).await?;
        let refusal = || Error::invalid_input(format!("The event was refused: {}", answer.text()));
        answer.is_success().then_some(()).ok_or_else(refusal)
    }

    fn claims(&self, subject: &str) -> Map<String, Value> {
        Map::from_iter([
            ("iss".into(), json!(ISSUER)),
            ("aud".into(), json!(format!("{}/api/", self.server.base_url()))),
            ("sub".into(), json!(subject)),
            ("jti".into(), json!(new_id())),
            ("iat".into(), json!(self.server.now().as_secs())),
        ])
    }
}

impl fmt::Debug for TestIdentityProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestIdentityProvider").field("issuer", &ISSUER).finish_non_exhaustive()
    }
}
