use fastrand::Rng;
use serde_json::{Value, json};
use webhooks_cc::{Request, inspect::*, json};

use super::{any_json, from, request, with_body};

fn differences(left: &Request, right: &Request) -> Value {
    json!(diff_requests(left, right, &from(json!({ "ignoreHeaders": ["Date"] }))).differences)
}

#[test]
fn bodies_are_read_by_their_type() {
    let read = |content_type, body| {
        parse_body(&request(json!({ "contentType": content_type, "body": body })))
    };
    assert_eq!(read("application/vnd.api+JSON; v=1", "\u{feff}[1]"), Some(json!([1])));
    assert_eq!(
        read("application/x-www-form-urlencoded", "a=1&b=%C3%A9&a=2&a=3"),
        Some(json!({ "a": ["1", "2", "3"], "b": "é" }))
    );
    assert_eq!(read("text/plain", "[1]"), Some(json!("[1]")));
    assert_eq!(read("application/json", "{"), Some(json!("{")));
    assert_eq!(read("application/json", ""), None);
    let field = |path| extract_json_field(&with_body(r#"{"a":[null]}"#), path);
    assert_eq!([field("a.0"), field("a.1")], [Some(Value::Null), None]);
}

#[test]
fn a_diff_covers_every_part() {
    let left = request(json!({
        "method": "POST", "path": "/a", "queryParams": { "q": "1" },
        "headers": { "A": "1", "b": "1", "date": "x" }, "body": r#"{"z":1.0,"id":9007199254740993,"a":[null]}"#,
    }));
    let right = request(json!({
        "method": "PUT", "path": "/a", "queryParams": { "q": "2" },
        "headers": { "a": "1", "c": "1", "date": "y" }, "body": r#"{"id":9007199254740992, "a":[], "z":1}"#,
    }));
    let expected = json!({
        "method": { "left": "POST", "right": "PUT" },
        "query": { "added": [], "removed": [], "changed": { "q": { "left": "1", "right": "2" } } },
        "headers": { "added": ["c"], "removed": ["b"], "changed": {} },
        "body": {
            "type": "json",
            "changed": { "a.0": { "left": null }, "id": { "left": 9007199254740993_u64, "right": 9007199254740992_u64 } },
            "diff": "a.0: null -> undefined\nid: 9007199254740993 -> 9007199254740992",
        },
    });
    assert_eq!(differences(&left, &right), expected);
    assert_eq!(
        differences(&with_body("a\nb"), &with_body("a\nc\nd"))["body"]["diff"],
        "- b\n+ c\n+ d"
    );
    let [left, right] =
        ["Af8=", "Af4="].map(|raw| request(json!({ "body": "\u{1}\u{fffd}", "bodyRaw": raw })));
    assert_eq!(
        differences(&left, &right)["body"]["diff"],
        "2 and 2 bytes, which differ from offset 1"
    );
}

#[test]
fn each_path_of_a_diff_leads_to_its_values() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..1000 {
        let [left, right] = [(); 2].map(|()| json!({ "v": any_json(&mut rng, 3) }));
        let diff =
            diff_requests(&with_body(&left), &with_body(format!("{right:#}")), &Default::default());
        assert_eq!(diff.matches, left == right);
        for (path, change) in
            diff.differences.body.and_then(|body| body.changed).unwrap_or_default()
        {
            // A path escapes a line break as JSON does, which the path syntax does not read.
            let keys = json::parse_path(
                &path.replace("\\\\", "\0").replace("\\n", "\n").replace('\0', "\\\\"),
            );
            assert_eq!(json::walk_path(&left, &keys), change.left.as_ref(), "{path}");
            assert_eq!(json::walk_path(&right, &keys), change.right.as_ref(), "{path}");
        }
    }
}

#[test]
fn a_long_diff_counts_what_it_does_not_list() {
    let [left, right] = [0, 1].map(|item| with_body(json!(vec![item; MAX_DIFF_CHANGES + 5])));
    assert!(differences(&left, &right)["body"]["diff"].as_str().unwrap().ends_with("\nand 5 more"));
}

#[test]
fn an_assertion_looks_only_at_what_is_expected() {
    let webhook = request(json!({
        "method": "POST", "headers": { "x-a": "1", "x-token": "s3cr3t" }, "queryParams": { "q": "1" },
        "body": r#"{"list":[{"a":1,"b":2}],"more":true}"#,
    }));
    let check = |expected, options| assert_request(&webhook, &from(expected), &from(options));
    let passes = |expected| check(expected, json!({})).unwrap().pass;
    assert!(passes(
        json!({ "method": "post", "headers": { "X-A": "1" }, "query": { "q": "1" }, "bodyJson": { "list": [{ "a": 1.0 }] } })
    ));
    for wrong in [
        json!({ "bodyJson": { "list": [] } }),
        json!({ "bodyJson": { "gone": null } }),
        json!({ "body": "" }),
        json!({ "path": "/b" }),
    ] {
        assert!(!passes(wrong.clone()), "{wrong}");
    }
    let expected =
        json!({ "headers": { "x-token": "other", "x-b": "2" }, "bodyJson": { "more": 1 } });
    assert_eq!(
        check(expected, json!({ "throwOnFailure": true })).unwrap_err().to_string(),
        "The request is not as expected:\n  header x-b: missing\n  \
         header x-token: expected <hidden>, found <hidden>\n  body more: expected 1, found true"
    );
    assert!(serde_json::from_value::<ExpectedRequest>(json!({ "header": {} })).is_err());
}

#[test]
fn a_schema_merges_its_samples() {
    let samples = [
        json!({ "id": 1, "a-b": null, "tags": [] }),
        json!({ "id": 1.5, "a-b": "x", "user": { "json": [1, "x"] } }),
    ];
    let code = |format| {
        generate_payload_schema(&samples, &from(json!({ "format": format, "name": "order.paid" })))
            .unwrap()
    };
    assert_eq!(
        code("typescript"),
        "export interface OrderPaid {\n  id: number;\n  \"a-b\": string | null;\n  tags?: unknown[];\n  \
         user?: {\n    json: (string | number)[];\n  };\n}\n"
    );
    assert!(
        code("zod")
            .contains("\"a-b\": z.string().nullable(),\n  tags: z.array(z.unknown()).optional(),")
    );
    assert!(code("pydantic").contains(
        "class OrderPaidUser(BaseModel):\n    json_: list[str | int] = Field(alias=\"json\")\n"
    ));
    assert_eq!(json::parse(&code("json-schema")).unwrap()["required"], json!(["id", "a-b"]));

    let schema =
        generate_request_schema(&[with_body("[1]"), with_body("text")], &Default::default())
            .unwrap();
    assert_eq!(
        (&*schema.code, schema.samples, schema.skipped),
        ("export type WebhookPayload = number[];\n", 1, 1)
    );
    assert!(generate_request_schema(&[], &Default::default()).unwrap_err().has_code("no_samples"));
}

#[test]
fn a_schema_stops_at_its_stated_depth() {
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    let code = generate_payload_schema(&[deep], &Default::default()).unwrap();
    assert!(code.ends_with(&format!("= unknown{};\n", "[]".repeat(MAX_SCHEMA_DEPTH + 1))));
}
