//! Verification for the Go package: one call, with no allocation for a valid request.
//!
//! Go may not pass pointers to its own pointers, so the texts travel in one buffer, each after its
//! length in four little-endian bytes. `bindings-go/internal/native/verify.go` writes it.

use std::{borrow::Cow, cell::Cell, mem::MaybeUninit};

use serde_json::json;
use webhooks_cc::{
    Error, Result, Timestamp,
    providers::{
        Expiry, Forwarded, HeaderLookup, PayPalCertificate, Provider, Verifier, VerifyKey, Webhook,
        check_signature,
    },
};
use webhooks_cc_bridge::{Output, guarded};

use super::{whk_go_event, whk_go_held};
use crate::pointers::{Array, invalid};

/// What to do about PayPal's certificate, or that the request is a forwarded delivery.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[expect(dead_code, reason = "only Go makes them")]
pub enum whk_go_mode {
    /// Download it.
    WHK_GO_DOWNLOAD,
    /// Report its `certificateUrl`.
    WHK_GO_ASK,
    /// It is among the texts.
    WHK_GO_SUPPLIED,
    /// The first text is the kind of delivery, and the report is its JSON.
    WHK_GO_FORWARDED,
}

/// How to judge a request.
#[repr(C)]
pub struct whk_go_terms {
    mode: whk_go_mode,
    has_now: bool,
    has_tolerance: bool,
    ignore_age: bool,
    now: i64,
    tolerance: f64,
}

/// `report` is set unless the request is valid and nothing more needs saying.
#[repr(C)]
pub struct whk_go_verdict {
    has_report: bool,
    report: MaybeUninit<whk_go_event>,
}

#[derive(Clone, Copy)]
struct Texts<'a>(&'a [u8]);

impl<'a> Iterator for Texts<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        self.0 = rest;
        Some(text)
    }
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The names that are read, and their values in the same order.
struct Headers<'a>(&'a [&'a str], Texts<'a>);

impl HeaderLookup for Headers<'_> {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.0.iter().zip(self.1).find(|(known, _)| **known == name).map(|(_, value)| lossy(value))
    }
}

/// Judges a request. The texts are the provider, secret, public key, URL, method and certificate,
/// and then the values of the headers that the provider reads. `keys` replaces the secret.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_verify(
    keys: Option<&whk_go_held>,
    terms: whk_go_terms,
    texts: Array<u8>,
    texts_len: usize,
    body: Array<u8>,
    body_len: usize,
) -> whk_go_verdict {
    let report = guarded(|| {
        let verifier = keys.map(verifier).transpose()?;
        judge(
            verifier,
            &terms,
            Texts(texts.first(texts_len, "texts")?),
            body.first(body_len, "body")?,
        )
    });
    let report = report
        .transpose()
        .map(|json| whk_go_event::done(json.map(|json| Output::Json(json.into()))));
    whk_go_verdict {
        has_report: report.is_some(),
        report: report.map_or(MaybeUninit::zeroed(), MaybeUninit::new),
    }
}

fn verifier(held: &whk_go_held) -> Result<&Verifier> {
    let whk_go_held::Handle(handle) = held else { return Err(invalid("keys", "not an object")) };
    handle.get()
}

fn judge(
    verifier: Option<&Verifier>,
    terms: &whk_go_terms,
    mut texts: Texts,
    body: &[u8],
) -> Result<Option<String>> {
    use whk_go_mode::*;

    let [name, secret, public_key, url, method, pem] =
        std::array::from_fn(|_| texts.next().unwrap_or_default());
    let key = |bytes| str::from_utf8(bytes).map_err(|_| invalid("key", "it is not UTF-8"));
    let (name, url, method) = (lossy(name), lossy(url), lossy(method));
    let is_forwarded = terms.mode == WHK_GO_FORWARDED;
    let headers = Headers(
        if is_forwarded {
            Forwarded::headers_read()
        } else {
            Provider::find(&name)?.headers_read()
        },
        texts,
    );
    let wanted = Cell::new(None);
    let fetch = |url: &str| match terms.mode {
        WHK_GO_DOWNLOAD => PayPalCertificate::download_blocking(url),
        WHK_GO_SUPPLIED => Ok(PayPalCertificate::trusted(&lossy(pem))),
        WHK_GO_ASK | WHK_GO_FORWARDED => {
            wanted.set(Some(url.to_owned()));
            Err(Error::invalid_input("it has not been fetched yet"))
        }
    };
    let webhook = Webhook {
        url: Some(&url),
        method: Some(&method),
        now: terms.has_now.then_some(Timestamp::from_millis(terms.now)),
        expiry: Expiry::new(terms.has_tolerance.then_some(terms.tolerance), terms.ignore_age)?,
        fetch_certificate: Some(&fetch),
        ..Webhook::new(body, &headers)
    };
    if is_forwarded {
        return Ok(Some(Forwarded::verify_named(&name, key(secret)?, &webhook)?.into_owned()));
    }
    let key = VerifyKey { secret: Some(key(secret)?), public_key: Some(key(public_key)?) };
    let check =
        verifier.map_or_else(|| check_signature(&name, key, &webhook), |keys| keys.check(&webhook));
    match wanted.take() {
        Some(url) => Ok(Some(json!({ "certificateUrl": url }).to_string())),
        None => check.map(|check| (!check.valid).then(|| json!(check).to_string())),
    }
}
