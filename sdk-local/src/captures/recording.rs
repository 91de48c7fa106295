//! From an HTTP request to what is recorded of it.

use std::borrow::Cow;

use axum::http::{HeaderMap, request::Parts};
use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use webhooks_cc::{Request, RequestKind, StringMap, Timestamp};

use crate::{endpoints::Record, keys::new_ordered_id};

/// What proxies add on the way, which is no part of the webhook.
const DROPPED_HEADERS: [&str; 13] = [
    "accept-encoding",
    "cdn-loop",
    "cf-connecting-ip",
    "cf-ipcountry",
    "cf-ray",
    "cf-visitor",
    "true-client-ip",
    "via",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
    "x-webhooks-cc-test-send",
];

/// `path` is what follows the slug, still encoded.
pub(super) fn record(
    endpoint: &Record,
    head: &Parts,
    path: &str,
    body: &[u8],
    received_at: Timestamp,
) -> Request {
    let headers = headers(&head.headers);
    let query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let (text, body_raw) = body_members(body);
    Request {
        id: new_ordered_id(received_at),
        endpoint_id: endpoint.id.clone(),
        method: head.method.to_string(),
        path: format!("/{}", without_nul(percent_decode_str(path).decode_utf8_lossy())),
        query_params: query.map(|(name, value)| (without_nul(name), without_nul(value))).collect(),
        content_type: Some(headers.get("content-type").cloned().unwrap_or_default()),
        headers,
        body_raw,
        body: Some(text),
        ip: sender_ip(&head.headers).to_owned(),
        size: body.len() as u64,
        received_at,
        kind: Some(RequestKind::Http),
        ..Request::default()
    }
}

/// A body as text, and in base64 too if the text lost something.
pub(super) fn body_members(body: &[u8]) -> (String, Option<String>) {
    let text = without_nul(webhooks_cc::json::lossy(body));
    let exact = (text.as_bytes() != body).then(|| BASE64_STANDARD.encode(body));
    (text, exact)
}

fn without_nul(text: Cow<str>) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text.into_owned() }
}

fn headers(received: &HeaderMap) -> StringMap {
    let mut recorded = StringMap::with_capacity(received.keys_len());
    for (name, value) in received {
        if DROPPED_HEADERS.contains(&name.as_str()) {
            continue;
        }
        let value = String::from_utf8_lossy(value.as_bytes());
        recorded
            .entry(name.as_str().to_owned())
            .and_modify(|earlier| {
                earlier.extend([if name == "cookie" { "; " } else { ", " }, &value])
            })
            .or_insert_with(|| value.into_owned());
    }
    recorded
}

/// The address that a proxy or tunnel reports; empty without one.
fn sender_ip(headers: &HeaderMap) -> &str {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let reported = header("cf-connecting-ip")
        .or_else(|| header("x-real-ip"))
        .or_else(|| header("x-forwarded-for")?.split(',').next());
    let is_address = |ip: &&str| {
        ip.len() <= 45 && ip.chars().all(|c| c.is_ascii_hexdigit() || ".:[]%".contains(c))
    };
    reported.map(str::trim).filter(is_address).unwrap_or_default()
}
