//! Signing, sending, verifying and detecting.

mod detection;
mod keys;
mod properties;
mod reasons;
mod samples;
mod sending;
mod vectors;

use std::{fs, sync::LazyLock};

use serde_json::Value;
use webhooks_cc::{
    BuiltRequest, SendOptions, build_request,
    providers::{PayPalCertificate, Provider, SignatureCheck, Webhook, check_signature},
};

const URL: &str = "https://shop.example/hooks?n=D'Arcy+Lee&c=a%3Ab";
/// Usable by every provider: it is hex, for Adyen, and base64, for Standard Webhooks.
const SECRET: &str = "00112233445566778899aabbccddeeff";

static KEYS: LazyLock<Value> = LazyLock::new(|| load("test-keys"));

fn load(name: &str) -> Value {
    let path = format!("{}/../conformance/vectors/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn test_key(provider: &str, name: &str) -> Option<&'static str> {
    KEYS[provider][name].as_str()
}

fn verifiable() -> impl Iterator<Item = &'static str> {
    Provider::all().iter().filter(|provider| provider.is_verifiable()).map(Provider::id)
}

fn options(provider: &str) -> SendOptions {
    let private_key = test_key(provider, "privateKey").map(Into::into);
    SendOptions { private_key, ..SendOptions::signed(provider, SECRET) }
}

fn sample(provider: &str) -> BuiltRequest {
    build_request(URL, &options(provider)).unwrap()
}

/// Checks `request` with the test keys, after `adjust` has changed the terms.
fn check_with(
    provider: &str,
    request: &BuiltRequest,
    adjust: impl Fn(Webhook) -> Webhook,
) -> SignatureCheck {
    let fetch = |_: &str| Ok(PayPalCertificate::served(test_key("paypal", "certificate").unwrap()));
    let webhook = Webhook::new(request.body.as_ref().unwrap(), &request.headers)
        .url(&request.url)
        .method(&request.method)
        .fetch_certificate(&fetch);
    check_signature(provider, test_key(provider, "publicKey").unwrap_or(SECRET), &adjust(webhook))
        .unwrap()
}

fn check(provider: &str, request: &BuiltRequest) -> SignatureCheck {
    check_with(provider, request, |webhook| webhook)
}
