//! The accessors that are more than a member: bodies, headers and responses.

use std::mem::MaybeUninit;

use base64::{Engine, prelude::BASE64_STANDARD};
use webhooks_cc::{Request, Result};
use webhooks_cc_bridge::Output;

use crate::{
    call::call,
    error::whk_error,
    generated::models::{whk_built_request, whk_request},
    options::whk_bytes,
    pointers::{Text, invalid, required},
    view::{Node, node, views},
};

views!(whk_response: false, whk_string_list: true, whk_string_map: false);

/// A capture as the core has it.
pub(crate) fn request(capture: Option<&whk_request>) -> Result<Request> {
    required("request", capture)?;
    serde_json::from_value(node(capture).to_value()).map_err(|_| invalid("request", "it has no id"))
}

fn header<'a>(message: &'a Node, name: &Text) -> &'a Node {
    message
        .member("headers")
        .find(|key| name.bytes().is_some_and(|name| name.eq_ignore_ascii_case(key.as_bytes())))
}

/// Reads a capture that was saved with `whk_request_json`.
#[unsafe(no_mangle)]
pub extern "C" fn whk_request_from_json(
    json: Text,
    out: Option<&mut MaybeUninit<Option<Box<whk_request>>>>,
) -> Option<Box<whk_error>> {
    call(out, |_| {
        let capture: Request = serde_json::from_value(json.json("json")?)
            .map_err(|_| invalid("json", "it is not a capture"))?;
        Ok(Output::Json(serde_json::json!(capture).to_string().into()))
    })
}

/// The value of a header, whatever the case of its name.
#[unsafe(no_mangle)]
pub extern "C" fn whk_request_header(request: Option<&whk_request>, name: Text) -> Text {
    header(node(request), &name).text()
}

/// The body exactly as it was sent. A NUL follows it.
#[unsafe(no_mangle)]
pub extern "C" fn whk_request_body_bytes(request: Option<&whk_request>) -> whk_bytes {
    let exact = || self::request(request).map(|it| it.body_bytes().into()).unwrap_or_default();
    request.map_or(whk_bytes::NONE, |_| whk_bytes::lend(node(request).bytes(exact)))
}

/// The body to send. A NUL follows it, and `data` is NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn whk_built_request_body(request: Option<&whk_built_request>) -> whk_bytes {
    let body = node(request).member("body");
    let bytes = || match body.member("text").as_str() {
        Some(text) => text.into(),
        None => BASE64_STANDARD
            .decode(body.member("bytes").as_str().unwrap_or_default())
            .unwrap_or_default(),
    };
    if body.is_present() { whk_bytes::lend(body.bytes(bytes)) } else { whk_bytes::NONE }
}

/// The HTTP status.
#[unsafe(no_mangle)]
pub extern "C" fn whk_response_status(response: Option<&whk_response>) -> i64 {
    node(response).member("status").integer()
}

/// The first value of a header, whatever the case of its name.
#[unsafe(no_mangle)]
pub extern "C" fn whk_response_header(response: Option<&whk_response>, name: Text) -> Text {
    header(node(response), &name).item(0).text()
}

/// The first 10 MiB of the body. A NUL follows it.
#[unsafe(no_mangle)]
pub extern "C" fn whk_response_body(response: Option<&whk_response>) -> whk_bytes {
    let encoded = node(response).member("body").as_str().unwrap_or_default();
    let decode = || BASE64_STANDARD.decode(encoded).unwrap_or_default();
    response.map_or(whk_bytes::NONE, |_| whk_bytes::lend(node(response).bytes(decode)))
}

/// The whole response, with every header and the body in base64.
#[unsafe(no_mangle)]
pub extern "C" fn whk_response_json(response: Option<&whk_response>) -> Text {
    node(response).json()
}

/// Frees a response.
#[unsafe(no_mangle)]
pub extern "C" fn whk_response_free(response: Option<Box<whk_response>>) {
    drop(response);
}

/// The number of texts.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_list_len(list: Option<&whk_string_list>) -> usize {
    node(list).len()
}

/// A text, or NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_list_at(list: Option<&whk_string_list>, index: usize) -> Text {
    node(list).item(index).text()
}

/// Frees a list that came through `out`.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_list_free(list: Option<Box<whk_string_list>>) {
    drop(list);
}

/// The number of names.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_map_len(map: Option<&whk_string_map>) -> usize {
    node(map).len()
}

/// A name, or NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_map_name_at(map: Option<&whk_string_map>, index: usize) -> Text {
    node(map).key(index)
}

/// The text under exactly this name, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_map_get(map: Option<&whk_string_map>, name: Text) -> Text {
    node(map).find(|key| name.bytes() == Some(key.as_bytes())).text()
}

/// Frees a map that came through `out`.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_map_free(map: Option<Box<whk_string_map>>) {
    drop(map);
}
