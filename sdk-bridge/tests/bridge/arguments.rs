//! Mistakes in arguments, which every language refuses in the same words.

use serde_json::{Value, json};
use webhooks_cc_bridge::{Error, Input, Output, operation};

const URL: &str = "http://localhost/hook";

fn run(path: &str, arguments: Value) -> Result<Value, Error> {
    let output = operation(path).unwrap().run(Input::json(arguments.to_string()))?;
    let Output::Json(json) = output else { panic!("not JSON") };
    Ok(serde_json::from_slice(&json).unwrap())
}

fn stripe(mut options: Value) -> Result<Value, Error> {
    (options["provider"], options["secret"]) = (json!("stripe"), json!("whsec_test"));
    run("templates.buildRequest", json!([URL, options]))
}

#[test]
fn an_unknown_option_is_named_beside_the_valid_ones() {
    let error = stripe(json!({ "overides": {} })).unwrap_err();
    assert_eq!(error.message(), r#"Unknown option "overides""#);
    assert!(error.has_code("unknown_option") && error.hint().unwrap().contains("overrides"));

    let rules = json!([[{ "conditions": [], "response": { "status_code": 500 } }]]);
    let error = run("rules.validateResponseRules", rules).unwrap_err();
    assert_eq!(error.message(), r#"Unknown option "status_code" in rules[0].response"#);
    assert_eq!(error.hint(), Some("The options are status, body, headers, delay"));
}

#[test]
fn a_capture_and_a_body_may_hold_any_name() {
    let capture = json!({ "body": "[1]", "fromTheFuture": true });
    assert_eq!(run("bodies.parseJsonBody", json!([capture])).unwrap(), json!([1]));
    let built = stripe(json!({ "body": { "json": { "any_name": 1 } } })).unwrap();
    assert_eq!(built["body"]["text"], r#"{"any_name":1}"#);
}

#[test]
fn a_time_to_sign_is_seconds_or_a_date() {
    for timestamp in [json!(1_800_000_000.7), json!("2027-01-15T08:00:00.000Z")] {
        let built = stripe(json!({ "timestamp": timestamp })).unwrap();
        assert!(
            built["headers"]["stripe-signature"].as_str().unwrap().starts_with("t=1800000000,")
        );
    }
    let error = stripe(json!({ "timestamp": 1_800_000_000_000_i64 })).unwrap_err();
    assert!(error.has_code("wrong_unit"));
}

#[test]
fn an_event_chooses_its_template_and_a_secret_needs_a_provider() {
    for (event, object) in
        [("invoice.paid", "invoice"), ("customer.subscription.deleted", "subscription")]
    {
        let built = stripe(json!({ "event": event })).unwrap();
        let body: Value = serde_json::from_str(built["body"]["text"].as_str().unwrap()).unwrap();
        assert_eq!(
            (&body["type"], &body["data"]["object"]["object"]),
            (&json!(event), &json!(object))
        );
    }
    let error = run("templates.buildRequest", json!([URL, { "secret": "s" }])).unwrap_err();
    assert!(error.has_code("missing_provider"));
}

#[test]
fn a_wrong_type_is_told_in_plain_words() {
    let error = run("templates.buildRequest", json!([{ "url": URL }])).unwrap_err();
    assert_eq!(error.message(), "Invalid url: expected text, but got an object");
    let error = run("bodies.parseBody", json!([null])).unwrap_err();
    assert_eq!(error.message(), "Invalid request: expected an object, but got nothing");
    assert!(error.hint().is_some());
}

#[test]
fn credentials_stay_out_of_exports_and_debug_output() {
    let headers =
        json!({ "x-gitlab-token": "planted", "x-api-key": "planted", "x-hub-signature": "kept" });
    let capture = json!({ "id": "1", "method": "POST", "headers": headers });
    let curl = run("export.toCurl", json!([capture, URL])).unwrap();
    let har = run("export.toHar", json!([[capture], URL])).unwrap();
    let request: webhooks_cc::Request = serde_json::from_value(capture).unwrap();
    for text in [curl.to_string(), har.to_string(), format!("{request:?}")] {
        assert!(text.contains("kept") && !text.contains("planted"), "{text}");
    }
}
