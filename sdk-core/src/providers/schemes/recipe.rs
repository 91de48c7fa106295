//! The HMAC schemes, which differ only in data.

use std::{borrow::Cow, slice, sync::LazyLock};

use super::{Key, layout::Layout};
use crate::{
    Result,
    providers::{
        Expiry, Webhook,
        expiry::Unit,
        keys::{Digest, Encoding, Hash, Mac},
        skim::Skim,
        verdict::{Failure, Verdict},
    },
};

/// One piece of the signed string.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Text(&'static str),
    Body,
    Time,
    Id,
    Method,
    Url,
    /// The URL with the escapes of some punctuation undone, as HubSpot signs it.
    DecodedUrl,
}

/// The headers in which a signature and its other signed values travel.
#[derive(Clone, Copy)]
pub struct SignedHeaders {
    pub signature: &'static str,
    pub time: Option<&'static str>,
    pub id: Option<&'static str>,
}

pub const fn header(signature: &'static str) -> SignedHeaders {
    SignedHeaders { signature, time: None, id: None }
}

const STANDARD_HEADERS: SignedHeaders = SignedHeaders {
    signature: "webhook-signature",
    time: Some("webhook-timestamp"),
    id: Some("webhook-id"),
};

pub const SVIX_HEADERS: SignedHeaders = SignedHeaders {
    signature: "svix-signature",
    time: Some("svix-timestamp"),
    id: Some("svix-id"),
};

const BOTH_FAMILIES: &[SignedHeaders] = &[STANDARD_HEADERS, SVIX_HEADERS];

/// Docusign signs with each of an account's keys, of which there can be a hundred.
static LATER_KEYS: LazyLock<Vec<String>> =
    LazyLock::new(|| (2..=100).map(|key| format!("x-docusign-signature-{key}")).collect());

/// Other names under which the same values may travel.
#[derive(Clone, Copy, PartialEq)]
pub enum Families {
    One,
    /// Read from `webhook-*`, or else from `svix-*`.
    ReadBoth,
    /// The same, and sent under both.
    SendBoth,
    /// A header for each key.
    Numbered,
}

#[derive(Clone, Copy)]
pub struct Recipe {
    pub headers: SignedHeaders,
    pub families: Families,
    pub layout: Layout,
    pub signed: &'static [Part],
    pub hash: Hash,
    pub encoding: Encoding,
    /// Whether the secret is `whsec_` and base64, rather than the key itself.
    pub whsec: bool,
    pub unit: Unit,
    /// The member of the body that holds the time of sending.
    pub time_in_body: Option<&'static str>,
}

pub const STANDARD_WEBHOOKS: Recipe = Recipe {
    layout: Layout::Versioned,
    signed: &[Part::Id, Part::Text("."), Part::Time, Part::Text("."), Part::Body],
    encoding: Encoding::Base64,
    whsec: true,
    ..Recipe::new(STANDARD_HEADERS)
};

/// The values that a recipe may sign.
pub struct Message<'a> {
    pub body: &'a [u8],
    pub time: &'a str,
    pub id: &'a str,
    pub method: &'a str,
    pub url: &'a str,
}

impl<'a> Message<'a> {
    pub fn of(body: &'a [u8]) -> Self {
        Self { body, time: "", id: "", method: "", url: "" }
    }
}

/// The values of [`SignedHeaders`] in a request; empty where the recipe has no such header.
pub struct Sent<'a> {
    pub signature: Cow<'a, str>,
    pub time: Cow<'a, str>,
    pub id: Cow<'a, str>,
}

impl Recipe {
    /// A bare hex HMAC-SHA-256 of the body.
    pub const fn new(headers: SignedHeaders) -> Self {
        Self {
            headers,
            families: Families::One,
            layout: Layout::Whole,
            signed: &[Part::Body],
            hash: Hash::Sha256,
            encoding: Encoding::Hex,
            whsec: false,
            unit: Unit::Seconds,
            time_in_body: None,
        }
    }

    pub fn signs_url(&self) -> bool {
        self.signed.iter().any(|part| matches!(part, Part::Url | Part::DecodedUrl))
    }

    pub fn key(&self, secret: &str) -> Result<Mac> {
        if self.whsec {
            Mac::from_whsec(secret)
        } else {
            Ok(Mac::new(self.hash, secret.as_bytes()))
        }
    }

    fn families_read(&self) -> &[SignedHeaders] {
        match self.families {
            Families::ReadBoth | Families::SendBoth => BOTH_FAMILIES,
            Families::One | Families::Numbered => slice::from_ref(&self.headers),
        }
    }

