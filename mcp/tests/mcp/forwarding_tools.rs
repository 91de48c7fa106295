use serde_json::{Value, json};

use crate::harness::*;

/// An agent, an endpoint's slug, and the URL of another endpoint to deliver to.
async fn account(world: &World) -> (Agent, Value, Value) {
    let (mut agent, slug) = world.account().await;
    let url = agent.ok("create_endpoint", json!({})).await["url"].take();
    (agent, slug, url)
}

#[tokio::test]
async fn destinations_are_added_tried_and_removed() {
    let world = World::new().await;
    let (mut agent, slug, url) = account(&world).await;
    let draft = json!({ "url": url, "format": "template", "bodyTemplate": { "to": "{{path}}" } });
    let preview =
        agent.ok("preview_destination", json!({ "slug": slug, "destination": draft })).await;
    assert_has(&preview, json!({ "delivery": { "body": r#"{"to":"/test"}"# } }));

    let added =
        agent.ok("add_destination", changed(draft, json!({ "slug": slug, "name": "a" }))).await;
    let one = json!({ "slug": slug, "destinationId": added["id"] });
    let change =
        json!({ "slug": slug, "destinationId": added["id"], "name": null, "keepOrder": true });
    let updated = agent.ok("update_destination", change).await;
    assert_has(&updated, json!({ "name": null, "keepOrder": true, "format": "template" }));
    assert_has(&agent.ok("test_forwarding", one.clone()).await, json!({ "delivered": true }));

    let secret = agent.ok("get_forwarding_secret", one.clone()).await;
    let rotated =
        agent.ok("get_forwarding_secret", changed(one.clone(), json!({ "rotate": true }))).await;
    assert!(rotated["rotated"] == true && rotated["secret"] != secret["secret"]);
    let listed = agent.ok("list_destinations", json!({ "slug": slug })).await;
    assert_has(&listed[0], json!({ "id": added["id"], "summary": { "pending": 0 } }));
    assert_says(&agent.ok("remove_destination", one).await, "removed");
}

#[tokio::test]
async fn deliveries_are_listed_and_repeated() {
    let world = World::new().await;
    let (mut agent, slug, url) = account(&world).await;
    let settings = json!({ "slug": slug, "url": url, "enabled": true });
    let configured = agent.ok("configure_forwarding", settings).await;
    assert_has(&configured, json!({ "slug": slug, "hasForwardSecret": true, "forwardUrl": url }));
    assert_has(
        &agent.ok("test_forwarding", json!({ "slug": slug })).await,
        json!({ "status": 200 }),
    );

    world.capture(&slug, json!("one")).await;
    let log = agent.ok("list_deliveries", json!({ "endpointSlug": slug })).await;
    assert_has(&log, json!({ "summary": { "total": 1 }, "nextCursor": null }));
    let capture = json!({ "requestId": log["deliveries"][0]["requestId"] });
    let again = agent.ok("redeliver", capture.clone()).await;
    assert_eq!(agent.ok("list_deliveries", capture).await[0]["id"], again["id"]);

    let page = agent.ok("list_deliveries", json!({ "endpointSlug": slug, "limit": 1 })).await;
    let rest = json!({ "endpointSlug": slug, "before": page["nextCursor"] });
    assert_eq!(
        agent.ok("list_deliveries", rest).await["deliveries"][0]["id"],
        log["deliveries"][0]["id"]
    );
    assert_eq!(
        agent.ok("redeliver", json!({ "endpointSlug": slug })).await,
        json!({ "queued": 0 })
    );
    assert_eq!(agent.call("redeliver", json!({})).await["isError"], true);
}
