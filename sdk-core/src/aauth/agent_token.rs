//! The token in which a provider ties an agent's name to its key.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    PublicKey, SignatureRefusal,
    identifiers::Issuer,
    keys::{Jwt, Lifetime},
    refusal::{Checked, require},
};
use crate::Timestamp;

/// The `typ` of an agent token.
pub const TOKEN_TYPE: &str = "aa-agent+jwt";
/// The provider's document under `/.well-known/`, which a token names as `dwk`.
pub const METADATA_DOCUMENT: &str = "aauth-agent.json";

/// The agent that signed a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VerifiedAgent {
    /// Its name, such as `aauth:k7q3@provider.example`. The domain is always its issuer's host.
    pub agent: String,
    /// The provider that vouches for it.
    pub issuer: String,
    /// The thumbprint of the key that signed.
    pub key_thumbprint: String,
    /// When its token ends.
    pub expires_at: Timestamp,
    /// The server of the person behind it, if the token names one.
    pub person_server: Option<String>,
    /// The agent that it works for, if it is a sub-agent.
    pub parent_agent: Option<String>,
    /// What the signature covers. Nothing else in the request is protected.
    pub covered: Vec<String>,
}

/// A token with the right shape, whose signature is still to be checked.
pub(super) struct Unverified<'a> {
    pub(super) jwt: Jwt<'a>,
    pub(super) issuer: Issuer,
    lifetime: Lifetime,
}

/// A token that its provider has signed. Only its times must be checked again at each use.
pub(super) struct Genuine {
    pub(super) agent: VerifiedAgent,
    pub(super) key: PublicKey,
    pub(super) lifetime: Lifetime,
}

impl<'a> Unverified<'a> {
    pub(super) fn parse(token: &'a str) -> Checked<Self> {
        let jwt = Jwt::parse(token, TOKEN_TYPE)?;
        let Jwt { header, claims, .. } = &jwt;
        let issuer = claims["iss"].as_str().and_then(Issuer::parse);
        let issuer = issuer.ok_or_else(|| {
            SignatureRefusal::new("invalid_jwt", "iss is not a server identifier.")
        })?;
        let is_own_agent = |name: &Value| name.as_str().is_some_and(|name| issuer.owns(name));
        let is_server = |name: &Value| name.as_str().is_some_and(super::is_server_identifier);
        for (holds, detail) in [
            (claims["dwk"] == METADATA_DOCUMENT, "dwk must be aauth-agent.json."),
            (header["kid"].is_string(), "The token has no kid."),
            (claims["jti"].is_string(), "The token has no jti."),
            (claims["cnf"]["jwk"].is_object(), "The token has no cnf.jwk."),
            (is_own_agent(&claims["sub"]), "sub is not an agent of its issuer."),
            (
                claims.get("parent_agent").is_none_or(is_own_agent),
                "parent_agent is not an agent of its issuer.",
            ),
            (claims.get("ps").is_none_or(is_server), "ps is not a server identifier."),
        ] {
            require(holds, "invalid_jwt", detail)?;
        }
        Ok(Self { lifetime: jwt.lifetime()?, jwt, issuer })
    }

    /// To be called once the signature has verified.
    pub(super) fn into_genuine(self, now: i64) -> Checked<Genuine> {
        let (claims, lifetime) = (&self.jwt.claims, self.lifetime);
        lifetime.check(now)?;
        let key = PublicKey::from_jwk(&claims["cnf"]["jwk"])?;
        let text = |name: &str| claims[name].as_str().map(str::to_owned);
        let agent = VerifiedAgent {
            agent: text("sub").unwrap_or_default(),
            issuer: self.issuer.as_str().to_owned(),
            key_thumbprint: key.thumbprint(),
            expires_at: Timestamp::from_millis(lifetime.expires.saturating_mul(1000)),
            person_server: text("ps"),
            parent_agent: text("parent_agent"),
            covered: Vec::new(),
        };
        Ok(Genuine { agent, key, lifetime })
    }
}
