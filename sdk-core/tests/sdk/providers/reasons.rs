use std::time::Duration;

use serde_json::json;
use webhooks_cc::{
    Request, SendOptions, Timestamp, build_request,
    providers::{
        Expiry, FailureReason::*, Payload, SignOptions, Verifier, VerifyOptions, Webhook,
        check_signature, sign_again, sign_forwarded, sign_relayed, verify_forwarded_json,
        verify_relayed_request, verify_signature,
    },
};

use super::{SECRET, URL, check, check_with, options, sample, verifiable};

const SIGNED_AT: i64 = 1_700_000_000;

fn after(seconds: i64) -> Timestamp {
    Timestamp::from_millis((SIGNED_AT + seconds) * 1000)
}

#[test]
fn every_signed_timestamp_but_paypals_expires() {
    let mut expiring = Vec::new();
    for provider in verifiable() {
        let request =
            build_request(URL, &SendOptions { timestamp: Some(SIGNED_AT), ..options(provider) })
                .unwrap();
        let at = |seconds| check_with(provider, &request, |webhook| webhook.at(after(seconds)));
        assert!(at(300).valid && at(-300).valid, "{provider}");
        assert!(check_with(provider, &request, |webhook| webhook.ignore_age()).valid);
        if !at(301).valid {
            expiring.push(provider);
            assert_eq!((at(301).reason, at(301).age_seconds), (Some(TooOld), Some(301.0)));
            assert_eq!((at(-301).reason, at(-301).age_seconds), (Some(TooNew), Some(-301.0)));
            let hour = Duration::from_secs(3600);
            assert!(
                check_with(provider, &request, |webhook| webhook.at(after(3600)).tolerance(hour))
                    .valid
            );
            assert_eq!(
                at(420).message.unwrap(),
                "The signed timestamp is 420 s old, 120 s more than the 300 s allowed"
            );
        }
    }
    let expected = "stripe slack paddle linear sendgrid clerk discord standard-webhooks hubspot mailgun calendly mux resend workos";
    assert_eq!(expiring.join(" "), expected);
}

#[test]
fn only_ignoring_age_lifts_the_limit() {
    assert_eq!(Expiry::new(None, false), Ok(Expiry::default()));
    assert_eq!(Expiry::new(Some(0.0), false), Ok(Expiry::Within(Duration::ZERO)));
    for tolerance in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(Expiry::new(Some(tolerance), false).unwrap_err().has_code("invalid_tolerance"));
    }
}

#[test]
fn a_failure_names_its_cause_and_nothing_secret() {
    let mut request = sample("stripe");
    let genuine = request.headers["stripe-signature"].clone();
    let (time, signature) = genuine.split_once(",v1=").unwrap();
    for (value, reason) in [
        ("", MissingHeader),
        ("junk", MalformedHeader),
        (time, MalformedHeader),
        (&format!("{time},v1=00"), Mismatch),
    ] {
        request.set_header("stripe-signature", value);
        let verdict = check("stripe", &request);
        assert_eq!(verdict.reason, Some(reason), "{value}");
        assert_eq!(json!(reason), reason.as_str());
        let printed = format!("{verdict:?}");
        assert!(!printed.contains(SECRET) && !printed.contains(&signature[..8]));
    }
    request.set_header("stripe-signature", &genuine);
    let webhook = Webhook::new(request.text().unwrap(), &request.headers);
    let padded = check_signature("stripe", &format!("{SECRET}\r\n"), &webhook).unwrap();
    assert!(padded.message.unwrap().contains("white space"));
}

#[test]
fn a_parsed_body_is_refused_with_advice() {
    let parsed = json!({ "id": 1 });
    let request = sample("github");
    let webhook = Webhook::new(Payload::Parsed(&parsed), &request.headers);
    let error = verify_signature("github", SECRET, &webhook).unwrap_err();
    assert!(error.has_code("parsed_body") && error.to_string().contains("raw bytes"));
}

#[test]
fn one_good_signature_among_junk_is_enough_for_text_and_bytes() {
    let body = r#"{"t":"😊é"}"#;
    let options = SendOptions { body: Some(body.into()), ..options("standard-webhooks") };
    let built = build_request(URL, &options).unwrap();
    let mut headers = http::HeaderMap::new();
    for (name, value) in &built.headers {
        let junk = if name == "webhook-signature" { "junk v1,%%% " } else { "" };
        headers.insert(
            http::HeaderName::try_from(name).unwrap(),
            format!("{junk}{value}").parse().unwrap(),
        );
    }
    for body in [Payload::Text(body), Payload::Bytes(body.as_bytes())] {
        assert_eq!(
            verify_signature("standard-webhooks", SECRET, &Webhook::new(body, &headers)),
            Ok(true)
        );
    }
}

