use super::*;

#[tokio::test]
async fn a_destination_is_created_changed_moved_and_deleted() {
    let world = World::new().await;
    let headers = json!([{ "name": "X-Key", "value": "123456789" }, { "name": "B", "value": "b" }]);
    let first = world.add(json!({ "headers": headers, "filter": { "conditions": [] } })).await;
    let path = format!("/destinations/{first}");
    let masked =
        json!([{ "name": "X-Key", "value": "••••6789" }, { "name": "B", "value": "••••" }]);
    assert_eq!(
        world.read(&path).await,
        json!({
            "id": first, "position": 0, "name": null, "enabled": true, "url": world.receiver.url,
            "hasSecret": true, "http": true, "email": true, "format": "auto", "filter": null,
            "bodyTemplate": null, "messageTemplate": null, "headers": masked, "appendPath": true,
            "retrySeconds": 86400, "keepOrder": false, "sentField": null, "throttleSeconds": 0,
            "delaySeconds": 0, "role": null, "createdAt": START, "updatedAt": START,
            "hasMailgunSigningKey": false,
        })
    );
    world.server.advance_clock(SECOND);
    let change = json!({ "name": "Shop", "mailgunSigningKey": "key" });
    assert_members(
        &world.call(&format!("PATCH {path}"), change).await.expect(200),
        json!({ "name": "Shop", "headers": masked, "hasMailgunSigningKey": true, "updatedAt": START + 1000 }),
    );

    let second = world.add(json!({ "position": 0 })).await;
    assert_eq!(column(&world.read("/destinations").await, "id"), json!([second, first]));
    let order = async |ids| world.call("PUT /destinations/order", json!({ "ids": ids })).await;
    assert_eq!(column(&order([&first, &second]).await.expect(200), "id"), json!([first, second]));
    order([&first, &first]).await.expect(400);

    let delete = async || world.call(&format!("DELETE {path}"), Value::Null).await;
    assert_eq!(delete().await.expect(200), json!({ "deleted": true }));
    delete().await.refused(404, "Destination not found");
    assert_eq!(column(&world.read("/destinations").await, "position"), json!([0]));
    for _ in 1..10 {
        world.add(json!({})).await;
    }
    world.call("POST /destinations", json!({ "url": world.receiver.url })).await.expect(409);
}

#[tokio::test]
async fn a_bad_setting_is_named_and_changes_nothing() {
    let world = World::new().await;
    let path = format!("/destinations/{}", world.add(json!({ "email": false })).await);
    let before = world.read(&path).await;
    let header =
        |name: &str, value: Value| json!({ "headers": [{ "name": name, "value": value }] });
    let condition = json!({ "field": "size", "op": "regex", "value": "1" });
    let spam = json!({ "field": "spam_score", "op": "lt", "value": "5" });
    let sender = json!({ "field": "email_auth", "name": "dkim", "op": "eq", "value": "pass" });
    for (settings, named) in [
        (json!({ "url": "localhost:3000" }), "url"),
        (json!({ "url": world.receiver.url.replace("//", "//me:hush@") }), "password"),
        (json!({ "http": false }), "http and email"),
        (json!({ "format": "xml" }), "format"),
        (json!({ "format": "template" }), "bodyTemplate"),
        (json!({ "bodyTemplate": { "a": ["{{bdoy}}"] } }), "{{bdoy}}"),
        (json!({ "bodyTemplate": ["{{body}}"] }), "set format to template"),
        (json!({ "messageTemplate": "{{body}}" }), "set format to chat"),
        (json!({ "messageTemplate": "x".repeat(4001) }), "messageTemplate"),
        (json!({ "retrySeconds": 60 }), "retrySeconds"),
        (json!({ "delaySeconds": -1 }), "delaySeconds"),
        (json!({ "throttleSeconds": 3601 }), "throttleSeconds"),
        (json!({ "filter": { "conditions": [condition] } }), "filter.conditions[0].op"),
        (json!({ "filter": { "conditions": [spam] } }), "cannot compare spam_score"),
        (json!({ "filter": { "conditions": [sender] } }), "cannot compare email_auth"),
        (header("Webhook-Id", json!("hush")), "webhook-id"),
        (header("X-Key", json!("hush\r\nX: y")), "line break"),
        (header("X-Key", Value::Null), "needs a value"),
        (json!({ "headers": "X-Key: hush" }), "headers"),
        (json!({ "colour": "red" }), "colour"),
    ] {
        let reply = world.call(&format!("PATCH {path}"), settings).await;
        assert!(reply.status == 400 && reply.text.contains(named), "{named}: {}", reply.text);
        assert!(!reply.text.contains("hush"), "{}", reply.text);
    }
    assert_eq!(world.read(&path).await, before);
    world.call("POST /destinations", json!({})).await.expect(400);
}

