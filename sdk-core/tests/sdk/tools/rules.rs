use fastrand::Rng;
use serde_json::{Value, json};
use webhooks_cc::{
    Condition, Request, ResponseRule, Timestamp,
    placeholders::EndpointLabel,
    rules::{
        self, ConditionSubject, ConditionUse, Filter, Logic, Responder, Subject, glob_match,
        regex_match,
    },
};

use super::{from, request, soup, with_body};

/// `field[:key] op [value]`.
fn condition(text: &str) -> Condition {
    let mut words = text.splitn(3, ' ');
    let mut place = words.next().unwrap().split(':');
    let (field, key) = (place.next().unwrap(), place.next());
    let key_name = if field == "body_path" { "path" } else { "name" };
    from(json!({ "field": field, key_name: key, "op": words.next(), "value": words.next() }))
}

fn assert_outcomes(request: &Request, holding: &[&str], failing: &[&str]) {
    let subject = Subject::of(request);
    for (texts, expected) in [(holding, true), (failing, false)] {
        for text in texts {
            assert_eq!(rules::evaluate_condition(&condition(text), &subject), expected, "{text}");
        }
    }
}

#[test]
fn conditions_read_every_part_of_a_webhook() {
    let webhook = request(json!({
        "method": "POST", "path": "/v1/orders/7", "size": 64,
        "headers": { "x-event": "Push", "x-count": " 0x10 " }, "queryParams": { "mode": "test" },
        "contentType": "Application/JSON; charset=utf-8",
        "body": r#"{"n":1.0,"nil":null,"list":[{"z":1,"a":true}],"a.b":"dot"}"#,
    }));
    let holding = [
        "method eq post",
        "path matches /v1/**/?",
        "path ends_with /7",
        "header:X-Event eq Push",
        "header:gone neq x",
        "header:gone not_contains x",
        "header:gone not_exists",
        "header:x-count gte 16",
        "query:mode starts_with te",
        r#"body regex {"n":\d"#,
        "body_contains contains dot",
        "body_path:n eq 1",
        "body_path:nil exists",
        "body_path:nil eq null",
        r#"body_path:list[0] eq {"z":1,"a":true}"#,
        r#"body_path:["a.b"] eq dot"#,
        "content_type starts_with application/json",
        "size lt 65",
        "size lte 64",
        "kind eq HTTP",
        "signature eq missing",
        "email:subject not_exists",
    ];
    let failing = [
        "path matches /v1/*",
        "header:x-event eq push",
        "header:gone contains ",
        "header:x-event gt 0",
        "query:MODE exists",
        "content_type eq application/json",
        "content_type regex json",
        "method contains POST",
        "colour neq red",
        "body regex (",
        "size gt 64",
        "size gt many",
    ];
    assert_outcomes(&webhook, &holding, &failing);
}

#[test]
fn body_paths_read_forms_and_saved_files() {
    let form = |content_type| request(json!({ "body": "a=1&a=2+3", "contentType": content_type }));
    assert_outcomes(&form("application/x-www-form-urlencoded"), &["body_path:a eq 2 3"], &[]);
    assert_outcomes(&form("text/plain"), &[], &["body_path:a exists"]);
    assert_outcomes(&with_body("\u{feff}{\"a\":1}\r\n"), &["body_path:a eq 1"], &[]);
}

#[test]
fn filters_read_mail() {
    let subject: ConditionSubject = from(json!({
        "kind": "email", "signature": "failed",
        "email": {
            "subject": "Invoice", "from": "a@x.test", "to": ["b@x.test", "c@x.test"], "tag": "t",
            "fields": { "total": "12.5", "none": null }, "spamScore": 3.5, "auth": { "spf": "pass" },
        },
    }));
    let holding = [
        "kind eq email",
        "email:from eq a@x.test",
        "email:to eq c@x.test",
        "email:to neq d@x.test",
        "email:tag exists",
        "email_field:total gt 12",
        "email_field:none not_exists",
        "spam_score lt 4",
        "email_auth:spf eq pass",
        "email_auth:dkim neq pass",
        "signature eq failed",
    ];
    assert_outcomes(&subject.into(), &holding, &["email:to neq c@x.test", "email:text exists"]);
}

#[test]
fn logic_combines_conditions_and_none_pass_everything() {
    let webhook = with_body("");
    let conditions = ["method eq POST", "method eq GET"].map(condition);
    let passes = |logic, conditions| Filter::new(logic, conditions).passes(&Subject::of(&webhook));
    assert!(passes(Logic::Or, &conditions) && !passes(Logic::And, &conditions));
    assert!(passes(Logic::Or, &[]) && passes(Logic::And, &[]));
}

#[test]
fn patterns_mean_what_they_do_in_re2() {
    for (pattern, text) in [
        (r"^\w{1,255}$", "a_1"),
        ("[[]a&&b]", "[a&&b]"),
        (r"\<b\>", "<b>"),
        (r"^\p{L}{2}[^]]$", "éa["),
        (r"[\d-]+x", "1-2x"),
    ] {
        assert!(regex_match(pattern, text).unwrap(), "{pattern}");
    }
    assert!(!regex_match(r"\d|\w", "٣é").unwrap());
    assert!(!regex_match("(a*)*b", &"a".repeat(100_000)).unwrap());
    assert!(regex_match("(?=a)", "a").unwrap_err().message().contains("look-around"));
}