#[test]
fn a_verifier_accepts_any_of_its_secrets() {
    let verifier = Verifier::new("stripe", ["old", "new"]).unwrap();
    for (secret, valid) in [("old", true), ("new", true), ("other", false)] {
        let request = build_request(URL, &SendOptions::signed("stripe", secret)).unwrap();
        assert_eq!(
            verifier.verify(&Webhook::new(request.text().unwrap(), &request.headers)),
            Ok(valid)
        );
    }
    assert!(!format!("{verifier:?}").contains("old"));
    let code = |provider, keys: &[&str]| {
        Verifier::new(provider, keys).unwrap_err().code().unwrap().to_owned()
    };
    assert_eq!(code("stripe", &[]), "missing_secret");
    assert_eq!(code("stripe", &["old", ""]), "missing_secret");
    assert_eq!(code("discord", &["not hex"]), "invalid_key");
}

#[test]
fn a_capture_is_judged_as_of_its_arrival() {
    let built =
        build_request(URL, &SendOptions { timestamp: Some(SIGNED_AT), ..options("stripe") })
            .unwrap();
    let body = built.text().map(Into::into);
    let mut captured =
        Request { body, headers: built.headers, received_at: after(2), ..Default::default() };
    let options = VerifyOptions::new("stripe", SECRET);
    assert!(captured.verify(&options).unwrap().valid);
    captured.received_at = after(400);
    assert_eq!(captured.verify(&options).unwrap().reason, Some(TooOld));
}

#[test]
fn generic_hmac_takes_hex_or_base64_from_the_named_header() {
    let verifier = Verifier::generic_hmac("X-Mine", SECRET).unwrap();
    for (provider, header) in [
        ("github", "x-hub-signature-256"),
        ("cal", "x-cal-signature-256"),
        ("shopify", "x-shopify-hmac-sha256"),
    ] {
        let request = sample(provider);
        let headers = [("x-mine", &request.headers[header])];
        assert_eq!(verifier.verify(&Webhook::new(request.text().unwrap(), &headers)), Ok(true));
        assert_eq!(verifier.check(&Webhook::new("{}", &headers)).unwrap().reason, Some(Mismatch));
        assert_eq!(
            verifier.check(&Webhook::new("{}", &request.headers)).unwrap().reason,
            Some(MissingHeader)
        );
    }
}

#[test]
fn gitlabs_signing_token_signs_and_is_never_sent() {
    let token = format!("whsec_{SECRET}");
    let request = build_request(URL, &SendOptions::signed("gitlab", token.as_str())).unwrap();
    assert!(request.headers.values().all(|value| !value.contains(SECRET)));
    for provider in ["gitlab", "standard-webhooks"] {
        assert_eq!(
            verify_signature(
                provider,
                &token,
                &Webhook::new(request.text().unwrap(), &request.headers)
            ),
            Ok(true)
        );
        assert_eq!(
            verify_signature(provider, &token, &Webhook::new("{}", &request.headers)),
            Ok(false)
        );
    }
}

#[test]
fn adyens_other_webhooks_are_signed_in_a_header() {
    let body = Some(json!({ "type": "balancePlatform.transfer.created", "data": {} }).into());
    let mut request = build_request(URL, &SendOptions { body, ..options("adyen") }).unwrap();
    assert!(request.headers.contains_key("hmacsignature") && check("adyen", &request).valid);
    request.body = Some("{}".into());
    assert_eq!(check("adyen", &request).reason, Some(Mismatch));
}

#[test]
fn twilio_json_is_covered_through_the_url() {
    let mut request = sample("twilio");
    request.body = Some(r#"{"a":1}"#.into());
    request.set_header("content-type", "application/json");
    sign_again(&mut request, &SignOptions { secret: Some(SECRET.into()), ..Default::default() })
        .unwrap();
    assert!(
        request.url.starts_with(&format!("{URL}&bodySHA256=")) && check("twilio", &request).valid
    );
    request.body = Some(r#"{"a":2}"#.into());
    assert!(!check("twilio", &request).valid);
}

#[test]
fn what_a_server_forwards_verifies() {
    let body = br#"{"n":1}"#;
    let headers = sign_forwarded(SECRET, "msg_1", Timestamp::now(), body).unwrap();
    assert_eq!(verify_forwarded_json(SECRET, &Webhook::new(body, &headers)), Ok(json!({ "n": 1 })));

    let headers = sign_relayed(SECRET, "req_1", after(0), body).unwrap();
    let info = verify_relayed_request(SECRET, &Webhook::new(body, &headers)).unwrap();
    assert_eq!((info.request_id.as_str(), info.received_at), ("req_1", after(0).to_iso()));

    let deep = "[".repeat(5000) + &"]".repeat(5000);
    let headers = sign_forwarded(SECRET, "msg_2", Timestamp::now(), deep.as_bytes()).unwrap();
    assert!(
        verify_forwarded_json(SECRET, &Webhook::new(&deep, &headers))
            .unwrap_err()
            .has_code("invalid_payload")
    );
}
