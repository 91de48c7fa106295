//! Mailgun signs a timestamp and a token inside the body. The event itself is not covered.

use serde_json::Value;

use super::Key;
use crate::{
    json,
    providers::{
        Webhook,
        expiry::Unit,
        keys::{Digest, Encoding, Mac},
        skim::Skim,
        verdict::{Failure, Verdict},
    },
};

pub fn digest(mac: &Mac, timestamp: &str, token: &str) -> Digest {
    mac.digest([timestamp.as_bytes(), token.as_bytes()], Encoding::Hex)
}

pub fn judge(keys: &[Key], webhook: &Webhook) -> Verdict {
    let unsigned =
        || Failure::MalformedBody("has no signature object with a timestamp, token and signature");
    let text = webhook.body.text()?;
    let block = Skim::new(&text).and_then(|body| body.value("signature")).ok_or_else(unsigned)?;
    let string = |name: &str| block[name].as_str().filter(|text| !text.is_empty());
    let timestamp = match &block["timestamp"] {
        number @ Value::Number(_) => json::value_to_text(number),
        _ => string("timestamp").ok_or_else(unsigned)?.into(),
    };
    let (token, own) = string("token").zip(string("signature")).ok_or_else(unsigned)?;
    // An event of a subaccount is signed a second time, with the primary account's key.
    let is_genuine = keys.iter().filter_map(Key::mac).any(|mac| {
        let digest = digest(mac, &timestamp, token);
        digest.matches(own)
            || string("parent-signature").is_some_and(|parent| digest.matches(parent))
    });
    if !is_genuine {
        return Err(
            Failure::MismatchBecause("check that the secret is the webhook signing key").into()
        );
    }
    webhook.check_age(&timestamp, Unit::Seconds)
}
