//! Twilio signs the URL and the sorted form fields, or a URL that holds the hash of a JSON body.

use std::borrow::Cow;

use serde_json::Value;
use sha2::{Digest as _, Sha256};

use super::{Key, URL_MISMATCH, required};
use crate::{
    json,
    providers::{
        Payload, Webhook,
        keys::{Digest, Encoding, Mac},
        verdict::{Failure, Verdict},
    },
};

pub const HEADER: &str = "x-twilio-signature";

type Fields<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

/// The `bodySHA256` parameter, which Twilio adds to the URL when the body is not a form.
pub fn body_hash(url: &str) -> Option<Cow<'_, str>> {
    let query = url.split('#').next()?.split_once('?')?.1;
    form_urlencoded::parse(query.as_bytes())
        .find(|(name, _)| name == "bodySHA256")
        .map(|pair| pair.1)
}

pub fn form_fields(body: &str) -> Fields<'_> {
    in_signing_order(
        form_urlencoded::parse(body.strip_prefix('?').unwrap_or(body).as_bytes()).collect(),
    )
}

/// The fields of a form that a framework has parsed. An array stands for a repeated name.
fn parsed_fields(form: &serde_json::Map<String, Value>) -> Fields<'_> {
    let fields = form.iter().flat_map(|(name, value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().map(|value| (name.into(), json::value_to_text(value)))
    });
    in_signing_order(fields.collect())
}

fn in_signing_order(mut fields: Fields) -> Fields {
    let compare = |a: &str, b: &str| a.encode_utf16().cmp(b.encode_utf16());
    fields.sort_unstable_by(|a, b| compare(&a.0, &b.0).then_with(|| compare(&a.1, &b.1)));
    fields.dedup();
    fields
}

pub fn digest(mac: &Mac, url: &str, fields: &Fields) -> Digest {
    let fields = fields.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]);
    mac.digest(std::iter::once(url.as_bytes()).chain(fields), Encoding::Base64)
}

/// The URL with its port removed, or with the scheme's own added: Twilio signs either form.
fn with_other_port(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => (host, ""),
        _ if scheme.eq_ignore_ascii_case("https") => (authority, ":443"),
        _ => (authority, ":80"),
    };
    Some([scheme, "://", host, port, tail].concat())
}

pub fn judge(keys: &[Key], webhook: &Webhook) -> Verdict {
    let url = webhook.url.unwrap_or_default();
    let signature = required(webhook, HEADER)?;
    let text;
    let fields = match (body_hash(url), webhook.body) {
        (Some(_), Payload::Parsed(_)) => {
            return Err(Failure::MalformedBody("is signed by its hash: pass its raw bytes").into());
        }
        (Some(hash), body)
            if Digest::encode(&Sha256::digest(body.bytes()?), Encoding::Hex).matches(&hash) =>
        {
            Vec::new()
        }
        (Some(_), _) => {
            return Err(
                Failure::MismatchBecause("the body's hash is not the url's bodySHA256").into()
            );
        }
        (None, Payload::Parsed(Value::Object(form))) => parsed_fields(form),
        (None, body) => {
            text = body.text()?;
            form_fields(&text)
        }
    };
    let is_signed_for = |url: &str| {
        let mut macs = keys.iter().filter_map(Key::mac);
        macs.any(|mac| digest(mac, url, &fields).matches(json::trim(&signature)))
    };
    if is_signed_for(url) || with_other_port(url).is_some_and(|url| is_signed_for(&url)) {
        return Ok(());
    }
    Err(URL_MISMATCH.into())
}
