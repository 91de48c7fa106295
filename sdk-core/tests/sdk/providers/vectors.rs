use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, from_value, json};
use webhooks_cc::{
    Body, Error, ErrorKind, Result, SendOptions, Timestamp, build_request,
    providers::{self, Expiry, PayPalCertificate, Payload, VerifyKey, Webhook, verify_signature},
};

use super::load;

fn cases(file: &Value) -> impl Iterator<Item = (&str, &Value, &Value)> {
    let vectors = file["vectors"].as_array().unwrap();
    assert!(vectors.len() > 100);
    vectors.iter().map(|case| (case["name"].as_str().unwrap(), &case["input"], case))
}

fn bytes(holder: &Value) -> Option<Vec<u8>> {
    holder["body_base64"].as_str().map(|text| BASE64_STANDARD.decode(text).unwrap())
}

fn with_webhook<T>(input: &Value, run: impl FnOnce(Webhook) -> T) -> T {
    let headers: Vec<(String, String)> = from_value(input["headers"].clone()).unwrap();
    let bytes = bytes(input).unwrap_or_default();
    let body = match (input["body"].as_str(), input.get("body_form")) {
        (Some(text), _) => Payload::Text(text),
        (_, Some(form)) => Payload::Parsed(form),
        _ => Payload::Bytes(&bytes),
    };
    run(Webhook {
        url: input["url"].as_str(),
        method: input["method"].as_str(),
        now: input["now"].as_i64().map(Timestamp::from_millis),
        expiry: Expiry::new(input["tolerance_seconds"].as_f64(), false).unwrap(),
        ..Webhook::new(body, &headers)
    })
}

#[test]
fn signing() {
    let (file, differences) = (load("signing"), load("provider-differences"));
    for (name, input, case) in cases(&file) {
        let expected = &case["expected"];
        let mut fields = input.clone();
        fields["messageId"] = input["message_id"].clone();
        let text = fields["body"].take().as_str().map(Body::from);
        let body = text
            .or(bytes(input).map(Body::from))
            .or(input.get("body_json").cloned().map(Body::Json));
        let url = input["url"].as_str().unwrap();
        let built = match build_request(url, &SendOptions { body, ..from_value(fields).unwrap() }) {
            Ok(built) => built,
            Err(error) => {
                assert_eq!(json!({ "error": error.code() }), *expected, "{name}");
                continue;
            }
        };
        assert_eq!(
            (json!(built.method), built.url.as_str()),
            (expected["method"].clone(), url),
            "{name}"
        );

        let mut wanted = expected["headers"].as_object().unwrap().clone();
        if case.get("differs").is_some() {
            wanted.extend(differences["signing"][name].as_object().unwrap().clone());
            wanted.retain(|_, value| !value.is_null());
        }
        for generated in expected["generated_headers"].as_array().into_iter().flatten() {
            let header = generated.as_str().unwrap();
            let value = built.headers.get(header).unwrap_or_else(|| panic!("{name}: no {header}"));
            wanted.insert(header.into(), json!(value));
        }
        assert_eq!(json!(built.headers), json!(wanted), "{name}");

        if expected["sample_body"] == true {
            assert!(built.text().unwrap().len() > 20, "{name}");
        } else {
            let body = expected["body"].as_str().map(Vec::from).or(bytes(expected));
            assert_eq!(built.body.as_deref(), body.as_deref(), "{name}");
        }
    }
}

#[test]
fn verifying() {
    let (file, differences) = (load("verify"), load("provider-differences"));
    for (name, input, case) in cases(&file) {
        let provider = input["provider"].as_str().unwrap();
        let key = VerifyKey {
            secret: input["secret"].as_str(),
            public_key: input["public_key"].as_str(),
        };
        let asked = RefCell::new(None);
        let fetch = |url: &str| {
            asked.replace(Some(url.to_owned()));
            let pem =
                input["certificate"].as_str().and_then(|name| file["certificates"][name].as_str());
            pem.map(PayPalCertificate::trusted).ok_or(Error::new(ErrorKind::Network, "offline"))
        };
        let run = |ignore_age: bool| {
            with_webhook(input, |webhook| {
                let webhook = if ignore_age { webhook.ignore_age() } else { webhook };
                verify_signature(provider, key, &webhook.fetch_certificate(&fetch))
            })
        };
        let expected = match case["differs"].as_str() {
            None => &case["expected"],
            Some("replay-window") => {
                assert_eq!(run(false), Ok(false), "{name}");
                &case["expected"]
            }
            Some(_) => &differences["verify"][name],
        };
        match run(provider != "hubspot") {
            Ok(valid) => assert_eq!(expected["valid"], valid, "{name}"),
            Err(error) => assert_eq!(expected["error"], error.code().unwrap(), "{name}"),
        }
        if let Some(url) = expected.get("certificate_url") {
            assert_eq!(asked.borrow().as_deref(), url.as_str(), "{name}");
        }
    }
}

#[test]
fn forwarding() {
    fn relayed(secret: &str, webhook: &Webhook) -> Result<Value> {
        let info = providers::verify_relayed_request(secret, webhook)?;
        Ok(json!({
            "request_id": info.request_id,
            "received_at": info.received_at,
            "endpoint": info.endpoint,
            "attempt": info.attempt,
        }))
    }
    for (name, input, case) in cases(&load("forwarding")) {
        let verify = match input["function"].as_str().unwrap() {
            "verify_forwarded_email" => providers::verify_forwarded_email,
            "verify_forwarded_request" => providers::verify_forwarded_request,
            "verify_forwarded_json" => providers::verify_forwarded_json,
            _ => relayed,
        };
        let secret = input["secret"].as_str().unwrap_or_default();
        let outcome = match with_webhook(input, |webhook| verify(secret, &webhook)) {
            Ok(result) => json!({ "result": result }),
            Err(error) if error.kind() == ErrorKind::Verification => {
                json!({ "code": error.code() })
            }
            Err(error) => json!({ "error": error.code() }),
        };
        assert_eq!(outcome, case["expected"], "{name}");
    }
}
