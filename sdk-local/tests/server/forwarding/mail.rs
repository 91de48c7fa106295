use std::collections::HashMap;

use ring::hmac;
use serde_json::json;

use super::*;
use crate::email::Mailer;

#[tokio::test]
async fn mail_is_filtered_by_its_fields_and_delivered_as_it_renders() {
    let mut world = World::new().await;
    let field = json!({ "name": "order", "from": "subject", "pattern": r"#(\d+)" });
    world.server.update(&world.slug, json!({ "emailFields": [field] })).await.expect(200);
    let wanted = json!({ "field": "email_field", "name": "order", "op": "eq", "value": "77" });
    world.add(json!({ "filter": { "logic": "and", "conditions": [wanted] } })).await;
    world.add(json!({ "email": false })).await;

    let mut mailer = Mailer::connect(&world.server).await;
    for order in [76, 77] {
        mailer.send(&[&world.slug], format!("Subject: Order #{order}\n\nCode: 482913")).await;
    }
    let arrival = world.receiver.next().await.answer(200);
    let data = arrival.json()["data"].take();
    assert_members(&data, json!({ "subject": "Order #77", "codes": ["482913"] }));
    assert_eq!(column(&world.settled().await, "requestId"), json!([data["id"]]));

    let route = format!("POST /api/requests/{}/render", text(&data["id"]));
    let rendered = world.server.call(&route, world.server.api_key(), json!({ "format": "json" }));
    let rendered = rendered.await.expect(200);
    assert_eq!(text(&rendered["body"]).as_bytes(), arrival.body);
    assert_eq!(rendered["headers"]["user-agent"], arrival.header("user-agent"));
}

/// What a destination with these settings gets of one mail, on the second try.
async fn delivered(settings: Value) -> Arrival {
    let mut world = World::new().await;
    world.add(settings).await;
    let tagged = format!("{}+ticket", world.slug);
    let mail = "From: Ann <ann@app.test>\nSubject: =?utf-8?q?Caf=C3=A9?=\n\nYes.\n\n> Ship it?";
    Mailer::connect(&world.server).await.send(&[&tagged], mail).await;
    world.receiver.next().await.answer(500);
    world.server.advance_clock(MINUTE);
    let arrival = world.receiver.next().await.answer(200);
    let logged =
        json!({ "kind": "email", "subject": "Café", "status": "succeeded", "attempts": 2 });
    assert_members(&world.settled().await[0], logged);
    assert_eq!(arrival.head.method, "POST");
    arrival
}

#[tokio::test]
async fn mail_is_delivered_in_each_json_format() {
    let postmark = delivered(json!({ "format": "postmark" })).await.json();
    let expected =
        json!({ "Subject": "Café", "MailboxHash": "ticket", "StrippedTextReply": "Yes." });
    assert_members(&postmark, expected);

    let cloudmailin = delivered(json!({ "format": "cloudmailin" })).await.json();
    assert_members(
        &cloudmailin["envelope"],
        json!({ "from": "bounce@app.test", "helo_domain": "app.test" }),
    );
    assert_eq!(cloudmailin["reply_plain"], "Yes.");

    let template = json!({ "who": "{{from.address}}", "said": "{{replyText}}" });
    let filled = delivered(json!({ "format": "template", "bodyTemplate": template })).await;
    assert_eq!(filled.json(), json!({ "who": "ann@app.test", "said": "Yes." }));

    let chat = delivered(json!({ "format": "chat" })).await.json();
    assert!(text(&chat["text"]).starts_with("EMAIL Café on "), "{chat}");
}

#[tokio::test]
async fn mail_is_delivered_as_sendgrids_form() {
    let arrival = delivered(json!({ "format": "sendgrid" })).await;
    let boundary = arrival.header("content-type").strip_prefix("multipart/form-data; boundary=");
    let part = format!("name=\"subject\"\r\n\r\nCafé\r\n--{}", boundary.unwrap());
    assert!(str::from_utf8(&arrival.body).unwrap().contains(&part));
}

#[tokio::test]
async fn mail_is_delivered_as_mailguns_signed_form() {
    let arrival = delivered(json!({ "format": "mailgun", "mailgunSigningKey": "key" })).await;
    assert_eq!(arrival.header("content-type"), "application/x-www-form-urlencoded");
    let form: HashMap<_, _> = url::form_urlencoded::parse(&arrival.body).into_owned().collect();
    assert_eq!([&form["subject"], &form["stripped-text"]], ["Café", "Yes."]);
    assert_eq!(form["timestamp"], (START / 1000 + 60).to_string());
    let signed = format!("{}{}", form["timestamp"], form["token"]);
    let mac = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"key"), signed.as_bytes());
    let hex: String = mac.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(form["signature"], hex);
}
