//! A provider's check that a caller holds a key.

use serde_json::{Map, Value};

use super::{
    Message, PublicKey, SignatureRefusal,
    keys::Jwt,
    received::Received,
    refusal::{Checked, require},
};
use crate::Timestamp;

const MAX_NAMING_SECONDS: i64 = 300;

/// The keys that a request to a provider has shown to be its sender's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProvenKey {
    /// The key that is the agent's identity.
    pub durable: PublicKey,
    /// The other key that signed, if the durable one named it in a JWT (`jkt-jwt`).
    pub named: Option<PublicKey>,
    /// The `jti` of that JWT, which a provider takes once.
    pub naming_id: Option<String>,
}

/// Verifies a request that is signed under `hwk` or `jkt-jwt` for one of `authorities`.
pub fn verify_key_holder(
    request: &Message,
    authorities: &[String],
    now: Timestamp,
) -> Result<ProvenKey, SignatureRefusal> {
    let signature = Received::read(request, &[], now.as_secs())?;
    let proven = match signature.scheme(&["hwk", "jkt-jwt"])? {
        "hwk" => ProvenKey { durable: inline_key(&signature)?, named: None, naming_id: None },
        _ => named_key(signature.key_parameter("jwt").unwrap_or_default(), now.as_secs())?,
    };
    signature.verify(request, &proven.named.unwrap_or(proven.durable), authorities)?;
    Ok(proven)
}

fn inline_key(signature: &Received) -> Checked<PublicKey> {
    let member = |name: &str| Some((name.to_owned(), signature.key_parameter(name)?.into()));
    let jwk: Option<Map<_, _>> = ["kty", "crv", "x", "alg"].into_iter().map(member).collect();
    let jwk =
        jwk.ok_or_else(|| SignatureRefusal::new("invalid_key", "hwk needs kty, crv, x and alg."))?;
    PublicKey::from_jwk(&Value::Object(jwk))
}

fn named_key(token: &str, now: i64) -> Checked<ProvenKey> {
    let jwt = Jwt::parse(token, "jkt-s256+jwt")?;
    let durable = PublicKey::from_jwk(&jwt.header["jwk"])?;
    let is_own = jwt.claims["iss"] == format!("urn:jkt:sha-256:{}", durable.thumbprint());
    require(
        is_own && jwt.is_signed_by(&durable),
        "invalid_jwt",
        "The naming JWT is not its key's own.",
    )?;
    let lifetime = jwt.lifetime()?;
    lifetime.check(now)?;
    let is_short = lifetime.expires.saturating_sub(lifetime.issued) <= MAX_NAMING_SECONDS;
    require(is_short, "invalid_jwt", "A naming JWT may last 300 s at most.")?;
    Ok(ProvenKey {
        durable,
        named: Some(PublicKey::from_jwk(&jwt.claims["cnf"]["jwk"])?),
        naming_id: jwt.claims["jti"].as_str().map(str::to_owned),
    })
}
