//! Putting a provider's signature on a request.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Map, Value, json};

use super::{
    build_paypal_transmission_message,
    expiry::Unit,
    keys::{Hash, Mac, WHSEC},
    pattern::{HEX, Random},
    private_key, refuse,
    schemes::{
        PLAID_HEADER, Scheme, adyen, mailgun, paypal,
        public_key::{DISCORD, SENDGRID},
        recipe::{Message, Recipe, STANDARD_WEBHOOKS},
        twilio,
    },
};
use crate::{Error, Result, Timestamp, json, time::LIKELY_SECONDS};

/// Headers that signing adds.
pub(super) type Signature = Vec<(&'static str, String)>;

/// Everything but the body that can go into a signature.
pub(super) struct Signer<'a> {
    pub secret: &'a str,
    pub private_key: Option<&'a str>,
    pub method: &'a str,
    pub url: &'a str,
    pub at: Timestamp,
    pub message_id: Option<&'a str>,
}

/// The moment `seconds` after the epoch, or else the clock.
pub(super) fn signing_time(seconds: Option<i64>) -> Result<Timestamp> {
    let Some(seconds) = seconds else { return Ok(Timestamp::now()) };
    if seconds >= LIKELY_SECONDS.end {
        let message =
            format!("The timestamp {seconds} looks like milliseconds, but it takes seconds");
        return Err(refuse("wrong_unit", message).with_hint("Divide it by 1000"));
    }
    Ok(Timestamp::from_millis(seconds.saturating_mul(1000)))
}

