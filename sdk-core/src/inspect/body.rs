//! Bodies as values.

use serde_json::{Map, Value, map::Entry};

use crate::{Request, json};

pub(crate) const FORM_TYPE: &str = "application/x-www-form-urlencoded";

/// The body as JSON, whatever its content type; `None` when it is not JSON.
pub fn parse_json_body(request: &Request) -> Option<Value> {
    json::parse_document(request.text())
}

/// The fields of a URL-encoded form, a repeated name giving an array; `None` for an empty body or
/// another content type.
pub fn parse_form_body(request: &Request) -> Option<Map<String, Value>> {
    if request.text().is_empty() || media_type(request) != FORM_TYPE {
        return None;
    }
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(request.text().as_bytes()) {
        match fields.entry(name) {
            Entry::Vacant(slot) => drop(slot.insert(value.into())),
            Entry::Occupied(slot) => match slot.into_mut() {
                Value::Array(values) => values.push(value.into()),
                first => *first = Value::Array(vec![first.take(), value.into()]),
            },
        }
    }
    Some(fields)
}

/// The body as its content type says: JSON, form fields, or else the text. A body that is not the
/// JSON it claims to be is also given as text. `None` means that there is no body.
pub fn parse_body(request: &Request) -> Option<Value> {
    let media_type = media_type(request);
    let parsed = if media_type == "application/json" || media_type.ends_with("+json") {
        parse_json_body(request)
    } else {
        parse_form_body(request).map(Value::Object)
    };
    parsed.or_else(|| (!request.text().is_empty()).then(|| request.text().into()))
}

/// The value at a path such as `data.items.0.id` or `data["odd.key"]` in the JSON body.
pub fn extract_json_field(request: &Request, path: &str) -> Option<Value> {
    let keys = json::parse_path(path);
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    json::pick(json::without_bom(request.text()), &keys).ok()?
}

/// The body's text, if it is JSON.
pub(super) fn json_text(request: &Request) -> Option<&str> {
    Some(json::without_bom(request.text())).filter(|text| json::is_valid(text))
}

/// The JSON or form body of an HTTP capture, from which to infer a schema.
pub fn payload_sample(request: &Request) -> Option<Value> {
    if request.is_email() {
        return None;
    }
    parse_json_body(request).or_else(|| parse_form_body(request).map(Value::Object))
}

fn media_type(request: &Request) -> String {
    let declared = request.declared_type().unwrap_or_default();
    declared.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}
