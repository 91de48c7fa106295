//! Compact JSON Web Tokens, and the public keys that verify them.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    signature::{self, EcdsaKeyPair, KeyPair, RsaPublicKeyComponents, UnparsedPublicKey},
};
use serde_json::{Value, json};

use crate::{
    http::{Outcome, Refusal},
    keys::digest,
};

/// A token as it came. Nothing in it is true until [`is_signed_by`](Self::is_signed_by) says so.
pub(crate) struct Jwt<'a> {
    pub(crate) header: Value,
    pub(crate) claims: Value,
    signed: &'a str,
    signature: Vec<u8>,
}

impl<'a> Jwt<'a> {
    pub(crate) fn parse(token: &'a str) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let object =
            |part| serde_json::from_slice(&BASE64.decode(part).ok()?).map(Value::Object).ok();
        let signature = BASE64.decode(signature).ok()?;
        Some(Self { header: object(header)?, claims: object(claims)?, signed, signature })
    }

    /// Whether `jwk` made the signature. The header names the algorithm, but the key must fit it,
    /// so neither `none` nor a MAC can pass.
    pub(crate) fn is_signed_by(&self, jwk: &Value) -> bool {
        let allows = |member: &str, value: &Value| jwk.get(member).is_none_or(|own| own == value);
        self.header.get("crit").is_none()
            && allows("alg", &self.header["alg"])
            && allows("use", &json!("sig"))
            && self.verify(jwk).is_some()
    }

    fn verify(&self, jwk: &Value) -> Option<()> {
        let bytes = |member: &str| BASE64.decode(jwk[member].as_str()?).ok();
        let (message, proof) = (self.signed.as_bytes(), &self.signature[..]);
        let curve = |algorithm| {
            let point = [vec![4], bytes("x")?, bytes("y")?].concat();
            UnparsedPublicKey::new(algorithm, point).verify(message, proof).ok()
        };
        let rsa = |algorithm| {
            let key = RsaPublicKeyComponents { n: bytes("n")?, e: bytes("e")? };
            key.verify(algorithm, message, proof).ok()
        };
        match (self.header["alg"].as_str()?, jwk["kty"].as_str()?, jwk["crv"].as_str()) {
            ("ES256", "EC", Some("P-256")) => curve(&signature::ECDSA_P256_SHA256_FIXED),
            ("ES384", "EC", Some("P-384")) => curve(&signature::ECDSA_P384_SHA384_FIXED),
            ("RS256", "RSA", _) => rsa(&signature::RSA_PKCS1_2048_8192_SHA256),
            ("PS256", "RSA", _) => rsa(&signature::RSA_PSS_2048_8192_SHA256),
            ("EdDSA" | "Ed25519", "OKP", Some("Ed25519")) => {
                UnparsedPublicKey::new(&signature::ED25519, bytes("x")?).verify(message, proof).ok()
            }
            _ => None,
        }
    }
}

pub(crate) fn public_jwk(key: &EcdsaKeyPair) -> Value {
    // An uncompressed point: a tag byte, then the two coordinates.
    let point = key.public_key().as_ref();
    let (x, y) = (BASE64.encode(&point[1..33]), BASE64.encode(&point[33..]));
    // The thumbprint of RFC 7638.
    let kid =
        BASE64.encode(digest(&format!(r#"{{"crv":"P-256","kty":"EC","x":"{x}","y":"{y}"}}"#)));
    json!({ "kty": "EC", "crv": "P-256", "x": x, "y": y, "kid": kid, "alg": "ES256", "use": "sig" })
}

pub(crate) fn sign(key: &EcdsaKeyPair, typ: &str, claims: Value) -> Outcome<String> {
    let header = json!({ "alg": "ES256", "typ": typ, "kid": public_jwk(key)["kid"] });
    let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let signature = key.sign(&SystemRandom::new(), signed.as_bytes());
    Ok(format!("{signed}.{}", BASE64.encode(signature.map_err(Refusal::internal)?)))
}
