use base64::{Engine, prelude::BASE64_STANDARD};
use ring::hmac;

use super::*;

/// Computed here, apart from the signers under test.
async fn signature(world: &World, id: &str, prefix: &str, body: &[u8]) -> String {
    let secret = text(&world.read(&format!("/destinations/{id}/secret")).await["secret"]);
    let key = hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(&secret[6..]).unwrap());
    format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(&key, &[prefix.as_bytes(), body].concat())))
}

#[tokio::test]
async fn a_webhook_goes_as_received() {
    let mut world = World::new().await;
    let url = format!("{}/hooks/?own=1", world.receiver.url);
    let id =
        world.add(json!({ "url": url, "headers": [{ "name": "X-Key", "value": "mine" }] })).await;
    let (server, slug, body) = (&world.server, &world.slug, [0xff, 0, b'x']);
    let request = server.http.put(format!("{}/w/{slug}/a%20b/%25?x=1&x=%2f", server.webhook_url()));
    let headers = [("x-key", "theirs"), ("x-event", "paid"), ("webhooks-cc-attempt", "9")];
    let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
    send(request.body(body.to_vec())).await.expect(200);

    let arrival = world.receiver.next().await;
    assert_eq!((arrival.head.method.as_str(), &arrival.body[..]), ("PUT", &body[..]));
    assert_eq!(arrival.head.uri, "/hooks/a%20b/%25?own=1&x=1&x=%2f");
    let names = ["x-key", "x-event", "webhooks-cc-attempt", "webhooks-cc-endpoint"];
    assert_eq!(names.map(|name| arrival.header(name)), ["mine", "paid", "1", slug]);
    let request_id = text(&server.requests(slug).await[0]["id"]);
    let signed = format!("{request_id}.2026-10-10T12:00:00.000Z.");
    assert_eq!(
        arrival.header("webhooks-cc-signature"),
        signature(&world, &id, &signed, &body).await
    );
}

#[tokio::test]
async fn no_path_climbs_out_of_the_destinations() {
    let world = World::new().await;
    let base = format!("{}/hooks", world.receiver.url);
    let pieces = ["..", ".", "%2F", "%5C", "%09", "%0A", "%252e", "%2e", "%3F", "%23", "%20", "a"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let path: String = (0..6).map(|_| random.choice(pieces).unwrap()).collect();
        world.server.capture(&format!("{}/%2F{path}", world.slug), "").await.expect(200);
        let draft = json!({ "destination": { "url": base } });
        let preview = world.call("POST /destinations/preview", draft).await.expect(200);
        let url = url::Url::parse(&text(&preview["delivery"]["url"])).unwrap();
        let is_inside = url.as_str() == base || url.as_str().starts_with(&format!("{base}/"));
        assert!(is_inside && url.query().or(url.fragment()).is_none(), "{path} gave {url}");
    }
}

#[tokio::test]
async fn json_is_signed_as_standard_webhooks_are() {
    let mut world = World::new().await;
    let id = world.add(json!({ "format": "json" })).await;
    send(world.server.webhook(&format!("{}/a?b=1", world.slug)).body(vec![0xff])).await.expect(200);
    let arrival = world.receiver.next().await;
    let event = arrival.json();
    assert_members(
        &event,
        json!({ "type": "request.received", "timestamp": "2026-10-10T12:00:00.000Z" }),
    );
    assert_members(
        &event["data"],
        json!({
            "endpoint": { "slug": world.slug, "name": null }, "method": "POST", "path": "/a",
            "query": "b=1", "contentType": null, "size": 1, "body": null, "bodyBase64": "/w==",
        }),
    );
    let signed = format!("msg_{}.{}.", text(&event["data"]["id"]).replace('-', ""), START / 1000);
    assert_eq!(arrival.head.uri, "/");
    assert_eq!(
        arrival.header("webhook-signature"),
        signature(&world, &id, &signed, &arrival.body).await
    );
}