#[tokio::test]
async fn a_header_keeps_its_value_when_given_null_or_its_mask() {
    let mut world = World::new().await;
    let headers =
        |a, b| json!({ "headers": [{ "name": "a", "value": a }, { "name": "b", "value": b }] });
    let id = world.add(headers(json!("first"), json!("the second"))).await;
    let change = headers(Value::Null, json!("••••cond"));
    world.call(&format!("PATCH /destinations/{id}"), change).await.expect(200);
    world.capture("").await;
    let arrival = world.receiver.next().await;
    assert_eq!([arrival.header("a"), arrival.header("b")], ["first", "the second"]);
}

#[tokio::test]
async fn the_endpoints_own_settings_stand_for_destinations() {
    let world = World::new().await;
    let url = &world.receiver.url;
    let update = async |settings| world.server.update(&world.slug, settings).await;
    world.call("GET /forwarding", Value::Null).await.expect(404);
    world.call("POST /forwarding/test", Value::Null).await.expect(400);
    update(json!({ "forwardEnabled": true })).await.expect(400);
    update(json!({ "forwardKeepOrder": true })).await.expect(400);
    update(json!({ "forwardUrl": url, "forwardFormat": "mailgun" })).await.expect(400);

    let settings = json!({ "forwardUrl": url, "forwardFormat": "json", "notificationUrl": url });
    assert_members(
        &update(settings).await.expect(200),
        json!({ "forwardEnabled": false, "hasForwardSecret": true, "forwardFormat": "json", "forwardRetrySeconds": 86400 }),
    );
    let list = world.read("/destinations").await;
    assert_eq!(column(&list, "role"), json!(["notify", "forward"]));
    let path = format!("/destinations/{}", text(&list[1]["id"]));
    let secret = world.read("/forwarding").await;
    assert_eq!(text(&secret["secret"]).len(), "whsec_".len() + 32);
    let rotated = world.call("POST /forwarding", Value::Null).await.expect(200);
    assert!(rotated != secret && rotated == world.read(&format!("{path}/secret")).await);

    world.call(&format!("PATCH {path}"), json!({ "enabled": true })).await.expect(200);
    assert_eq!(world.read("").await["forwardEnabled"], true);
    update(json!({ "forwardUrl": null })).await.expect(400);
    let off = json!({ "forwardUrl": null, "forwardEnabled": false, "notificationUrl": null });
    assert_eq!(update(off).await.expect(200)["forwardUrl"], Value::Null);
    assert_eq!(world.read("/destinations").await, json!([]));
}

#[tokio::test]
async fn only_the_owner_sees_where_captures_go() {
    let mut world = World::new().await;
    let settings =
        json!({ "forwardUrl": format!("{}/hush", world.receiver.url), "forwardEnabled": true });
    world.server.update(&world.slug, settings).await.expect(200);
    world.capture("").await;
    world.receiver.next().await;
    let request = text(&world.settled().await[0]["requestId"]);

    let (server, slug) = (&world.server, &world.slug);
    let jane = server.api_key_for(JANE).unwrap();
    let deliveries = format!("/api/requests/{request}/deliveries");
    server.get(&deliveries, &jane).await.expect(404);
    let (owner, member) = (server.client(), server.client_for(JANE).unwrap());
    let team = server.call("POST /api/teams", server.api_key(), json!({ "name": "Shop" })).await;
    let team = text(&team.expect(200)["id"]);
    let invite = owner.teams().invite(&team, JANE).await.unwrap();
    member.teams().invites().accept(&invite.id).await.unwrap();
    owner.teams().share(&team, slug).await.unwrap();

    for path in [&deliveries, &format!("/api/endpoints/{slug}")] {
        let reply = server.get(path, &jane).await;
        assert!(reply.status == 200 && !reply.text.contains("hush"), "{}", reply.text);
    }
    for path in ["destinations", "forwarding", "deliveries", "deliveries/summary"] {
        server.get(&format!("/api/endpoints/{slug}/{path}"), &jane).await.expect(403);
    }
    server.call(&format!("POST {deliveries}"), &jane, Value::Null).await.expect(403);
}

#[tokio::test]
async fn a_test_sends_once_whatever_the_filter_says_and_logs_nothing() {
    let (world, mut receiver) = (World::new().await, Receiver::start().await);
    let filter = json!({ "conditions": [{ "field": "method", "op": "eq", "value": "PUT" }] });
    let settings = json!({ "url": receiver.url, "filter": filter, "sentField": "sentAt" });
    let route = format!("POST /destinations/{}/test", world.add(settings).await);
    let answering = async { receiver.next().await.answer(418) };
    let (reply, arrival) = tokio::join!(world.call(&route, Value::Null), answering);
    assert_eq!(arrival.json()["type"], "webhooks.cc.test");
    let result = reply.expect(200);
    assert_members(
        &result,
        json!({
            "status": 418, "delivered": false, "sample": true, "filterPasses": false, "kind": "http",
            "format": "as_received", "target": format!("{}/test", receiver.url),
            "sender": { "at": START, "source": "sentAt", "wholeSeconds": false },
        }),
    );
    assert_eq!(text(&result["excerpt"]).len(), 1024);
    assert_eq!(world.read("/deliveries").await, json!([]));
    world.call(&route, json!({ "requestId": "absent" })).await.expect(404);
}
