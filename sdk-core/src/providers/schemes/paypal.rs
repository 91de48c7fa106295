//! PayPal signs a checksum of the body with the key of a certificate that the request points to.

use std::borrow::Cow;

use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};

use super::{Key, required};
use crate::providers::{
    PayPalCertificate, Webhook,
    certificate::{guard_url, unavailable},
    keys::forgiving_base64,
    verdict::{Failure, Verdict},
};

pub const SIGNATURE: &str = "paypal-transmission-sig";
pub const ID: &str = "paypal-transmission-id";
pub const TIME: &str = "paypal-transmission-time";
pub const CERTIFICATE_URL: &str = "paypal-cert-url";
pub const ALGORITHM: &str = "paypal-auth-algo";
pub const HEADERS: [&str; 5] = [SIGNATURE, ID, TIME, CERTIFICATE_URL, ALGORITHM];

/// The text that PayPal signs for one delivery.
pub fn build_paypal_transmission_message(
    body: &[u8],
    transmission_id: &str,
    transmission_time: &str,
    webhook_id: &str,
) -> String {
    format!("{transmission_id}|{transmission_time}|{webhook_id}|{}", crc32fast::hash(body))
}

/// The headers of a request that is worth fetching a certificate for.
pub struct Transmission<'a> {
    signature: Cow<'a, str>,
    id: Cow<'a, str>,
    time: Cow<'a, str>,
    pub certificate_url: String,
}

impl<'a> Transmission<'a> {
    pub fn read(webhook: &Webhook<'a>) -> Result<Self, Failure> {
        let signature = required(webhook, SIGNATURE)?;
        let (id, time) = (required(webhook, ID)?, required(webhook, TIME)?);
        let url = required(webhook, CERTIFICATE_URL)?;
        let algorithm = webhook.headers.filled(ALGORITHM);
        if algorithm.is_some_and(|name| !name.eq_ignore_ascii_case("SHA256withRSA")) {
            return Err(Failure::MalformedHeader(ALGORITHM));
        }
        let url =
            guard_url(&url).ok_or(Failure::UntrustedCertificate("is not at a PayPal address"))?;
        Ok(Self { signature, id, time, certificate_url: url.into() })
    }
}

/// PayPal retries for days under the first transmission time, so that time has no limit of age.
pub fn judge(keys: &[Key], webhook: &Webhook) -> Verdict {
    let body = webhook.body.bytes()?;
    let sent = Transmission::read(webhook)?;
    let certificate = match webhook.fetch_certificate {
        Some(fetch) => fetch(&sent.certificate_url).map_err(|error| unavailable(&error))?,
        None => PayPalCertificate::download_blocking(&sent.certificate_url)?,
    };
    let public_key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, certificate.key(webhook)?);
    let signature = forgiving_base64(&sent.signature).ok_or(Failure::MalformedHeader(SIGNATURE))?;
    let is_genuine = keys.iter().filter_map(Key::bytes).any(|webhook_id| {
        let webhook_id = String::from_utf8_lossy(webhook_id);
        let message = build_paypal_transmission_message(body, &sent.id, &sent.time, &webhook_id);
        public_key.verify(message.as_bytes(), &signature).is_ok()
    });
    if is_genuine {
        return Ok(());
    }
    Err(Failure::MismatchBecause("check that the secret is the webhook id, and the body raw")
        .into())
}
