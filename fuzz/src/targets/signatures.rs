use std::sync::LazyLock;

use serde_json::Value;
use webhooks_cc::{
    BuiltRequest, SendOptions, Timestamp, build_request,
    providers::{
        Forwarded, PayPalCertificate, Provider, SignOptions, SignatureCheck, Webhook,
        check_signature, detect_webhook, sign_again, sign_forwarded, verify_forwarded_email,
        verify_relayed_request,
    },
};

use super::{fields, header_lines, headers};

const URL: &str = "https://shop.example/hooks?n=a%3Ab";
/// Both hex and base64, so that every provider takes it.
const SECRET: &str = "00112233445566778899aabbccddeeff";
const SECONDS: i64 = 1_800_000_000;
const NOW: Timestamp = Timestamp::from_millis(SECONDS * 1000);

static KEYS: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../conformance/vectors/test-keys.json")).unwrap()
});
static CERTIFICATE: LazyLock<PayPalCertificate> =
    LazyLock::new(|| PayPalCertificate::trusted(KEYS["paypal"]["certificate"].as_str().unwrap()));

pub fn seeds() -> Vec<String> {
    let sample = |provider: &Provider| {
        let id = provider.id();
        let options = SendOptions {
            private_key: KEYS[id]["privateKey"].as_str().map(Into::into),
            timestamp: Some(SECONDS),
            body: (!["adyen", "mailgun", "twilio"].contains(&id)).then(|| r#"{"type":"a"}"#.into()),
            ..SendOptions::signed(id, SECRET)
        };
        let sent = build_request(URL, &options).unwrap();
        format!("{id}\0{}\0{URL}\0{}", header_lines(&sent.headers), sent.text().unwrap())
    };
    let body = r#"{"type":"email.received","data":{}}"#;
    let signed = sign_forwarded(SECRET, "msg", NOW, body.as_bytes()).unwrap();
    let signed = signed.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    let forwarded = format!("forwarded\0{}\0\0{body}", header_lines(&signed));
    let samples = Provider::all().iter().filter(|it| it.is_verifiable()).map(sample);
    samples.chain([forwarded]).collect()
}

/// Nothing that a sender writes is an error, and whatever is signed again verifies.
pub fn run(input: &[u8]) {
    let [provider, lines, url, _] = fields(input);
    let body = input.splitn(4, |byte| *byte == 0).nth(3).unwrap_or_default();
    let url = if url.trim().is_empty() { URL.to_owned() } else { url };
    let (method, headers) = ("POST".to_owned(), headers(&lines));
    let mut request = BuiltRequest { method, url, headers, body: Some(body.to_vec().into()) };
    detect_webhook(&request.headers, &String::from_utf8_lossy(body));

    let Some(provider) = Provider::find(&provider).ok().filter(|it| it.is_verifiable()) else {
        let webhook = Webhook::new(body, &request.headers).at(NOW);
        let _ =
            (verify_forwarded_email(SECRET, &webhook), verify_relayed_request(SECRET, &webhook));
        let _ = Forwarded::verify_named(&provider, SECRET, &webhook);
        return;
    };
    check(provider, &request);
    let options = SignOptions {
        provider: Some(provider.id().into()),
        secret: Some(SECRET.into()),
        private_key: None,
        timestamp: Some(SECONDS),
    };
    if !provider.uses_public_key()
        && provider.id() != "paypal"
        && sign_again(&mut request, &options).is_ok()
    {
        assert_eq!(check(provider, &request).message, None);
    }
}

fn check(provider: &Provider, request: &BuiltRequest) -> SignatureCheck {
    let fetch = |_: &str| Ok(CERTIFICATE.clone());
    let webhook = Webhook::new(request.body.as_ref().unwrap(), &request.headers);
    let webhook = webhook.url(&request.url).at(NOW).fetch_certificate(&fetch);
    let key = KEYS[provider.id()]["publicKey"].as_str().unwrap_or(SECRET);
    check_signature(provider.id(), key, &webhook).unwrap()
}