impl Signer<'_> {
    /// Signs `body`. Mailgun and Adyen keep the signature in the body, and so replace it.
    pub fn sign(&self, scheme: &Scheme, body: &mut Vec<u8>) -> Result<Signature> {
        let seconds = || self.at.as_secs().to_string();
        let timed_body = || [seconds().as_bytes(), body].concat();
        Ok(match (scheme, self.private_key) {
            (Scheme::Hmac(recipe), _) => self.follow(recipe, &recipe.key(self.secret)?, body),
            // A signing token is a key, and GitLab never sends it.
            (Scheme::Token { can_sign: true, .. }, _) if self.secret.starts_with(WHSEC) => {
                self.follow(&STANDARD_WEBHOOKS, &Mac::from_whsec(self.secret)?, body)
            }
            (Scheme::Token { header, .. }, _) => vec![(header, self.secret.to_owned())],
            (Scheme::Twilio, _) => self.twilio(body),
            (Scheme::Mailgun, _) => self.mailgun(body)?,
            (Scheme::Adyen, _) => self.adyen(body)?,
            (Scheme::Discord, None) => vec![(DISCORD.time, seconds())],
            (Scheme::Discord, Some(key)) => {
                vec![
                    (DISCORD.time, seconds()),
                    (DISCORD.signature, private_key::ed25519(key, &timed_body())?),
                ]
            }
            (Scheme::SendGrid, None) => vec![],
            (Scheme::SendGrid, Some(key)) => {
                vec![
                    (SENDGRID.time, seconds()),
                    (SENDGRID.signature, private_key::ecdsa(key, &timed_body())?),
                ]
            }
            (Scheme::PayPal, _) => self.paypal(body)?,
            (Scheme::Plaid, _) => vec![(PLAID_HEADER, self.plaid_placeholder())],
        })
    }

    fn follow(&self, recipe: &Recipe, mac: &Mac, body: &[u8]) -> Signature {
        let time =
            if recipe.unit == Unit::Millis { self.at.as_millis() } else { self.at.as_secs() };
        let is_new = recipe.headers.id.is_some() && self.message_id.is_none();
        let new_id = is_new.then(|| format!("msg_{}", Random::new().text(HEX, 16)));
        let id = self.message_id.or(new_id.as_deref()).unwrap_or_default();
        recipe.sign(
            mac,
            &Message { body, time: &time.to_string(), id, method: self.method, url: self.url },
        )
    }

    fn twilio(&self, body: &[u8]) -> Signature {
        let is_form = twilio::body_hash(self.url).is_none();
        let form = String::from_utf8_lossy(if is_form { body } else { &[] });
        let fields = twilio::form_fields(form.strip_prefix('\u{feff}').unwrap_or(&form));
        let mac = Mac::new(Hash::Sha1, self.secret.as_bytes());
        vec![(twilio::HEADER, twilio::digest(&mac, self.url, &fields).as_str().to_owned())]
    }

    /// Mailgun's `signature` member, keeping the timestamp and token of an earlier one.
    pub fn mailgun_block(&self, earlier: &Value) -> Value {
        let kept = |name: &str| Some(&earlier[name]).filter(|value| !value.is_null()).cloned();
        let timestamp = kept("timestamp").unwrap_or_else(|| self.at.as_secs().to_string().into());
        let token = kept("token").unwrap_or_else(|| Random::new().text(HEX, 50).into());
        let mac = Mac::new(Hash::Sha256, self.secret.as_bytes());
        let digest =
            mailgun::digest(&mac, &json::value_to_text(&timestamp), &json::value_to_text(&token));
        json!({ "timestamp": timestamp, "token": token, "signature": digest.as_str() })
    }

    fn mailgun(&self, body: &mut Vec<u8>) -> Result<Signature> {
        let mut event =
            read_as_javascript(body).filter(|event| event.is_object() || event.is_array());
        let event = event.as_mut().ok_or_else(|| invalid_body("mailgun", "a JSON object"))?;
        if event.is_object() {
            event["signature"] = self.mailgun_block(&event["signature"]);
        }
        *body = json::stringify(event).into();
        Ok(vec![])
    }

    fn adyen(&self, body: &mut Vec<u8>) -> Result<Signature> {
        let invalid = || invalid_body("adyen", "JSON whose notificationItems, if any, is an array");
        let mut event =
            read_as_javascript(body).filter(|event| !event.is_null()).ok_or_else(invalid)?;
        let mac = adyen::key(self.secret)
            .map_err(|failure| refuse("invalid_key", failure.to_string()))?;
        // Webhooks of Adyen's other products are an envelope of `type` and `data`.
        let is_envelope = event.get("type").or(event.get("data")).is_some();
        let entries = match event.get_mut(adyen::ITEMS) {
            Some(Value::Array(entries)) => entries,
            Some(Value::Object(_) | Value::Number(_) | Value::Bool(_)) => return Err(invalid()),
            _ if is_envelope => return Ok(self.follow(&adyen::WHOLE_BODY, &mac, body)),
            _ => return Ok(vec![]),
        };
        let mut is_changed = false;
        for item in entries
            .iter_mut()
            .filter_map(|entry| entry.get_mut(adyen::ITEM))
            .filter(|item| item.is_object())
        {
            let signature = adyen::digest(&mac, item);
            if !item["additionalData"].is_object() {
                item["additionalData"] = Map::new().into();
            }
            item["additionalData"]["hmacSignature"] = signature.as_str().into();
            is_changed = true;
        }
        if is_changed {
            *body = json::stringify(&event).into();
        }
        Ok(vec![])
    }

    fn paypal(&self, body: &[u8]) -> Result<Signature> {
        let id = self.message_id.map_or_else(|| Random::new().uuid().to_string(), str::to_owned);
        let time = self.at.to_iso();
        let signature = match self.private_key {
            Some(key) => private_key::rsa(
                key,
                build_paypal_transmission_message(body, &id, &time, self.secret).as_bytes(),
            )?,
            None => BASE64_URL_SAFE_NO_PAD.encode("mock:not-verifiable"),
        };
        Ok(vec![(paypal::ID, id), (paypal::TIME, time), (paypal::SIGNATURE, signature)])
    }

    /// Has the shape of Plaid's token, for handlers that read it, but can never verify.
    fn plaid_placeholder(&self) -> String {
        let key_id = format!("mock-{}", Random::new().text(HEX, 8));
        let [head, claims] = [
            json!({ "alg": "ES256", "kid": key_id, "typ": "JWT" }),
            json!({ "iat": self.at.as_secs(), "request_body_sha256": "mock-template-not-verifiable" }),
        ]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        format!("{head}.{claims}.mock-signature")
    }
}

pub(super) fn invalid_body(provider: &str, expected: &str) -> Error {
    refuse("invalid_body", format!("The body for {provider} must be {expected}"))
}

/// Parses a body that will be written again, with the precision that the official SDKs give it.
fn read_as_javascript(body: &[u8]) -> Option<Value> {
    fn round(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(round),
            Value::Object(members) => members.values_mut().for_each(round),
            Value::Number(number) => *value = number.as_f64().into(),
            _ => {}
        }
    }
    let mut value = json::parse(json::trim(str::from_utf8(body).ok()?))?;
    round(&mut value);
    Some(value)
}
