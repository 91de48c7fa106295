//! Discord and SendGrid sign the timestamp and the body with a private key.

use ring::signature::{ECDSA_P256_SHA256_ASN1, ED25519, UnparsedPublicKey, VerificationAlgorithm};
use rustls::pki_types::{SubjectPublicKeyInfoDer, pem::PemObject};
use x509_cert::{der::Decode, spki::SubjectPublicKeyInfoRef};

use super::{Key, required};
use crate::{
    json,
    providers::{
        Webhook,
        expiry::Unit,
        keys::{forgiving_base64, tidy_pem},
        verdict::{Failure, Verdict},
    },
};

pub struct PublicKeyScheme {
    pub signature: &'static str,
    pub time: &'static str,
    algorithm: &'static dyn VerificationAlgorithm,
    decode: fn(&str) -> Option<Vec<u8>>,
}

pub static DISCORD: PublicKeyScheme = PublicKeyScheme {
    signature: "x-signature-ed25519",
    time: "x-signature-timestamp",
    algorithm: &ED25519,
    decode: |text| hex::decode(text).ok(),
};

pub static SENDGRID: PublicKeyScheme = PublicKeyScheme {
    signature: "x-twilio-email-event-webhook-signature",
    time: "x-twilio-email-event-webhook-timestamp",
    algorithm: &ECDSA_P256_SHA256_ASN1,
    decode: forgiving_base64,
};

impl PublicKeyScheme {
    pub fn headers(&self) -> [&'static str; 2] {
        [self.signature, self.time]
    }

    pub fn judge(&self, keys: &[Key], webhook: &Webhook) -> Verdict {
        let body = webhook.body.bytes()?;
        let signature = required(webhook, self.signature)?;
        let time = required(webhook, self.time)?;
        let signature = (self.decode)(json::trim(&signature))
            .ok_or(Failure::MalformedHeader(self.signature))?;
        let message = [time.as_bytes(), body].concat();
        let mut keys = keys.iter().filter_map(Key::bytes);
        if !keys.any(|key| {
            UnparsedPublicKey::new(self.algorithm, key).verify(&message, &signature).is_ok()
        }) {
            return Err(Failure::Mismatch.into());
        }
        webhook.check_age(&time, Unit::Seconds)
    }
}

pub fn discord_key(text: &str) -> Result<Vec<u8>, Failure> {
    let key = hex::decode(json::trim(text)).ok().filter(|key| key.len() == 32);
    key.ok_or(Failure::InvalidKey("a Discord public key: 64 hex digits"))
}

/// Takes the base64 that SendGrid shows, or the same key in PEM.
pub fn sendgrid_key(text: &str) -> Result<Vec<u8>, Failure> {
    let text = json::trim(text);
    let pem = SubjectPublicKeyInfoDer::from_pem_slice(&tidy_pem(text)).ok();
    let der = pem.map(|der| der.to_vec()).or_else(|| forgiving_base64(text));
    let point = der.and_then(|der| key_bits(&der)).filter(|point| point.len() == 65);
    point.ok_or(Failure::InvalidKey("a SendGrid verification key: a P-256 public key in base64"))
}

/// The key inside a DER `SubjectPublicKeyInfo`, in the form that `ring` takes.
pub fn key_bits(der: &[u8]) -> Option<Vec<u8>> {
    Some(SubjectPublicKeyInfoRef::from_der(der).ok()?.subject_public_key.as_bytes()?.to_vec())
}
