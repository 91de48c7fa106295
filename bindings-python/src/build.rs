//! Building a signed request, without the round trip through JSON that other calls make.

use pyo3::{
    intern,
    prelude::*,
    types::{PyBytes, PyDict, PyType},
};
use serde::de::DeserializeOwned;
use webhooks_cc::{Body, BuiltRequest, Error, SendOptions, build_request, providers::Payload};
use webhooks_cc_bridge::guarded;

use crate::{encode::dumps, raise, verify::borrow};

type Any<'py> = Bound<'py, PyAny>;
type Name = Option<String>;

/// Gives an instance of `model`. `to_wire` converts the values that JSON has no form for.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "positional arguments are the cheapest to pass")]
pub fn build<'py>(
    model: &Bound<'py, PyType>,
    url: &str,
    checks_url: bool,
    names: (Name, Option<&str>, Option<&str>, Name, Name, Name, Name),
    timestamp: Option<&Any<'py>>,
    body: Option<&Any<'py>>,
    headers: Option<&Any<'py>>,
    overrides: Option<&Any<'py>>,
    to_wire: &Any<'py>,
) -> PyResult<Any<'py>> {
    let py = model.py();
    let (provider, secret, private_key, method, template, event, message_id) = names;
    let options = SendOptions {
        method,
        headers: read_map(headers, to_wire, "headers must map str to str")?,
        body: body.map(|body| read_body(body, to_wire)).transpose()?,
        provider,
        secret: secret.map(Into::into),
        template,
        event,
        timestamp: timestamp.map(read_seconds).transpose()?,
        message_id,
        private_key: private_key.map(Into::into),
        overrides: read_map(overrides, to_wire, "overrides must map paths to values")?,
    };
    let make = if checks_url { build_request } else { BuiltRequest::for_any_url };
    let built = guarded(|| make(url, &options)).map_err(|error| raise(py, &error))?;

    let (fields, headers) = (PyDict::new(py), PyDict::new(py));
    built.headers.iter().try_for_each(|(name, value)| headers.set_item(name, value))?;
    fields.set_item(intern!(py, "method"), &built.method)?;
    fields.set_item(intern!(py, "url"), url)?;
    fields.set_item(intern!(py, "headers"), headers)?;
    match (built.text().filter(|_| !options.is_binary()), &built.body) {
        (Some(text), _) => fields.set_item(intern!(py, "body"), text)?,
        (None, Some(bytes)) => fields.set_item(intern!(py, "body"), PyBytes::new(py, bytes))?,
        (None, None) => {}
    }
    let instance = model.call_method1(intern!(py, "__new__"), (model,))?;
    instance.setattr(intern!(py, "_source"), fields)?;
    Ok(instance)
}

/// Epoch seconds, or a `datetime`.
fn read_seconds(moment: &Any) -> PyResult<i64> {
    let seconds =
        moment.extract::<f64>().or_else(|not_a_number| match moment.call_method0("timestamp") {
            Ok(seconds) => seconds.extract::<f64>(),
            Err(_) => Err(not_a_number),
        })?;
    Ok(seconds as i64)
}

fn read_body<'py>(body: &Any<'py>, to_wire: &Any<'py>) -> PyResult<Body> {
    let owned = |body: &Any| match borrow(body)? {
        Payload::Text(text) => Some(Body::from(text)),
        other => Some(other.bytes().ok()?.to_vec().into()),
    };
    if let Some(body) = owned(body) {
        return Ok(body);
    }
    if !body.is_instance_of::<PyDict>() {
        let plain =
            body.py().import("webhooks_cc._sending")?.call_method1("plain_body", (body,))?;
        if let Some(body) = owned(&plain) {
            return Ok(body);
        }
    }
    let json = dumps(body, to_wire.clone())?;
    Body::parse_json(&String::from_utf8_lossy(json.as_bytes()))
        .map_err(|error| raise(body.py(), &error))
}

fn read_map<'py, T: DeserializeOwned + Default>(
    map: Option<&Any<'py>>,
    to_wire: &Any<'py>,
    expected: &str,
) -> PyResult<T> {
    let Some(map) = map else { return Ok(T::default()) };
    // Serde's own message would quote the value, which may be a secret.
    serde_json::from_slice(dumps(map, to_wire.clone())?.as_bytes())
        .map_err(|_| raise(map.py(), &Error::invalid_input(expected)))
}
