use serde_json::{Value, json};
use webhooks_cc::{Request, email::*, placeholders};

use super::{from, request, with_body};

fn mail() -> Request {
    request(json!({
        "kind": "email", "method": "EMAIL", "path": "s+t@mail.test", "ip": "192.0.2.1", "receivedAt": 1000,
        "headers": { "x-run": "42" },
        "body": "Received: a\r\nReceived: b\r\n\tc\r\nDate: Sat, 2 Jan 2027\r\nX-Run: 42\r\n\r\nNot: a header",
        "email": {
            "subject": "Re: Order 77", "tag": "t", "from": [{ "name": "Kim", "address": "kim@x.test" }],
            "to": [{ "address": "s+t@mail.test" }], "cc": [{ "name": "Lee", "address": "lee@x.test" }],
            "text": "Code 4829 https://x.test/verify\n--\nKim\n> old",
            "auth": { "spf": { "result": "pass", "domain": "x.test" }, "dkim": [{ "result": "fail", "domain": "a.test" }, { "result": "pass", "domain": "x.test" }] },
            "smtp": { "envelopeFrom": "bounce@x.test", "envelopeTo": ["s+t@mail.test"], "helo": "mx", "tls": { "version": "TLSv1.3" } },
        },
    }))
}

fn assert_members(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value), "{key}");
    }
}

#[test]
fn named_fields_read_their_sources() {
    let fields: Vec<EmailField> = from(json!([
        { "name": "order", "from": "subject", "pattern": r"Order (\d+)" },
        { "name": "code", "from": "html", "pattern": r" \d{4} " },
        { "name": "cc", "from": "to", "pattern": ", (.*)" },
        { "name": "run", "from": "header", "header": "X-Run", "pattern": ".+" },
        { "name": "none", "from": "from", "pattern": "Lee" },
    ]));
    let mut mail = mail();
    mail.add_email_extracts(&FieldReader::new(&fields).unwrap(), false);
    let values = json!({ "order": "77", "code": "4829", "cc": "Lee <lee@x.test>", "run": "42", "none": null });
    assert_members(
        &json!(mail),
        json!({ "emailFields": values, "replyText": "Code 4829 https://x.test/verify" }),
    );
    assert_eq!(mail.extracts, None);

    let wrong = json!([fields[0], fields[0], { "name": "1", "from": "header", "pattern": "(" }]);
    let issues = email_field_issues(&from::<Vec<_>>(wrong));
    let places: Vec<_> = issues.iter().map(|issue| issue.split(' ').next().unwrap()).collect();
    assert_eq!(
        places,
        [
            "emailFields[1].name",
            "emailFields[2].name",
            "emailFields[2].header",
            "emailFields[2].pattern"
        ]
    );
}

#[test]
fn the_event_and_the_template_context_describe_the_mail() {
    let endpoint = from(json!({ "slug": "s" }));
    let event = build_email_json(&mail(), &endpoint, &Default::default()).unwrap();
    assert_members(
        &event,
        json!({ "type": "email.received", "timestamp": "1970-01-01T00:00:01.000Z" }),
    );
    assert_members(
        &event["data"],
        json!({
            "endpoint": { "slug": "s", "name": null }, "address": "s+t@mail.test", "html": null, "test": false,
            "from": { "name": "Kim", "address": "kim@x.test" }, "codes": ["4829"],
            "links": [{ "url": "https://x.test/verify", "text": null }],
            "auth": { "spf": "pass", "dkim": "pass", "dmarc": null, "tls": "TLSv1.3" },
        }),
    );
    assert_eq!(event["data"].get("fields"), None);

    let bare = from(json!({ "includeExtracts": false }));
    assert_eq!(build_email_json(&mail(), &endpoint, &bare).unwrap()["data"].get("codes"), None);
    let context = email_template_context(&mail(), &endpoint, &bare).unwrap();
    assert!(event["data"].as_object().unwrap().keys().all(|key| context.contains_key(key)));
    let text = placeholders::render_template(
        "{{kind}} {{from.name}} [{{codes.0}}]",
        &context,
        &Default::default(),
    );
    assert_eq!(text, "email Kim []");
    assert!(extract_code(&with_body("code 4829")).unwrap_err().has_code("not_an_email"));
}

#[test]
fn postmark_and_cloudmailin_get_their_json() {
    let rendered = |format| {
        let body = render_inbound_email(format, &mail(), &Default::default()).unwrap().body;
        serde_json::from_str::<Value>(&body).unwrap()
    };
    assert_members(
        &rendered(InboundEmailFormat::Postmark),
        json!({
            "From": "kim@x.test", "ToFull": [{ "Email": "s+t@mail.test", "Name": "", "MailboxHash": "t" }],
            "Date": "Sat, 2 Jan 2027", "HtmlBody": "", "MessageID": "r1",
            "Headers": [{ "Name": "Received", "Value": "a" }, { "Name": "Received", "Value": "b c" }, { "Name": "X-Run", "Value": "42" }],
        }),
    );
    assert_members(
        &rendered(InboundEmailFormat::Cloudmailin),
        json!({
            "headers": { "received": ["a", "b c"], "date": "Sat, 2 Jan 2027", "x_run": "42" },
            "envelope": {
                "to": "s+t@mail.test", "recipients": ["s+t@mail.test"], "from": "bounce@x.test", "helo_domain": "mx",
                "remote_ip": "192.0.2.1", "spf": { "result": "pass", "domain": "x.test" }, "tls": true,
            },
        }),
    );
}

#[test]
fn sendgrid_gets_a_multipart_form() {
    let form =
        render_inbound_email(InboundEmailFormat::Sendgrid, &mail(), &Default::default()).unwrap();
    let boundary = form.content_type.strip_prefix("multipart/form-data; boundary=").unwrap();
    let dkim = "name=\"dkim\"\r\n\r\n{@a.test : fail, @x.test : pass}\r\n--";
    assert!(form.body.contains(dkim) && !form.body.contains("name=\"html\""));
    assert!(form.body.ends_with(&format!("\r\n\r\nRe: Order 77\r\n--{boundary}--\r\n")));
}

#[test]
fn a_mailgun_form_is_signed() {
    let options = from(json!({ "mailgunSigningKey": "key-1", "now": 5000 }));
    let body = render_inbound_email(InboundEmailFormat::Mailgun, &mail(), &options).unwrap().body;
    let form: Value = form_urlencoded::parse(body.as_bytes()).collect();
    assert_members(
        &form,
        json!({ "sender": "bounce@x.test", "stripped-signature": "Kim", "timestamp": "5" }),
    );
    let token = form["token"].as_str().unwrap();
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, b"key-1");
    let signature = hex::encode(ring::hmac::sign(&key, format!("5{token}").as_bytes()));
    assert_eq!((token.len(), &form["signature"]), (50, &json!(signature)));
}
