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

#[tokio::test]
async fn mail_is_delivered_as_a_mail_service_would() {
    let mut world = World::new().await;
    world.add(json!({ "format": "postmark" })).await;
    let tagged = format!("{}+ticket", world.slug);
    Mailer::connect(&world.server).await.send(&[&tagged], "Subject: Help\n\nPlease").await;
    let expected = json!({ "Subject": "Help", "MailboxHash": "ticket" });
    assert_members(&world.receiver.next().await.json(), expected);
}
