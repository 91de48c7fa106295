//! Random values, and the secrets that a server keeps for life.

use hmac::{Hmac, KeyInit, Mac};
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair},
};
use sha2::{Digest, Sha256};
use webhooks_cc::Timestamp;

use crate::{
    http::{Outcome, Refusal},
    store::Db,
};

const BASE62: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// What is stored in place of a token.
pub(crate) type TokenDigest = [u8; 32];

pub(crate) fn digest(token: &str) -> TokenDigest {
    Sha256::digest(token).into()
}

pub(crate) fn hmac_sha256(key: &[u8], message: &str) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().into()
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides random bytes");
    bytes
}

/// `length` uniformly random digits in base `radix`: 10 for digits, 36 for a slug, 62 for a token.
pub(crate) fn random_text(radix: usize, length: usize) -> String {
    std::iter::repeat_with(random_bytes::<64>)
        .flatten()
        .map(usize::from)
        .filter(|&byte| byte < 256 - 256 % radix)
        .map(|byte| char::from(BASE62[byte % radix]))
        .take(length)
        .collect()
}

pub(crate) fn random_token(prefix: &str) -> String {
    format!("{prefix}{}", random_text(62, 32))
}

pub(crate) fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// The ES256 key that is stored under `name`, made on first use.
pub(crate) fn signing_key(db: &Db, name: &str) -> Outcome<EcdsaKeyPair> {
    let random = SystemRandom::new();
    let pkcs8 = db.setting_or_else(name, || {
        let key = EcdsaKeyPair::generate_pkcs8(&ES256, &random).map_err(Refusal::internal)?;
        Ok(key.as_ref().to_vec())
    })?;
    EcdsaKeyPair::from_pkcs8(&ES256, &pkcs8, &random).map_err(Refusal::internal)
}

/// An id that sorts by time. A large index takes these at its end, and random ones far slower.
pub(crate) fn new_ordered_id(now: Timestamp) -> String {
    let millis = now.as_millis().unsigned_abs();
    uuid::Builder::from_unix_timestamp_millis(millis, &random_bytes()).into_uuid().to_string()
}

pub(crate) struct Keys {
    root: [u8; 32],
    /// Signs identity assertions.
    pub(crate) signing: EcdsaKeyPair,
}

impl Keys {
    /// Reads the keys, making them on the first start.
    pub(crate) fn load(db: &Db) -> Outcome<Self> {
        let root = db.setting_or_else("root_secret", || Ok(random_bytes::<32>()))?;
        Ok(Self { root, signing: signing_key(db, "signing_key")? })
    }

    /// The same 32 base62 characters for `purpose` on every start, though they are never stored.
    pub(crate) fn derive(&self, purpose: &str) -> String {
        let bytes = hmac_sha256(&self.root, purpose);
        bytes.iter().map(|&byte| char::from(BASE62[usize::from(byte) % 62])).collect()
    }
}
