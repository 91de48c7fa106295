//! Verification over borrowed bytes, which looks only at the headers that the scheme asks for.

use std::{borrow::Cow, cell::RefCell};

use pyo3::{
    exceptions::{PyException, PyTypeError},
    intern,
    prelude::*,
    types::{PyBytes, PyDict, PyList, PyString, PyTuple},
};
use serde::Serialize;
use serde_json::Value;
use webhooks_cc::{
    Error, Result, Timestamp,
    providers::{
        self, Expiry, Forwarded, HeaderLookup, PayPalCertificate, Payload, Verifier, VerifyKey,
        Webhook,
    },
};
use webhooks_cc_bridge::guarded;

use crate::{encode::refused, model::Json, raise};

type Any<'py> = Bound<'py, PyAny>;

/// Body, headers, URL, method, now, tolerance, whether to ignore age, and the certificate fetcher.
type Received<'py> = (
    Any<'py>,
    Any<'py>,
    Option<Any<'py>>,
    Option<Bound<'py, PyString>>,
    Option<Any<'py>>,
    Option<f64>,
    bool,
    Option<Any<'py>>,
);

#[pyfunction]
pub fn verify(provider: &str, secret: &Any, public_key: &Any, request: Received) -> PyResult<bool> {
    let key = VerifyKey { secret: text(secret), public_key: text(public_key) };
    judge(request, |webhook| providers::verify_signature(provider, key, webhook))
}

#[pyfunction]
pub fn check(provider: &str, secret: &Any, public_key: &Any, request: Received) -> PyResult<Json> {
    let key = VerifyKey { secret: text(secret), public_key: text(public_key) };
    to_json(
        secret.py(),
        judge(request, |webhook| providers::check_signature(provider, key, webhook))?,
    )
}

/// Gives the JSON text of a forwarded delivery, or for `relayed` that of its description.
#[pyfunction]
pub fn forwarded(kind: &str, secret: &Any, request: Received) -> PyResult<String> {
    let secret = text(secret).unwrap_or_default();
    judge(request, |webhook| Forwarded::verify_named(kind, secret, webhook).map(Cow::into_owned))
}

#[pyfunction]
pub fn paypal_message(body: &Any, id: &str, time: &str, webhook_id: &str) -> PyResult<String> {
    let message = with_payload(body, |payload| {
        Ok(payload
            .bytes()
            .map(|bytes| providers::build_paypal_transmission_message(bytes, id, time, webhook_id)))
    })?;
    message.map_err(|error| raise(body.py(), &error))
}

/// The decoded keys of a `Verifier`.
#[pyclass(frozen, module = "webhooks_cc._native")]
pub struct Keys(Verifier);

#[pymethods]
impl Keys {
    #[new]
    fn new(py: Python, provider: &str, keys: Vec<Any>, tolerance: Option<f64>) -> PyResult<Self> {
        let keys = keys.iter().map(|key| text(key).unwrap_or_default());
        let make = || Expiry::new(tolerance, false).and_then(|_| Verifier::new(provider, keys));
        guarded(make).map(Self).map_err(|error| raise(py, &error))
    }

    fn verify(&self, request: Received) -> PyResult<bool> {
        judge(request, |webhook| self.0.verify(webhook))
    }

    fn check(&self, py: Python, request: Received) -> PyResult<Json> {
        to_json(py, judge(request, |webhook| self.0.check(webhook))?)
    }
}

fn to_json(py: Python, value: impl Serialize) -> PyResult<Json> {
    Json::new(py, serde_json::to_vec(&value).map_err(refused)?)
}

/// A key of another type counts as missing.
fn text<'a>(value: &'a Any) -> Option<&'a str> {
    value.cast::<PyString>().ok()?.to_str().ok()
}

fn judge<T>(request: Received, run: impl FnOnce(&Webhook) -> Result<T>) -> PyResult<T> {
    let (body, headers, url, method, now, tolerance, ignore_age, fetcher) = request;
    let py = body.py();
    let headers = Headers::new(&headers)?;
    // Starlette's and httpx's URLs are objects.
    let url = url.map(|url| url.str()).transpose()?;
    let (url, method) = (
        url.as_ref().map(|url| url.to_string_lossy()),
        method.as_ref().map(|method| method.to_string_lossy()),
    );
    let now = now.as_ref().map(moment).transpose()?;
    let thrown = RefCell::new(None);
    let fetch = |url: &str| match &fetcher {
        Some(fetcher) => fetch_with(fetcher, url).map_err(|exception| {
            let cause = Error::invalid_input(format!("fetch_certificate raised {exception}"));
            thrown.replace(Some(exception));
            cause
        }),
        None => py.detach(|| PayPalCertificate::download_blocking(url)),
    };
    let outcome = with_payload(&body, |body| {
        Ok(guarded(|| {
            let (url, method) = (url.as_deref(), method.as_deref());
            let expiry = Expiry::new(tolerance, ignore_age)?;
            run(&Webhook {
                body,
                headers: &headers,
                url,
                method,
                now,
                expiry,
                fetch_certificate: Some(&fetch),
            })
        }))
    })?;
    outcome.map_err(|error| match thrown.take() {
        Some(interrupt) if !interrupt.is_instance_of::<PyException>(py) => interrupt,
        cause => {
            let exception = raise(py, &error);
            exception.set_cause(py, cause);
            exception
        }
    })
}