    fn later_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let names = if self.families == Families::Numbered { &LATER_KEYS[..] } else { &[] };
        names.iter().map(String::as_str)
    }

    pub fn headers_read(&self) -> Vec<&'static str> {
        let names = |family: &SignedHeaders| [Some(family.signature), family.time, family.id];
        self.families_read().iter().flat_map(names).flatten().chain(self.later_keys()).collect()
    }

    pub fn digest(&self, mac: &Mac, message: &Message) -> Digest {
        let (mut method, mut decoded_url) = (String::new(), String::new());
        for part in self.signed {
            match part {
                Part::Method => method = message.method.to_ascii_uppercase(),
                Part::DecodedUrl => decoded_url = decode_punctuation(message.url),
                _ => {}
            }
        }
        let parts = self.signed.iter().map(|part| match part {
            Part::Body => message.body,
            Part::Text(text) => text.as_bytes(),
            Part::Time => message.time.as_bytes(),
            Part::Id => message.id.as_bytes(),
            Part::Method => method.as_bytes(),
            Part::Url => message.url.as_bytes(),
            Part::DecodedUrl => decoded_url.as_bytes(),
        });
        mac.digest(parts, self.encoding)
    }

    /// The headers that sign `message`.
    pub fn sign(&self, mac: &Mac, message: &Message) -> Vec<(&'static str, String)> {
        let signature = self.digest(mac, message);
        let both = self.families == Families::SendBoth;
        let mut headers = Vec::new();
        for family in if both { BOTH_FAMILIES } else { slice::from_ref(&self.headers) } {
            headers.extend(family.id.map(|name| (name, message.id.to_owned())));
            headers.extend(family.time.map(|name| (name, message.time.to_owned())));
            headers.push((family.signature, self.layout.write(signature.as_str(), message.time)));
        }
        headers
    }

    pub fn read_headers<'a>(&self, webhook: &Webhook<'a>) -> Verdict<Sent<'a>> {
        let headers = webhook.headers;
        let read = |pick: fn(&SignedHeaders) -> Option<&'static str>| {
            let Some(own) = pick(&self.headers) else { return Ok(Cow::Borrowed("")) };
            let names = self.families_read().iter().filter_map(pick);
            let found = names.chain(self.later_keys()).find_map(|name| headers.filled(name));
            found.ok_or_else(|| Failure::missing(own))
        };
        Ok(Sent {
            signature: read(|family| Some(family.signature))?,
            time: read(|family| family.time)?,
            id: read(|family| family.id)?,
        })
    }

    /// Whether a signature header holds `digest`.
    pub fn offers(&self, value: &str, digest: &Digest) -> bool {
        self.layout.any(value, |candidate| digest.matches(candidate))
    }

    /// The signature comes before the age, so that "too old" is only ever said of a genuine request.
    pub fn judge(&self, keys: &[Key], webhook: &Webhook) -> Verdict {
        let body = webhook.body.bytes()?;
        let sent = self.read_headers(webhook)?;
        let malformed = || Failure::MalformedHeader(self.headers.signature);
        let time = match self.layout {
            Layout::Pairs { .. } => self.layout.timestamp(&sent.signature).ok_or_else(malformed)?,
            _ => &sent.time,
        };
        let message = Message {
            body,
            time,
            id: &sent.id,
            method: webhook.method.filter(|method| !method.is_empty()).unwrap_or("POST"),
            url: webhook.url.unwrap_or_default(),
        };
        let is_genuine = keys.iter().filter_map(Key::mac).any(|mac| {
            let digest = self.digest(mac, &message);
            let mut later = self.later_keys().filter_map(|name| webhook.headers.filled(name));
            self.offers(&sent.signature, &digest) || later.any(|value| self.offers(&value, &digest))
        });
        match self.time_in_body {
            _ if !is_genuine && !self.layout.any(&sent.signature, |_| true) => {
                Err(malformed().into())
            }
            _ if !is_genuine && self.signs_url() => Err(super::URL_MISMATCH.into()),
            _ if !is_genuine => Err(Failure::Mismatch.into()),
            Some(member) => self.check_age_in_body(member, webhook),
            None if time.is_empty() => Ok(()),
            None => webhook.check_age(time, self.unit),
        }
    }

    /// A body with no such number has no age: the signature proves that none was removed.
    fn check_age_in_body(&self, member: &str, webhook: &Webhook) -> Verdict {
        if webhook.expiry == Expiry::Never {
            return Ok(());
        }
        let text = webhook.body.text()?;
        let time = Skim::new(crate::json::trim(&text)).and_then(|body| body.raw(member));
        let time = time.filter(|raw| raw.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
        time.map_or(Ok(()), |time| webhook.check_age(time, self.unit))
    }
}

fn decode_punctuation(url: &str) -> String {
    const DECODED: &[u8] = b":/?@!$'()*,;";
    let mut pieces = url.split('%');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.get(..2).filter(|digits| !digits.contains(char::is_lowercase));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if DECODED.contains(&byte) => {
                decoded.push(byte.into());
                decoded.push_str(&piece[2..]);
            }
            _ => decoded.extend(["%", piece]),
        }
    }
    decoded
}
