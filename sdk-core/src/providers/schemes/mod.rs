//! The ways in which providers sign. Most are a [`Recipe`]; the others each have a file.

pub(super) mod adyen;
pub(super) mod layout;
pub(super) mod mailgun;
pub(super) mod paypal;
pub(super) mod public_key;
pub(super) mod recipe;
pub(super) mod twilio;

use std::borrow::Cow;

use recipe::{Recipe, STANDARD_WEBHOOKS};
use subtle::ConstantTimeEq;

use super::{
    Webhook,
    keys::{Hash, Mac, WHSEC},
    verdict::{Failure, Verdict},
};

pub(super) const PLAID_HEADER: &str = "plaid-verification";

const URL_MISMATCH: Failure = Failure::MismatchBecause(
    "check the secret, the raw body, and that the url is the public one that the provider called",
);

pub(super) enum Scheme {
    Hmac(Recipe),
    /// The secret itself in a header. With `can_sign`, a `whsec_` secret is a Standard Webhooks key.
    Token {
        header: &'static str,
        can_sign: bool,
    },
    Twilio,
    Mailgun,
    Adyen,
    Discord,
    SendGrid,
    PayPal,
    Plaid,
}

/// A secret or public key in the form that its scheme works with.
pub(super) enum Key {
    Mac(Mac),
    /// A public key, a token or PayPal's webhook id.
    Bytes(Vec<u8>),
    /// A `whsec_` secret, which may have been set up as either kind of token.
    Either(Mac, Vec<u8>),
}

impl Key {
    fn mac(&self) -> Option<&Mac> {
        match self {
            Self::Mac(mac) | Self::Either(mac, _) => Some(mac),
            Self::Bytes(_) => None,
        }
    }

    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) | Self::Either(_, bytes) => Some(bytes),
            Self::Mac(_) => None,
        }
    }
}

impl Scheme {
    pub fn key(&self, text: &str) -> Verdict<Key> {
        Ok(match self {
            Self::Hmac(recipe) => Key::Mac(recipe.key(text)?),
            Self::Token { can_sign: true, .. } if text.starts_with(WHSEC) => {
                Key::Either(Mac::from_whsec(text)?, text.into())
            }
            Self::Token { .. } | Self::PayPal | Self::Plaid => Key::Bytes(text.into()),
            Self::Twilio => Key::Mac(Mac::new(Hash::Sha1, text.as_bytes())),
            Self::Mailgun => Key::Mac(Mac::new(Hash::Sha256, text.as_bytes())),
            Self::Adyen => Key::Mac(adyen::key(text)?),
            Self::Discord => Key::Bytes(public_key::discord_key(text)?),
            Self::SendGrid => Key::Bytes(public_key::sendgrid_key(text)?),
        })
    }

    /// Whether white space around the key becomes part of it.
    pub fn uses_key_verbatim(&self) -> bool {
        match self {
            Self::Hmac(recipe) => !recipe.whsec,
            other => !matches!(other, Self::Adyen | Self::Discord | Self::SendGrid),
        }
    }

    pub fn headers_read(&self) -> Vec<&'static str> {
        match self {
            Self::Hmac(recipe) => recipe.headers_read(),
            Self::Token { header, can_sign: false } => vec![header],
            Self::Token { header, .. } => {
                [vec![*header], STANDARD_WEBHOOKS.headers_read()].concat()
            }
            Self::Twilio => vec![twilio::HEADER],
            Self::Mailgun => vec![],
            Self::Adyen => adyen::WHOLE_BODY.headers_read(),
            Self::Discord => public_key::DISCORD.headers().into(),
            Self::SendGrid => public_key::SENDGRID.headers().into(),
            Self::PayPal => paypal::HEADERS.into(),
            Self::Plaid => vec![PLAID_HEADER],
        }
    }

    pub fn judge(&self, keys: &[Key], webhook: &Webhook) -> Verdict {
        match self {
            Self::Hmac(recipe) => recipe.judge(keys, webhook),
            Self::Token { header, .. } => judge_token(header, keys, webhook),
            Self::Twilio => twilio::judge(keys, webhook),
            Self::Mailgun => mailgun::judge(keys, webhook),
            Self::Adyen => adyen::judge(keys, webhook),
            Self::Discord => public_key::DISCORD.judge(keys, webhook),
            Self::SendGrid => public_key::SENDGRID.judge(keys, webhook),
            Self::PayPal => paypal::judge(keys, webhook),
            Self::Plaid => Err(Failure::InvalidKey("one that Plaid publishes").into()),
        }
    }
}

fn judge_token(header: &'static str, keys: &[Key], webhook: &Webhook) -> Verdict {
    let is_signed = keys.iter().any(|key| key.mac().is_some())
        && webhook.headers.filled(STANDARD_WEBHOOKS.headers.signature).is_some();
    let has_token = |token: &str| {
        keys.iter().filter_map(Key::bytes).any(|secret| secret.ct_eq(token.as_bytes()).into())
    };
    match required(webhook, header) {
        Ok(token) if has_token(&token) => Ok(()),
        _ if is_signed => STANDARD_WEBHOOKS.judge(keys, webhook),
        Ok(_) => Err(Failure::MismatchBecause("the token is not the secret").into()),
        Err(missing) => Err(missing.into()),
    }
}

fn required<'a>(webhook: &Webhook<'a>, header: &'static str) -> Result<Cow<'a, str>, Failure> {
    webhook.headers.filled(header).ok_or_else(|| Failure::missing(header))
}
