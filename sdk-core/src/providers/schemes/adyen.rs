//! Adyen signs eight fields of each payment notification, and the whole body of other webhooks.

use serde_json::Value;

use super::{
    Key,
    recipe::{Recipe, header},
};
use crate::{
    json,
    providers::{
        Webhook,
        keys::{Digest, Encoding, Hash, Mac},
        verdict::{Failure, Verdict},
    },
};

pub const ITEMS: &str = "notificationItems";
pub const ITEM: &str = "NotificationRequestItem";

pub const WHOLE_BODY: Recipe =
    Recipe { encoding: Encoding::Base64, ..Recipe::new(header("hmacsignature")) };

const SIGNED_FIELDS: [&str; 8] = [
    "pspReference",
    "originalReference",
    "merchantAccountCode",
    "merchantReference",
    "amount.value",
    "amount.currency",
    "eventCode",
    "success",
];

pub fn key(text: &str) -> Result<Mac, Failure> {
    let bytes = hex::decode(json::trim(text)).ok().filter(|bytes| !bytes.is_empty());
    bytes
        .map(|bytes| Mac::new(Hash::Sha256, &bytes))
        .ok_or(Failure::InvalidKey("an Adyen HMAC key in hex"))
}

pub fn digest(mac: &Mac, item: &Value) -> Digest {
    let fields = SIGNED_FIELDS.map(|path| {
        let value = json::at_dots(item, path).filter(|value| !value.is_null());
        value.map(json::value_to_text).unwrap_or_default()
    });
    mac.digest([fields.join(":").as_bytes()], Encoding::Base64)
}

/// Whether a body has items, and each of them can hold a signature.
pub fn has_items(body: &[u8]) -> bool {
    let body = json::parse_document(&String::from_utf8_lossy(body)).unwrap_or_default();
    let items = || body[ITEMS].as_array().into_iter().flatten().map(|entry| &entry[ITEM]);
    items().any(Value::is_object) && !items().any(Value::is_array)
}

pub fn judge(keys: &[Key], webhook: &Webhook) -> Verdict {
    if webhook.headers.filled(WHOLE_BODY.headers.signature).is_some() {
        return WHOLE_BODY.judge(keys, webhook);
    }
    let body = json::parse(&webhook.body.text()?).unwrap_or_default();
    let entries = body[ITEMS].as_array().map_or(&[][..], Vec::as_slice);
    let items = entries.iter().map(|entry| &entry[ITEM]);
    let items: Vec<_> = items.filter(|item| item.is_object() || item.is_array()).collect();
    if items.is_empty() {
        return Err(Failure::MalformedBody(
            "has no notificationItems, and no hmacsignature header signs it",
        )
        .into());
    }
    for item in items {
        let signature = item["additionalData"]["hmacSignature"].as_str();
        let signature =
            signature.ok_or(Failure::MalformedBody("has an item with no hmacSignature"))?;
        if !keys.iter().filter_map(Key::mac).any(|mac| digest(mac, item).matches(signature)) {
            return Err(Failure::Mismatch.into());
        }
    }
    Ok(())
}