#[tokio::test]
async fn a_template_is_filled_in_for_what_passes_the_filter() {
    let mut world = World::new().await;
    let large = json!({ "field": "body_path", "path": "total", "op": "gt", "value": "10" });
    let template =
        json!({ "n": "{{json.total}}", "say": "{{method | lower}}!", "mail": "{{subject}}" });
    let filter = json!({ "conditions": [large] });
    world.add(json!({ "format": "template", "bodyTemplate": template, "filter": filter })).await;
    world.capture(json!({ "total": 5 })).await;
    world.capture(json!({ "total": 50 })).await;
    assert_eq!(
        world.receiver.next().await.json(),
        json!({ "n": 50, "say": "post!", "mail": null })
    );
    assert_eq!(column(&world.settled().await, "status"), json!(["succeeded"]));
}

#[tokio::test]
async fn a_filter_sees_the_signatures_verdict_even_when_that_is_late() {
    let mut world = World::new().await;
    let signing = json!({ "signingProvider": "gitlab", "signingSecret": "right" });
    world.server.update(&world.slug, signing).await.expect(200);
    let verified = json!({ "field": "signature", "op": "eq", "value": "verified" });
    world.add(json!({ "filter": { "conditions": [verified] } })).await;
    for late in [0, 2] {
        world.server.inject_late_verdicts(late, MINUTE);
        for token in ["wrong", "right"] {
            let request = world.server.webhook(&world.slug).header("x-gitlab-token", token);
            send(request.body(token)).await.expect(200);
        }
        assert_eq!(world.receiver.next().await.body, "right");
    }
    assert_eq!(column(&world.settled().await, "status"), json!(["succeeded", "succeeded"]));
}

#[tokio::test]
async fn a_template_that_grows_too_large_fails_at_once() {
    let world = World::new().await;
    world.add(json!({ "format": "template", "bodyTemplate": ["{{body}}", "{{body}}"] })).await;
    world.capture("x".repeat(600_000)).await;
    let entry = &world.settled().await[0];
    assert!(entry["status"] == "failed" && text(&entry["lastError"]).contains("larger"), "{entry}");
}

#[tokio::test]
async fn a_preview_shows_each_format_and_sends_nothing() {
    let world = World::new().await;
    let preview = async |mut draft: Value| {
        draft.as_object_mut().unwrap().entry("url").or_insert(json!(world.receiver.url));
        world.call("POST /destinations/preview", json!({ "destination": draft })).await.expect(200)
    };
    let body = |preview: &Value| text(&preview["delivery"]["body"]);
    for (format, used, part) in [
        ("auto", "json", r#""codes":["123456"]"#),
        ("as_received", "json", "email.received"),
        ("chat", "chat", "A sample email"),
        ("postmark", "postmark", "TextBody"),
        ("sendgrid", "sendgrid", "form-data"),
        ("mailgun", "mailgun", "body-plain="),
        ("cloudmailin", "cloudmailin", "envelope"),
    ] {
        let shown = preview(json!({ "format": format, "http": false })).await;
        assert!(shown["format"] == used && body(&shown).contains(part), "{shown}");
        assert_members(&shown["request"], json!({ "id": null, "kind": "email", "sample": true }));
    }

    world.capture("<!channel> & @everyone").await;
    let headers = json!([{ "name": "X-Key", "value": "hush-hush-1234" }]);
    let shown = preview(json!({ "format": "postmark", "headers": headers })).await;
    assert_members(
        &shown,
        json!({ "format": "as_received", "takesKind": true, "filterPasses": true }),
    );
    assert_eq!(shown["delivery"]["headers"]["X-Key"], "••••1234");

    let chat = json!({ "url": "https://discord.com/api/webhooks/1", "messageTemplate": "<!here> {{body}}" });
    assert_members(
        &serde_json::from_str(&body(&preview(chat).await)).unwrap(),
        json!({
            "text": "<!here> &lt;!channel&gt; &amp; @everyone",
            "content": "<!here> <!channel> & @everyone",
            "allowed_mentions": { "parse": [] },
        }),
    );
    assert_eq!(preview(json!({ "url": "https://notdiscord.com" })).await["format"], "as_received");
    assert!(world.receiver.arrivals.is_empty());
}
