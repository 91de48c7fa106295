use serde_json::json;
use webhooks_cc::*;

use super::{from, request, with_body};
use crate::harness::vector_files;

#[test]
fn matcher_vectors_pass_also_after_a_round_trip() {
    for file in vector_files("matchers.json") {
        for vector in file["vectors"].as_array().unwrap() {
            let matcher: Matcher = from(vector["input"]["matcher"].clone());
            let webhook = from(vector["input"]["request"].clone());
            for matcher in [from(json!(matcher)), matcher] {
                assert_eq!(matcher.matches(&webhook), vector["expected"]["matches"], "{vector}");
                assert!(
                    matcher
                        .mismatch(&webhook)
                        .is_none_or(|miss| (0.0..1.0).contains(&miss.closeness()))
                );
            }
        }
    }
}

#[test]
fn duration_vectors_pass() {
    for file in vector_files("durations.json") {
        for vector in file["vectors"].as_array().unwrap() {
            let parsed = time::parse_duration_ms(&vector["input"]["value"]);
            assert_eq!(parsed.ok(), vector["expected"]["ms"].as_f64(), "{vector}");
        }
    }
}

#[test]
fn a_miss_names_the_condition_and_what_was_there() {
    let webhook =
        request(json!({ "method": "GET", "path": "/a", "body": r#"{"d":{"n":[1,"2"]}}"# }));
    let cases = [
        (
            match_all([match_path("/*"), match_method("POST")]),
            r#"expected method "POST", found "GET""#,
        ),
        (match_header("x-id", None), r#"expected header "x-id", found none"#),
        (
            match_body_subset(json!({ "d": { "n": [1, 2] } })),
            r#"expected body d.n.1 = 2, found "2""#,
        ),
        (match_json_field("d.n", true), "expected body d.n = true, found nothing there"),
        (match_email(Default::default()), "expected an email, found an HTTP request"),
    ];
    for (matcher, text) in cases {
        assert_eq!(matcher.mismatch(&webhook).unwrap().to_string(), text);
    }
}

#[test]
fn credentials_stay_out_of_messages() {
    let webhook = request(json!({
        "headers": { "authorization": "s3cr3t-1", "x-api-key": "s3cr3t-1", "x-hub-signature": "s3cr3t-1" },
        "queryParams": { "access_token": "s3cr3t-1" }, "body": r#"{"user":{"password":"s3cr3t-1"}}"#,
    }));
    let headers = webhook.headers.keys().map(|name| match_header(name.to_uppercase(), "s3cr3t-2"));
    let others = [
        match_query_param("access_token", "s3cr3t-2"),
        match_body_path("user", "x"),
        match_body_subset(json!({ "user": { "password": "s3cr3t-2" } })),
    ];
    for matcher in headers.chain(others) {
        let said = format!("{matcher:?} {:?}", matcher.mismatch(&webhook).unwrap());
        assert!(!said.contains("s3cr3t"), "{said}");
    }
}

#[test]
fn nearer_misses_rank_higher() {
    let matcher = match_all([match_method("POST"), match_body_path("type", "invoice.paid")]);
    let misses = [
        request(json!({ "method": "GET" })),
        with_body("{}"),
        with_body(json!({ "type": "charge.failed" })),
        with_body(json!({ "type": "invoice.created" })),
    ];
    let closeness = misses.map(|miss| matcher.mismatch(&miss).unwrap().closeness());
    assert!(closeness.is_sorted_by(|a, b| a < b), "{closeness:?}");
}

#[test]
fn a_function_runs_only_after_the_parts_before_it() {
    let reads_json = Matcher::from_fn(|it| it.json::<u32>().unwrap() == 7);
    let matcher = match_all([match_method("POST"), reads_json]);
    assert!(matcher.matches(&with_body(7)));
    assert!(!matcher.matches(&request(json!({ "method": "GET" }))));
    assert!(!matcher.needs_verdict());
    assert!(match_any([matcher, match_all([match_unverified()])]).needs_verdict());
}
