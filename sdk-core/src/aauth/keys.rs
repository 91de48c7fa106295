//! Ed25519 keys as JWKs, and the JWTs that they sign.

use std::fmt;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    ALGORITHM, SignatureRefusal,
    refusal::{Checked, require},
};
use crate::{Error, ErrorKind, Result, Secret};

/// A key that signs.
#[derive(Clone)]
pub struct PrivateKey(SigningKey);

/// A key that verifies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PrivateKey {
    /// A new random key.
    pub fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|error| Error::new(ErrorKind::Internal, format!("No randomness: {error}")))?;
        Ok(Self::from_seed(&seed))
    }

    /// The key with this seed.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    /// The key in a private JWK, if that is a whole Ed25519 key.
    pub fn from_jwk(jwk: &Value) -> Option<Self> {
        let key = Self::from_seed(&thirty_two_bytes(&jwk["d"])?);
        (jwk["crv"] == ALGORITHM && jwk["x"] == key.public().x()).then_some(key)
    }

    pub(super) fn to_jwk(&self) -> Value {
        let mut jwk = self.public().to_jwk();
        jwk["d"] = BASE64.encode(self.0.as_bytes()).into();
        jwk
    }

    /// Its public half.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(super) fn sign(&self, message: &str) -> [u8; 64] {
        self.0.sign(message.as_bytes()).to_bytes()
    }

    /// A compact JWT of exactly this header and these claims.
    pub fn sign_jwt(&self, header: &Value, claims: &Value) -> Secret {
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64.encode(self.sign(&signed))).into()
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PrivateKey").field(&self.public().thumbprint()).finish()
    }
}

impl PublicKey {
    /// The algorithm is never inferred from the key.
    pub(super) fn from_jwk(jwk: &Value) -> Checked<Self> {
        require(
            jwk["alg"] == ALGORITHM,
            "unsupported_algorithm",
            "The key's alg must be Ed25519.",
        )?;
        let bytes =
            thirty_two_bytes(&jwk["x"]).filter(|_| jwk["kty"] == "OKP" && jwk["crv"] == ALGORITHM);
        let key = bytes.and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
        key.map(Self)
            .ok_or_else(|| SignatureRefusal::new("invalid_key", "The key is not an Ed25519 key."))
    }

    pub(super) fn x(&self) -> String {
        BASE64.encode(self.0.as_bytes())
    }

    /// The key as a JWK.
    pub fn to_jwk(&self) -> Value {
        json!({ "kty": "OKP", "crv": ALGORITHM, "x": self.x(), "alg": ALGORITHM })
    }

    /// Its thumbprint (RFC 7638).
    pub fn thumbprint(&self) -> String {
        BASE64.encode(Sha256::digest(format!(
            r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#,
            self.x()
        )))
    }

    pub(super) fn verifies(&self, message: &str, signature: &[u8]) -> bool {
        let signature = Signature::from_slice(signature);
        signature
            .is_ok_and(|signature| self.0.verify_strict(message.as_bytes(), &signature).is_ok())
    }
}

fn thirty_two_bytes(text: &Value) -> Option<[u8; 32]> {
    BASE64.decode(text.as_str()?).ok()?.try_into().ok()
}

/// A JWT as it came, of the right type and algorithm but not yet verified.
pub(super) struct Jwt<'a> {
    pub(super) header: Value,
    pub(super) claims: Value,
    signed: &'a str,
    signature: Vec<u8>,
}

impl<'a> Jwt<'a> {
    pub(super) fn parse(token: &'a str, typ: &str) -> Checked<Self> {
        let jwt = Self::decode(token)
            .filter(|jwt| jwt.header["typ"] == typ && jwt.header.get("crit").is_none());
        let jwt = jwt.ok_or_else(|| {
            SignatureRefusal::new("invalid_jwt", format!("The token is not a JWT of type {typ}."))
        })?;
        require(
            jwt.header["alg"] == ALGORITHM,
            "unsupported_algorithm",
            "The token's alg must be Ed25519.",
        )?;
        Ok(jwt)
    }

    fn decode(token: &'a str) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let json = |part| serde_json::from_slice(&BASE64.decode(part).ok()?).ok();
        let signature = BASE64.decode(signature).ok()?;
        Some(Self { header: json(header)?, claims: json(claims)?, signed, signature })
    }

    pub(super) fn is_signed_by(&self, key: &PublicKey) -> bool {
        key.verifies(self.signed, &self.signature)
    }

    /// `iat` and `exp`.
    pub(super) fn lifetime(&self) -> Checked<Lifetime> {
        match (self.claims["iat"].as_i64(), self.claims["exp"].as_i64()) {
            (Some(issued), Some(expires)) => Ok(Lifetime { issued, expires }),
            _ => Err(SignatureRefusal::new(
                "invalid_jwt",
                "The token needs iat and exp in whole seconds.",
            )),
        }
    }
}

/// When a token was issued and ends, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub(super) issued: i64,
    pub(super) expires: i64,
}

impl Lifetime {
    pub(super) fn check(self, now: i64) -> Checked<()> {
        require(self.expires > now, "expired_jwt", "The token has expired.")?;
        let is_issued = self.issued <= now.saturating_add(super::WINDOW_SECONDS);
        require(is_issued, "invalid_jwt", "The token's iat is in the future; check the clocks.")
    }
}
