use fastrand::Rng;
use serde_json::{Value, json};
use webhooks_cc::{
    BuiltRequest, SendOptions, build_request, json,
    providers::{Provider, SignOptions, detect_webhook, sign_again},
};

use super::{SECRET, URL, check, check_with, options, sample, test_key, verifiable};

fn text(rng: &mut Rng) -> String {
    let alphabet = ['a', 'Z', '7', ' ', '"', '\\', '&', '=', '+', '%', ':', '\n', 'é', '😊'];
    (0..rng.usize(1..12)).map(|_| rng.choice(alphabet).unwrap()).collect()
}

/// Another letter or digit, which differs in any case and so in hex too.
fn changed(byte: u8) -> u8 {
    if byte == b'1' { b'2' } else { b'1' }
}

fn each_change(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..text.len()).map(|at| [&text[..at], &[changed(text[at])], &text[at + 1..]].concat())
}

fn with_body(request: &BuiltRequest, body: impl Into<Vec<u8>>) -> BuiltRequest {
    BuiltRequest { body: Some(body.into().into()), ..request.clone() }
}

/// Every request that differs from `request` in one byte that its provider signs.
fn tampered(provider: &str, request: &BuiltRequest) -> Vec<BuiltRequest> {
    let as_text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    let in_fields = |prefix: &str, paths: &[&str]| -> Vec<BuiltRequest> {
        let event: Value = serde_json::from_str(request.text().unwrap()).unwrap();
        let mut requests = Vec::new();
        for pointer in paths.iter().map(|path| format!("{prefix}/{path}")) {
            for value in
                each_change(json::value_to_text(event.pointer(&pointer).unwrap()).as_bytes())
            {
                let mut event = event.clone();
                *event.pointer_mut(&pointer).unwrap() = as_text(value).into();
                requests.push(with_body(request, event.to_string()));
            }
        }
        requests
    };
    let mut requests = match provider {
        "gitlab" | "telegram" => vec![],
        "mailgun" => in_fields("/signature", &["timestamp", "token", "signature"]),
        "adyen" => in_fields(
            "/notificationItems/0/NotificationRequestItem",
            &[
                "pspReference",
                "merchantAccountCode",
                "merchantReference",
                "amount/value",
                "amount/currency",
                "eventCode",
                "success",
                "additionalData/hmacSignature",
            ],
        ),
        _ => each_change(request.body.as_ref().unwrap())
            .map(|body| with_body(request, body))
            .collect(),
    };
    let row = Provider::find(provider).unwrap();
    // Clerk's `svix-` headers are copies, and PayPal does not sign the address of its certificate.
    let is_signed = |name: &&str| {
        *name != "paypal-cert-url" && !(provider == "clerk" && name.starts_with("svix"))
    };
    for name in row.headers_read().iter().copied().filter(is_signed) {
        let Some(value) = request.headers.get(name) else { continue };
        // PayPal's and SendGrid's base64 has spare bits in its last digit, which decoding ignores.
        let spare = if value.len() > 90 { 3 } else { 0 };
        requests.extend(each_change(value.as_bytes()).take(value.len() - spare).map(|value| {
            let mut request = request.clone();
            request.set_header(name, &as_text(value));
            request
        }));
    }
    if row.signs_url() {
        let urls = each_change(URL.as_bytes()).map(as_text);
        requests.extend(urls.map(|url| BuiltRequest { url, ..request.clone() }));
    }
    requests
}

#[test]
fn what_is_signed_verifies_and_no_signed_byte_can_change() {
    let mut rng = Rng::with_seed(34);
    for provider in verifiable() {
        for round in 0..8 {
            let keeps_sample = matches!(provider, "adyen" | "mailgun");
            let body = (!keeps_sample).then(|| json!({ text(&mut rng): text(&mut rng) }).into());
            let request = build_request(URL, &SendOptions { body, ..options(provider) }).unwrap();
            assert_eq!(check(provider, &request).message, None, "{provider}");
            if round == 0 {
                let requests = tampered(provider, &request);
                assert!(requests.len() >= SECRET.len());
                for request in requests {
                    let valid =
                        check_with(provider, &request, |webhook| webhook.ignore_age()).valid;
                    assert!(!valid, "{provider}: {:?} {:?}", request.headers, request.body);
                }
            }
        }
    }
}

#[test]
fn nothing_that_a_sender_writes_is_an_error() {
    let deep = "[".repeat(100_000);
    let deep_member = format!("{{\"signature\":{deep}{}}}", "]".repeat(100_000));
    let huge = format!("0x{}", "f".repeat(400));
    let pieces = [
        "", "junk", "v1,", "v1,%%%", "t=", "v1=", ",", ";", "=", " ", "é", "😊", "1e999", "-1",
        &huge,
    ];
    let mut rng = Rng::with_seed(35);
    for provider in verifiable() {
        let genuine = sample(provider);
        let names = Provider::find(provider).unwrap().headers_read();
        for round in 0..40 {
            let body = match round {
                0 => deep.clone().into(),
                1 => deep_member.clone().into(),
                _ => (0..rng.usize(..40)).map(|_| rng.u8(..)).collect::<Vec<u8>>(),
            };
            let mut request = with_body(&genuine, body);
            for name in names.iter().take(6) {
                let value: String =
                    (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect();
                request.set_header(name, &value);
            }
            assert!(!check(provider, &request).valid, "{provider}");
            detect_webhook(
                &request.headers,
                &String::from_utf8_lossy(request.body.as_ref().unwrap()),
            );
        }
    }
}

#[test]
fn signing_again_revives_an_old_request_at_a_new_address() {
    for provider in verifiable() {
        let old = SendOptions {
            timestamp: Some(1_600_000_000),
            secret: Some("ffff".into()),
            ..options(provider)
        };
        let mut request = build_request("https://old.example/", &old).unwrap();
        let (old_body, old_id) = (request.body.clone(), request.headers.get("svix-id").cloned());
        request.url = URL.into();
        assert!(!check(provider, &request).valid, "{provider}");

        let private_key = test_key(provider, "privateKey").map(Into::into);
        sign_again(
            &mut request,
            &SignOptions { secret: Some(SECRET.into()), private_key, ..Default::default() },
        )
        .unwrap();
        assert_eq!(check(provider, &request).message, None, "{provider}");
        assert_eq!(request.headers.get("svix-id"), old_id.as_ref());
        assert_eq!(
            request.body != old_body,
            matches!(provider, "mailgun" | "adyen" | "linear"),
            "{provider}"
        );
    }
}