fn fetch_with(fetcher: &Any, url: &str) -> PyResult<PayPalCertificate> {
    let pem = fetcher.call1((url,))?;
    let pem = pem
        .cast::<PyBytes>()
        .map(|bytes| String::from_utf8_lossy(bytes.as_bytes()))
        .or_else(|_| pem.extract())?;
    Ok(PayPalCertificate::trusted(&pem))
}

/// Epoch milliseconds, or a `datetime`.
fn moment(value: &Any) -> PyResult<Timestamp> {
    let millis: f64 = match value.getattr_opt(intern!(value.py(), "timestamp"))? {
        Some(seconds) => seconds.call0()?.extract::<f64>()? * 1000.0,
        None => value.extract()?,
    };
    Ok(Timestamp::from_millis(millis as i64))
}

fn with_payload<T>(body: &Any, run: impl FnOnce(Payload) -> PyResult<T>) -> PyResult<T> {
    if let Some(payload) = borrow(body).or(body.is_none().then_some(Payload::Bytes(&[]))) {
        return run(payload);
    }
    let sending = body.py().import("webhooks_cc._sending")?;
    if let Some(payload) = borrow(&sending.call_method1("plain_body", (body,))?) {
        return run(payload);
    }
    let json = sending.call_method1("parsed_body", (body,))?;
    let parsed: Value = serde_json::from_slice(json.extract()?).map_err(refused)?;
    run(Payload::Parsed(&parsed))
}

pub fn borrow<'a>(body: &'a Any) -> Option<Payload<'a>> {
    let bytes = body.cast::<PyBytes>().ok().map(|bytes| Payload::Bytes(bytes.as_bytes()));
    bytes.or_else(|| text(body).map(Payload::Text))
}

enum Headers<'py> {
    Dict(Bound<'py, PyDict>),
    Pairs(Vec<(Any<'py>, Any<'py>)>),
}

impl<'py> Headers<'py> {
    fn new(headers: &Any<'py>) -> PyResult<Self> {
        if let Ok(dict) = headers.cast_exact::<PyDict>() {
            return Ok(Self::Dict(dict.clone()));
        }
        if headers.is_none() {
            return Ok(Self::Pairs(Vec::new()));
        }
        let pairs = match headers.getattr_opt(intern!(headers.py(), "items"))? {
            Some(items) => items.call0()?,
            None => headers.clone(),
        };
        let misshapen =
            || PyTypeError::new_err("headers must have items(), or be name and value pairs");
        let pair = |pair: PyResult<Any<'py>>| match pair? {
            pair if is_sequence(&pair) && pair.len()? == 2 => {
                Ok((pair.get_item(0)?, pair.get_item(1)?))
            }
            _ => Err(misshapen()),
        };
        pairs
            .try_iter()
            .map_err(|_| misshapen())?
            .map(pair)
            .collect::<PyResult<_>>()
            .map(Self::Pairs)
    }
}

fn is_sequence(value: &Any) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()
}

impl HeaderLookup for Headers<'_> {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        let is_named =
            |key: &Any| header_text(key).is_some_and(|key| key.eq_ignore_ascii_case(name));
        match self {
            Self::Dict(dict) => {
                let (_, value) = dict.iter().find(|(key, _)| is_named(key))?;
                Some(header_value(&value)?.into_owned().into())
            }
            Self::Pairs(pairs) => header_value(&pairs.iter().find(|(key, _)| is_named(key))?.1),
        }
    }
}

/// Bytes are Latin-1, as in ASGI and WSGI.
fn header_text<'a>(value: &'a Any) -> Option<Cow<'a, str>> {
    if let Ok(text) = value.cast::<PyString>() {
        return Some(text.to_string_lossy());
    }
    let bytes = value.cast::<PyBytes>().ok()?.as_bytes();
    let ascii = str::from_utf8(bytes).ok().filter(|text| text.is_ascii());
    Some(ascii.map_or_else(|| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed))
}

fn header_value<'a>(value: &'a Any) -> Option<Cow<'a, str>> {
    header_text(value).or_else(|| {
        let items: Vec<Any> = is_sequence(value).then(|| value.extract().ok())??;
        Some(items.iter().map(header_text).collect::<Option<Vec<_>>>()?.join(", ").into())
    })
}
