//! Verification over borrowed bytes. `src/verify/native.ts` declares these functions.

#![expect(
    clippy::too_many_arguments,
    reason = "reading an object's members costs more than the hash"
)]

use std::{borrow::Cow, cell::Cell};

use napi::{
    Env, Task,
    bindgen_prelude::{AsyncTask, External},
};
use napi_derive::napi;
use serde_json::{Value, json};
use webhooks_cc::{
    Error, Result, Timestamp,
    providers::{
        self, Expiry, Forwarded, PayPalCertificate, Payload, PickedHeaders, Provider, Verifier,
        VerifyKey, Webhook,
    },
};

use crate::{Code, throw};

/// PayPal's certificate, or why it could not be had.
#[napi]
pub struct Fetched {
    outcome: Result<PayPalCertificate>,
}

/// Decodes the keys of a `Verifier`, and refuses its tolerance if that is unusable.
#[napi(catch_unwind)]
pub fn decode_keys(
    provider: String,
    keys: Vec<String>,
    tolerance: Option<f64>,
) -> napi::Result<External<Verifier>, Code> {
    Expiry::new(tolerance, false)
        .and_then(|_| Verifier::new(&provider, &keys))
        .map(External::new)
        .map_err(throw)
}

/// Gives nothing for a valid request. Otherwise it gives the JSON of the failed check, or of the
/// `certificateUrl` to fetch before calling again.
#[napi(catch_unwind)]
pub fn judge(
    provider: String,
    keys: Option<&External<Verifier>>,
    secret: Option<String>,
    public_key: Option<String>,
    bytes: Option<&[u8]>,
    text: Option<String>,
    headers: String,
    url: Option<String>,
    method: Option<String>,
    now: Option<f64>,
    tolerance: Option<f64>,
    ignore_age: bool,
    certificate: Option<&Fetched>,
) -> napi::Result<Option<String>, Code> {
    let wanted = Cell::new(None);
    let fetch = |url: &str| match certificate {
        Some(fetched) => fetched.outcome.clone(),
        None => {
            wanted.set(Some(url.to_owned()));
            Err(Error::invalid_input("it has not been fetched yet"))
        }
    };
    let check = Provider::find(&provider).and_then(|row| {
        let sent = Sent { bytes, text, headers, now, expiry: Expiry::new(tolerance, ignore_age)? };
        sent.read(row.headers_read(), |webhook| {
            let (url, method) = (url.as_deref(), method.as_deref());
            let webhook = Webhook { url, method, fetch_certificate: Some(&fetch), ..webhook };
            let key = VerifyKey { secret: secret.as_deref(), public_key: public_key.as_deref() };
            keys.map_or_else(
                || providers::check_signature(&provider, key, &webhook),
                |keys| keys.check(&webhook),
            )
        })
    });
    match wanted.take() {
        Some(url) => Ok(Some(json!({ "certificateUrl": url }).to_string())),
        None => check.map(|check| (!check.valid).then(|| json!(check).to_string())).map_err(throw),
    }
}

/// Gives the JSON text of a forwarded delivery, or for `relayed` that of its description.
#[napi(catch_unwind)]
pub fn forwarded(
    kind: String,
    secret: String,
    bytes: Option<&[u8]>,
    text: Option<String>,
    headers: String,
    now: Option<f64>,
    tolerance: Option<f64>,
    ignore_age: bool,
) -> napi::Result<String, Code> {
    let sent = Sent {
        bytes,
        text,
        headers,
        now,
        expiry: Expiry::new(tolerance, ignore_age).map_err(throw)?,
    };
    let verify =
        |webhook: Webhook| Forwarded::verify_named(&kind, &secret, &webhook).map(Cow::into_owned);
    sent.read(Forwarded::headers_read(), verify).map_err(throw)
}

/// The text that PayPal signs.
#[napi(catch_unwind)]
pub fn paypal_message(body: &[u8], id: String, time: String, webhook_id: String) -> String {
    providers::build_paypal_transmission_message(body, &id, &time, &webhook_id)
}

/// A request as JavaScript passes it.
struct Sent<'a> {
    bytes: Option<&'a [u8]>,
    /// The body as text, or with `bytes` present the JSON of a body that has been parsed.
    text: Option<String>,
    /// The values of the headers that are read, each ended by NUL.
    headers: String,
    now: Option<f64>,
    expiry: Expiry,
}

impl Sent<'_> {
    fn read<T>(&self, names: &[&str], run: impl FnOnce(Webhook) -> T) -> T {
        let parsed: Value;
        let body = match (self.bytes, &self.text) {
            (Some(_), Some(json)) => {
                parsed = serde_json::from_str(json).unwrap_or_default();
                Payload::Parsed(&parsed)
            }
            (None, Some(text)) => Payload::Text(text),
            (bytes, None) => Payload::Bytes(bytes.unwrap_or_default()),
        };
        let values: Vec<_> = self.headers.split_terminator('\0').collect();
        let headers = PickedHeaders { names, values: &values };
        let now = self.now.map(|millis| Timestamp::from_millis(millis as i64));
        run(Webhook { now, expiry: self.expiry, ..Webhook::new(body, &headers) })
    }
}

/// The outcome of a user's `fetchCertificate`: its PEM, or the message of its failure.
#[napi(catch_unwind)]
pub fn supplied_certificate(succeeded: bool, text: String) -> Fetched {
    let outcome = if succeeded {
        Ok(PayPalCertificate::trusted(&text))
    } else {
        Err(Error::invalid_input(text))
    };
    Fetched { outcome }
}

/// Downloads PayPal's certificate off the main thread.
#[napi(catch_unwind)]
pub fn download_certificate(url: String) -> AsyncTask<Download> {
    AsyncTask::new(Download(url))
}

/// The download of the certificate at one URL.
pub struct Download(String);

impl Task for Download {
    type Output = Result<PayPalCertificate>;
    type JsValue = Fetched;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(webhooks_cc_bridge::guarded(|| PayPalCertificate::download_blocking(&self.0)))
    }

    fn resolve(&mut self, _: Env, outcome: Self::Output) -> napi::Result<Self::JsValue> {
        Ok(Fetched { outcome })
    }
}
