//! Verification for hosts in which each argument costs a good part of what the hash does, and so
//! the request travels in one buffer.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0 | The mode: [`DOWNLOAD`], [`ASK`], [`SUPPLIED`] or [`FORWARDED`] |
//! | 1 | The flags below |
//! | 2 to 3 | The number of texts |
//! | 8 to 15, 16 to 23 | `now` in epoch milliseconds and the tolerance in seconds, as floats |
//! | Four for each text | Its length |
//! | The rest | The texts |
//!
//! Numbers are little-endian. The texts are the provider, secret, public key, URL, method and
//! certificate; the value of each header that `verify.headersRead` lists, as far as the host likes;
//! and last the body. An empty text is a missing one.

use std::{borrow::Cow, cell::Cell};

use serde_json::{Value, json};
use webhooks_cc::{
    Error, Result, Timestamp,
    json::lossy,
    providers::{
        Expiry, Forwarded, HeaderLookup, PayPalCertificate, Payload, Provider, Verifier, VerifyKey,
        Webhook, check_signature,
    },
};

use crate::{AnyHandle, guarded};

/// Download PayPal's certificate, blocking the thread.
const DOWNLOAD: u8 = 0;
/// Report its `certificateUrl`, so that the host can fetch it and call again.
const ASK: u8 = 1;
/// It is among the texts.
const SUPPLIED: u8 = 2;
/// The request is a forwarded delivery of the kind that stands in place of the provider.
const FORWARDED: u8 = 3;

const HAS_NOW: u8 = 1;
const HAS_TOLERANCE: u8 = 2;
const IGNORES_AGE: u8 = 4;
const BODY_IS_TEXT: u8 = 8;
/// The body is the JSON of what a framework parsed.
const BODY_IS_PARSED: u8 = 16;

/// Judges a packed request. `body` replaces the one in the buffer, and `keys` the secret.
///
/// A valid request gives nothing. Otherwise the result is the JSON of a failed check, of a
/// `certificateUrl`, or of a forwarded delivery.
pub fn verify_packed(
    packed: &[u8],
    body: Option<&[u8]>,
    keys: Option<&AnyHandle>,
) -> Result<Option<String>> {
    guarded(|| {
        let request = Packed::read(packed)
            .ok_or_else(|| Error::invalid_input("The packed request is cut short"))?;
        request.judge(body.unwrap_or(request.body), keys.map(AnyHandle::get).transpose()?)
    })
}

#[derive(Clone, Copy)]
struct Texts<'a> {
    lengths: &'a [[u8; 4]],
    bytes: &'a [u8],
}

impl<'a> Iterator for Texts<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(*self.lengths.split_off_first()?);
        self.bytes.split_off(..length as usize)
    }
}

/// The names that are read, and their values in the same order.
struct Headers<'a>(&'a [&'a str], Texts<'a>);

impl HeaderLookup for Headers<'_> {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.0.iter().zip(self.1).find(|(known, _)| **known == name).map(|(_, value)| lossy(value))
    }
}

struct Packed<'a> {
    mode: u8,
    flags: u8,
    now: f64,
    tolerance: f64,
    /// All but the body.
    texts: Texts<'a>,
    body: &'a [u8],
}

impl<'a> Packed<'a> {
    fn read(packed: &'a [u8]) -> Option<Self> {
        let (head, rest) = packed.split_first_chunk::<24>()?;
        let count = usize::from(u16::from_le_bytes([head[2], head[3]]));
        let (lengths, bytes) = rest.split_at_checked(4 * count)?;
        let all = Texts { lengths: lengths.as_chunks().0, bytes };
        let float = |index: usize| f64::from_le_bytes(head.as_chunks().0[index]);
        Some(Self {
            mode: head[0],
            flags: head[1],
            now: float(1),
            tolerance: float(2),
            body: { all }.nth(count.checked_sub(1)?)?,
            texts: Texts { lengths: &all.lengths[..count - 1], bytes },
        })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn judge(&self, body: &[u8], verifier: Option<&Verifier>) -> Result<Option<String>> {
        let mut texts = self.texts;
        let [name, secret, public_key, url, method, pem] =
            std::array::from_fn(|_| texts.next().unwrap_or_default());
        let (name, url, method) = (lossy(name), lossy(url), lossy(method));
        let names = match self.mode {
            FORWARDED => Forwarded::headers_read(),
            _ => Provider::find(&name)?.headers_read(),
        };
        let parsed: Value;
        let body = if self.has(BODY_IS_PARSED) {
            parsed = serde_json::from_slice(body).unwrap_or_default();
            Payload::Parsed(&parsed)
        } else if self.has(BODY_IS_TEXT) && body.starts_with("\u{feff}".as_bytes()) {
            // Only a BOM makes text differ from bytes, so other text is spared a pass over it.
            str::from_utf8(body).map_or(Payload::Bytes(body), Payload::Text)
        } else {
            Payload::Bytes(body)
        };
        let wanted = Cell::new(None);
        let fetch = |url: &str| match self.mode {
            DOWNLOAD => PayPalCertificate::download_blocking(url),
            SUPPLIED => Ok(PayPalCertificate::trusted(&lossy(pem))),
            mode => {
                wanted.set((mode == ASK).then(|| url.to_owned()));
                Err(Error::invalid_input("it has not been fetched"))
            }
        };
        let webhook = Webhook {
            body,
            headers: &Headers(names, texts),
            url: Some(&url),
            method: Some(&method),
            now: self.has(HAS_NOW).then_some(Timestamp::from_millis(self.now as i64)),
            expiry: Expiry::new(
                self.has(HAS_TOLERANCE).then_some(self.tolerance),
                self.has(IGNORES_AGE),
            )?,
            fetch_certificate: Some(&fetch),
        };
        let key =
            |bytes| str::from_utf8(bytes).map_err(|_| Error::invalid_input("The key is not UTF-8"));
        if self.mode == FORWARDED {
            return Ok(Some(Forwarded::verify_named(&name, key(secret)?, &webhook)?.into_owned()));
        }
        let key = VerifyKey { secret: Some(key(secret)?), public_key: Some(key(public_key)?) };
        let check = verifier
            .map_or_else(|| check_signature(&name, key, &webhook), |keys| keys.check(&webhook));
        match wanted.take() {
            Some(url) => Ok(Some(json!({ "certificateUrl": url }).to_string())),
            None => check.map(|check| (!check.valid).then(|| json!(check).to_string())),
        }
    }
}