#[test]
fn globs_agree_with_a_direct_reading_of_their_rules() {
    fn fits(pattern: &[char], text: &[char]) -> bool {
        let run = text.iter().take_while(|it| **it != '/').count();
        match pattern {
            [] => text.is_empty(),
            ['*', '*', '/', rest @ ..] | ['*', '*', rest @ ..] => {
                (0..=text.len()).any(|at| fits(rest, &text[at..]))
            }
            ['*', rest @ ..] => (0..=run).any(|at| fits(rest, &text[at..])),
            ['?', rest @ ..] => run > 0 && fits(rest, &text[1..]),
            [first, rest @ ..] => text.first() == Some(first) && fits(rest, &text[1..]),
        }
    }
    let mut rng = Rng::with_seed(2);
    for _ in 0..400 {
        let pattern = soup(&mut rng, &["*", "*", "?", "/", "é", ".", "["], 4);
        let text = soup(&mut rng, &["/", "é", ".", "[", "\n"], 3);
        let [wanted, found] = [&pattern, &text].map(|it| it.chars().collect::<Vec<_>>());
        assert_eq!(
            glob_match(&pattern, &text).unwrap(),
            fits(&wanted, &found),
            "{pattern} {text:?}"
        );
    }
}

#[test]
fn validation_names_the_place_and_the_cause() {
    let refusal = |rule: Value| {
        let fine = json!({ "conditions": [condition("method eq GET")], "response": {} });
        rules::validate_response_rules(&[from(fine), from(rule)]).unwrap_err().to_string()
    };
    let cases = [
        ("colour eq red", "field must be one of method, path,"),
        ("kind eq http", "field \"kind\" is for destination filters"),
        ("method regex x", "op must be one of eq, neq, not \"regex\""),
        ("header exists", "name is required"),
        ("body_path:a eq", "value is required"),
        ("size gt big", "value must be a number"),
        ("body regex (", "value is not a valid RE2 expression: unclosed group"),
        (&format!("path matches {}", "*".repeat(501)), "value takes at most 500"),
    ];
    for (text, cause) in cases {
        let message = refusal(json!({ "conditions": [condition(text)], "response": {} }));
        assert!(
            message.starts_with(&format!("responseRules[1].conditions[0].{cause}")),
            "{message}"
        );
    }
    assert!(refusal(json!({ "conditions": [], "response": {} })).contains("at least one"));
    for mock in [json!({ "status": 600 }), json!({ "status": 99 }), json!({ "delay": 30_001 })] {
        assert!(rules::validate_mock_response(&from(mock)).is_err());
    }
    let issues = |text| rules::condition_issues(&condition(text), ConditionUse::Filter).len();
    assert_eq!(["kind eq http", "signature eq good", "email:cc exists"].map(issues), [0, 1, 1]);
}

#[test]
fn the_first_enabled_rule_answers_and_unsafe_headers_are_dropped() {
    let rule = |name, enabled, text| {
        from::<ResponseRule>(json!({
            "name": name, "enabled": enabled, "conditions": [condition(text)],
            "response": {
                "status": 201, "body": r#"{"who":"{{json.who}}","x":"{{signature}}"}"#,
                "headers": { "Set-Cookie": "a", "x-who": "{{json.who}}", "x-slug": "{{endpoint.slug}}", "a b": "c" },
            },
        }))
    };
    let rules = [rule("off", false, "method eq POST"), rule("on", true, "body_path:who exists")];
    let responder = Responder::new(Some(&from(json!({ "status": 418 }))), &rules);
    let (endpoint, now) =
        (EndpointLabel { slug: "s".into(), name: None }, Timestamp::from_millis(0));

    let preview = responder.preview(&with_body(json!({ "who": "a\r\nb" })), &endpoint, now, false);
    let expected = json!({
        "rule": { "index": 1, "name": "on" },
        "response": { "status": 201, "headers": { "x-slug": "s" }, "body": r#"{"who":"a\r\nb","x":"{{signature}}"}"#, "delay": 0 },
        "unknownPlaceholders": ["{{signature}}"], "email": false,
        "request": { "id": "r1", "method": "POST", "path": "/", "receivedAt": 0, "sample": false },
    });
    assert_eq!(json!(preview), expected);
    assert_eq!(responder.answer(&with_body(""), &endpoint, now).response.unwrap().status, 418);
    assert_eq!(
        responder.answer(&request(json!({ "kind": "email" })), &endpoint, now).response,
        None
    );
}

#[tokio::test]
async fn a_header_that_is_not_ascii_is_sent_and_echoed() {
    let world = crate::harness::World::start().await;
    let client = world.server.client();
    let options = json!({ "mockResponse": { "headers": { "x-echo": "{{headers.x-name}}" } } });
    let endpoint = client.endpoints().create(from(options)).await.unwrap();
    let send = from(json!({ "headers": { "x-name": "Zoë" } }));
    let response = client.endpoints().send(&endpoint.slug, &send).await.unwrap();
    assert_eq!(response.header("x-echo"), Some("Zoë"));
}
