//! Signing with a test's own private key, for the providers that keep theirs to themselves.

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::{
    rand::SystemRandom,
    signature::{
        ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, Ed25519KeyPair, RSA_PKCS1_SHA256, RsaKeyPair,
    },
};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};

use super::{keys::tidy_pem, refuse};
use crate::{Error, Result, json};

fn read_pem(text: &str) -> Option<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_slice(&tidy_pem(text)).ok()
}

fn unusable(expected: &str, algorithm: &str) -> Error {
    refuse("invalid_key", format!("The private key is not {expected}"))
        .with_hint(format!("Make one with: openssl genpkey -algorithm {algorithm}"))
}

/// Discord's signature. The key is PEM, or in hex the seed with or without the public key after it.
pub(super) fn ed25519(key: &str, message: &[u8]) -> Result<String> {
    let pair = match hex::decode(json::trim(key)) {
        Ok(bytes) if bytes.len() == 64 => {
            Ed25519KeyPair::from_seed_and_public_key(&bytes[..32], &bytes[32..]).ok()
        }
        Ok(seed) => Ed25519KeyPair::from_seed_unchecked(&seed).ok(),
        Err(_) => read_pem(key)
            .and_then(|der| Ed25519KeyPair::from_pkcs8_maybe_unchecked(der.secret_der()).ok()),
    };
    let pair = pair
        .ok_or_else(|| unusable("an Ed25519 key in PKCS#8 PEM, or its seed in hex", "ed25519"))?;
    Ok(hex::encode(pair.sign(message)))
}

/// SendGrid's signature.
pub(super) fn ecdsa(key: &str, message: &[u8]) -> Result<String> {
    let random = SystemRandom::new();
    let signature = read_pem(key).and_then(|der| {
        let pair =
            EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, der.secret_der(), &random);
        pair.ok()?.sign(&random, message).ok()
    });
    let refusal = || unusable("a P-256 key in PKCS#8 PEM", "EC -pkeyopt ec_paramgen_curve:P-256");
    signature.map(|signature| BASE64_STANDARD.encode(signature)).ok_or_else(refusal)
}

/// PayPal's signature.
pub(super) fn rsa(key: &str, message: &[u8]) -> Result<String> {
    let signature = read_pem(key).and_then(|der| {
        let pair = match &der {
            PrivateKeyDer::Pkcs1(_) => RsaKeyPair::from_der(der.secret_der()).ok()?,
            _ => RsaKeyPair::from_pkcs8(der.secret_der()).ok()?,
        };
        let mut signature = vec![0; pair.public().modulus_len()];
        pair.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature).ok()?;
        Some(BASE64_STANDARD.encode(signature))
    });
    signature.ok_or_else(|| unusable("an RSA key of 2048 to 4096 bits in PEM", "RSA"))
}
