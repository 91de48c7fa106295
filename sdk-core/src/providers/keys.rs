//! Keys decoded once, and the digests made with them.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
    prelude::BASE64_STANDARD,
};
use hmac::{Hmac, KeyInit};
use sha1::Sha1;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::refuse;
use crate::Result;

/// The prefix of a Standard Webhooks secret.
pub(super) const WHSEC: &str = "whsec_";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hash {
    Sha1,
    Sha256,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Hex,
    Base64,
}

/// An HMAC that has absorbed its key. A clone starts a new message without repeating that work.
#[derive(Clone)]
pub(super) enum Mac {
    Sha1(Hmac<Sha1>),
    Sha256(Hmac<Sha256>),
}

impl Mac {
    pub fn new(hash: Hash, key: &[u8]) -> Self {
        const ANY_LENGTH: &str = "HMAC takes a key of any length";
        match hash {
            Hash::Sha1 => Self::Sha1(Hmac::new_from_slice(key).expect(ANY_LENGTH)),
            Hash::Sha256 => Self::Sha256(Hmac::new_from_slice(key).expect(ANY_LENGTH)),
        }
    }

    /// The key of a Standard Webhooks secret: its base64, or the text itself if it is not base64.
    pub fn from_whsec(secret: &str) -> Result<Self> {
        let decoded = forgiving_base64(secret.strip_prefix(WHSEC).unwrap_or(secret));
        match decoded.as_deref().unwrap_or(secret.as_bytes()) {
            [] => Err(refuse("empty_key", "The secret decodes to an empty key")
                .with_hint("Copy the whole secret, including what follows whsec_")),
            key => Ok(Self::new(Hash::Sha256, key)),
        }
    }

    /// The HMAC of `parts` joined together.
    pub fn digest<'a>(
        &self,
        parts: impl IntoIterator<Item = &'a [u8]>,
        encoding: Encoding,
    ) -> Digest {
        fn run<'a, M: hmac::Mac + Clone>(
            keyed: &M,
            parts: impl IntoIterator<Item = &'a [u8]>,
            encoding: Encoding,
        ) -> Digest {
            let mut mac = keyed.clone();
            parts.into_iter().for_each(|part| mac.update(part));
            Digest::encode(&mac.finalize().into_bytes(), encoding)
        }
        match self {
            Self::Sha1(keyed) => run(keyed, parts, encoding),
            Self::Sha256(keyed) => run(keyed, parts, encoding),
        }
    }
}

/// An encoded digest, kept on the stack.
pub(super) struct Digest {
    text: [u8; 64],
    length: usize,
    encoding: Encoding,
}

impl Digest {
    /// Encodes a hash of at most 32 bytes.
    pub fn encode(hash: &[u8], encoding: Encoding) -> Self {
        const FITS: &str = "a hash of 32 bytes encodes to at most 64";
        let mut text = [0; 64];
        let length = match encoding {
            Encoding::Hex => {
                hex::encode_to_slice(hash, &mut text[..hash.len() * 2]).expect(FITS);
                hash.len() * 2
            }
            Encoding::Base64 => BASE64_STANDARD.encode_slice(hash, &mut text).expect(FITS),
        };
        Self { text, length, encoding }
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.text[..self.length]).expect("hex and base64 are ASCII")
    }

    /// Compares in constant time, a word at a time. Hex matches in either case.
    pub fn matches(&self, candidate: &str) -> bool {
        if candidate.len() != self.length {
            return false;
        }
        let mut given = [0; 64];
        given[..self.length].copy_from_slice(candidate.as_bytes());
        if self.encoding == Encoding::Hex {
            given.make_ascii_lowercase();
        }
        let words = |text: &[u8; 64]| -> [u64; 8] {
            std::array::from_fn(|index| u64::from_ne_bytes(text.as_chunks().0[index]))
        };
        words(&given).ct_eq(&words(&self.text)).into()
    }
}

/// Decodes base64 as browsers do: white space is skipped and padding is optional.
pub(super) fn forgiving_base64(text: &str) -> Option<Vec<u8>> {
    const UNPADDED: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let mut digits = text.as_bytes().to_vec();
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let padding = match digits[..] {
        _ if !digits.len().is_multiple_of(4) => 0,
        [.., b'=', b'='] => 2,
        [.., b'='] => 1,
        _ => 0,
    };
    UNPADDED.decode(&digits[..digits.len() - padding]).ok()
}

/// PEM without the BOM, indentation and escaped line breaks that files and variables give it.
pub(super) fn tidy_pem(pem: &str) -> Vec<u8> {
    let lines: Vec<_> =
        pem.lines().flat_map(|line| line.split("\\n")).map(crate::json::trim).collect();
    lines.join("\n").into_bytes()
}
