//! Verifying signatures over the caller's own memory. Nothing here starts a thread, unless PayPal's
//! certificate has to be downloaded.

use std::{borrow::Cow, mem::MaybeUninit};

use serde_json::json;
use webhooks_cc::{
    Result, Timestamp,
    providers::{
        self, Expiry, Forwarded, HeaderLookup, PayPalCertificate, SignatureCheck, Verifier, Webhook,
    },
};
use webhooks_cc_bridge::Output;

use crate::{
    call::call,
    error::{attempt, whk_error},
    generated::models::{whk_relayed_request_info, whk_signature_check},
    options::whk_bytes,
    pointers::{Array, OwnedText, Text, required},
    results::Received,
};

/// A received request, and the terms on which to judge it. Zero is the default of every member.
#[repr(C)]
pub struct whk_webhook {
    /// The body exactly as it arrived.
    body: whk_bytes,
    /// Names and values in turn, and then NULL. Names match in any case.
    headers: Array<Text>,
    /// The URL that the provider called, for Twilio, Square and HubSpot.
    url: Text,
    /// The HTTP method, for HubSpot. The default is POST.
    method: Text,
    /// The moment to measure age from, in epoch milliseconds. The default is the clock.
    now: i64,
    /// How far a signed timestamp may be from `now`. The default is 300.
    tolerance_seconds: f64,
    /// Accept a signature of any age, and so a replayed request too.
    ignore_age: bool,
    /// PayPal's certificate in PEM, which is trusted. By default it is downloaded.
    certificate: Text,
}

/// A sender can put any bytes into a header, so they are not refused for not being UTF-8.
impl HeaderLookup for Array<Text> {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut texts = self.before_null().filter_map(Text::bytes);
        while let Some((key, value)) = texts.next().and_then(|key| Some((key, texts.next()?))) {
            if key.eq_ignore_ascii_case(name.as_bytes()) {
                return Some(String::from_utf8_lossy(value));
            }
        }
        None
    }
}

fn judge<T>(webhook: Option<&whk_webhook>, run: impl FnOnce(&Webhook) -> Result<T>) -> Result<T> {
    let given = required("webhook", webhook)?;
    let lossy = |text| Text::bytes(text).map(String::from_utf8_lossy);
    let (url, method, pem) = (lossy(&given.url), lossy(&given.method), lossy(&given.certificate));
    let fetch = |url: &str| match &pem {
        Some(pem) => Ok(PayPalCertificate::trusted(pem)),
        None => PayPalCertificate::download_blocking(url),
    };
    let tolerance = Some(given.tolerance_seconds).filter(|seconds| *seconds != 0.0);
    run(&Webhook {
        url: url.as_deref(),
        method: method.as_deref(),
        now: (given.now != 0).then_some(Timestamp::from_millis(given.now)),
        expiry: Expiry::new(tolerance, given.ignore_age)?,
        fetch_certificate: Some(&fetch),
        ..Webhook::new(given.body.read("body")?, &given.headers)
    })
}

/// Like `call`, for a result that needs no JSON.
fn give<T: Default>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T>,
) -> Option<Box<whk_error>> {
    let mut result = T::default();
    let error = attempt(|| work().map(|value| result = value));
    if let Some(out) = out {
        out.write(result);
    }
    error
}

/// A verdict that is thrown away would make "no error" look like "valid", so it cannot be.
fn give_verdict(
    out: Option<&mut MaybeUninit<bool>>,
    work: impl FnOnce() -> Result<bool>,
) -> Option<Box<whk_error>> {
    let has_out = out.is_some().then_some(());
    give(out, || required("out", has_out).and_then(|()| work()))
}

fn give_check(
    out: Option<&mut MaybeUninit<impl Received>>,
    work: impl FnOnce() -> Result<SignatureCheck>,
) -> Option<Box<whk_error>> {
    call(out, |_| Ok(Output::Json(json!(work()?).to_string().into())))
}

fn key(text: &Text) -> Result<&str> {
    Ok(text.optional("key")?.unwrap_or_default())
}

/// Tells whether a request carries a fresh, genuine signature of a provider. `key` is the secret, or
/// the public key for Discord and SendGrid, or the webhook id for PayPal.
///
/// A request that fails gives false and no error: errors are for mistakes in the call, and for a
/// certificate that cannot be downloaded. `out` is false after an error.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verify_signature(
    provider: Text,
    key: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<whk_error>> {
    give_verdict(out, || {
        judge(webhook, |webhook| {
            providers::verify_signature(provider.required("provider")?, self::key(&key)?, webhook)
        })
    })
}

/// Like `whk_verify_signature`, but says why a request fails.
#[unsafe(no_mangle)]
pub extern "C" fn whk_check_signature(
    provider: Text,
    key: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<Option<Box<whk_signature_check>>>>,
) -> Option<Box<whk_error>> {
    give_check(out, || {
        judge(webhook, |webhook| {
            providers::check_signature(provider.required("provider")?, self::key(&key)?, webhook)
        })
    })
}

/// Verifies many requests with keys that are decoded once. Threads can share it.
pub struct whk_verifier(Verifier);

/// Makes a verifier from keys that end with NULL. Any one of them is enough, so an old and a new
/// secret can overlap during a rotation.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verifier_new(
    provider: Text,
    keys: Array<Text>,
    out: Option<&mut MaybeUninit<Option<Box<whk_verifier>>>>,
) -> Option<Box<whk_error>> {
    give(out, || {
        let verifier = Verifier::new(
            provider.required("provider")?,
            keys.until_null("keys")?.unwrap_or_default(),
        )?;
        Ok(Some(Box::new(whk_verifier(verifier))))
    })
}

/// Like `whk_verify_signature`, with the verifier's keys.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verifier_verify(
    verifier: Option<&whk_verifier>,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<whk_error>> {
    give_verdict(out, || {
        judge(webhook, |webhook| required("verifier", verifier)?.0.verify(webhook))
    })
}

/// Like `whk_check_signature`, with the verifier's keys.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verifier_check(
    verifier: Option<&whk_verifier>,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<Option<Box<whk_signature_check>>>>,
) -> Option<Box<whk_error>> {
    give_check(out, || judge(webhook, |webhook| required("verifier", verifier)?.0.check(webhook)))
}

/// Frees a verifier.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verifier_free(verifier: Option<Box<whk_verifier>>) {
    drop(verifier);
}

/// The URL of the certificate that a PayPal request needs, for a caller who fetches it. It is NULL
/// if the request is invalid without one, as when its URL is not PayPal's.
#[unsafe(no_mangle)]
pub extern "C" fn whk_paypal_certificate_url(
    headers: Array<Text>,
    out: Option<&mut MaybeUninit<OwnedText>>,
) -> Option<Box<whk_error>> {
    give(out, || {
        providers::paypal_certificate_url(&headers).map_or(Ok(OwnedText::default()), OwnedText::new)
    })
}

fn forwarded(
    kind: Forwarded,
    secret: &Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<OwnedText>>,
) -> Option<Box<whk_error>> {
    give(out, || judge(webhook, |webhook| OwnedText::new(&*kind.verify(key(secret)?, webhook)?)))
}

/// Verifies an email that webhooks.cc forwarded, and gives the JSON of its `email.received` event.
///
/// A delivery that fails is an error of the kind `WHK_VERIFICATION`, with the code
/// `missing_headers`, `timestamp_out_of_range`, `invalid_signature` or `invalid_payload`.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verify_forwarded_email(
    secret: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<OwnedText>>,
) -> Option<Box<whk_error>> {
    forwarded(Forwarded::Email, &secret, webhook, out)
}

/// Like `whk_verify_forwarded_email`, for a `request.received` event.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verify_forwarded_request(
    secret: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<OwnedText>>,
) -> Option<Box<whk_error>> {
    forwarded(Forwarded::Request, &secret, webhook, out)
}

/// Like `whk_verify_forwarded_email`, for any JSON.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verify_forwarded_json(
    secret: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<OwnedText>>,
) -> Option<Box<whk_error>> {
    forwarded(Forwarded::Json, &secret, webhook, out)
}

/// Verifies a request that was forwarded as received. Retries keep its time, so any age passes.
#[unsafe(no_mangle)]
pub extern "C" fn whk_verify_relayed_request(
    secret: Text,
    webhook: Option<&whk_webhook>,
    out: Option<&mut MaybeUninit<Option<Box<whk_relayed_request_info>>>>,
) -> Option<Box<whk_error>> {
    call(out, |_| {
        let info =
            judge(webhook, |webhook| providers::verify_relayed_request(key(&secret)?, webhook))?;
        Ok(Output::Json(json!(info).to_string().into()))
    })
}
