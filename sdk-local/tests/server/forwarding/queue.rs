use super::*;

#[tokio::test]
async fn a_failure_is_tried_again_on_the_schedule_until_the_window_ends() {
    let pauses = [30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200];
    for (retry_seconds, retries) in [(0, 0), (3600, 4), (86_400, 8)] {
        let mut world = World::new().await;
        world.add(json!({ "retrySeconds": retry_seconds })).await;
        world.capture("").await;
        for (tries, pause) in (1..).zip(&pauses[..retries]) {
            let arrival = world.receiver.next().await.answer(503);
            assert_eq!(arrival.header("webhooks-cc-attempt"), tries.to_string());
            let log = world.log_when(|log| log[0]["attempts"] == tries).await;
            assert_eq!(log[0]["nextAttemptAt"], (world.server.now() + SECOND * *pause).as_millis());
            world.server.advance_clock(SECOND * *pause);
        }
        world.receiver.next().await.answer(307);
        let entry = &world.settled().await[0];
        assert_members(
            entry,
            json!({ "status": "failed", "attempts": retries + 1, "lastStatus": 307, "nextAttemptAt": null }),
        );
        assert!(world.receiver.arrivals.is_empty(), "the redirect was followed");
        let path = format!("/api/requests/{}/deliveries", text(&entry["requestId"]));
        let tries = &world.server.read(&path).await[0]["attemptLog"];
        assert_eq!(
            (&tries[0]["status"], &tries[retries]["attemptedAt"]),
            (&json!(307), &json!(START))
        );
    }
}

#[tokio::test]
async fn in_order_a_failure_holds_back_what_follows() {
    for (keep_order, expected) in [(true, ["a", "b"]), (false, ["b", "a"])] {
        let mut world = World::new().await;
        world.add(json!({ "keepOrder": keep_order })).await;
        world.capture("a").await;
        world.receiver.next().await.answer(500);
        world.capture("b").await;
        if keep_order {
            world.server.advance_clock(MINUTE);
        }
        assert_eq!(world.receiver.next().await.body, expected[0]);
        world.server.advance_clock(MINUTE);
        assert_eq!(world.receiver.next().await.body, expected[1]);
    }
}

#[tokio::test]
async fn a_slow_destination_delays_no_other() {
    let (mut world, mut slow) = (World::new().await, Receiver::start().await);
    world.add(json!({ "url": slow.url })).await;
    world.add(json!({})).await;
    for number in 0..30 {
        world.capture(number).await;
        assert_eq!(world.receiver.next().await.body, number.to_string());
    }
    for _ in 0..30 {
        slow.next().await;
    }
    world.settled().await;
}

#[tokio::test]
async fn throttle_skips_and_delay_waits() {
    let mut world = World::new().await;
    world.add(json!({ "throttleSeconds": 2, "delaySeconds": 60, "keepOrder": true })).await;
    world.server.capture_each(&world.slug, &["a", "b", "c"]).await;
    let log = world.read("/deliveries").await;
    assert_eq!(column(&log, "status"), json!(["pending", "skipped", "pending"]));
    assert_eq!(column(&log, "nextAttemptAt"), json!([START + 62_000, null, START + 60_000]));
    assert!(world.receiver.arrivals.is_empty());
    world.server.advance_clock(MINUTE);
    for body in ["a", "c"] {
        assert_eq!(world.receiver.next().await.body, body);
    }
    world.settled().await;
    assert_eq!(
        world.read("/destinations?summary=true").await[0]["summary"],
        json!({ "last24h": { "delivered": 2, "failed": 0, "skipped": 1 }, "pending": 0 })
    );
    assert_eq!(
        column(&world.read("/deliveries?status=skipped").await, "id"),
        json!([log[1]["id"]])
    );
    let older = world.read(&format!("/deliveries?before={}", text(&log[1]["cursor"]))).await;
    assert_eq!(column(&older, "id"), json!([log[2]["id"]]));
}

#[tokio::test]
async fn what_waits_fails_with_its_destination_and_can_be_delivered_again() {
    let mut world = World::new().await;
    let id = world.add(json!({ "delaySeconds": 60, "keepOrder": true })).await;
    let doomed = world.add(json!({ "delaySeconds": 60 })).await;
    world.server.capture_each(&world.slug, &["a", "b"]).await;
    let (switch, again) =
        (format!("PATCH /destinations/{id}"), "POST /deliveries/redeliver-failed");
    world.call(&switch, json!({ "enabled": false })).await.expect(200);
    world.call(&format!("DELETE /destinations/{doomed}"), Value::Null).await.expect(200);
    assert_members(&world.read("/deliveries/summary").await, json!({ "pending": 0, "failed": 4 }));
    let newest = &world.read(&format!("/deliveries?destination={doomed}")).await[0];
    assert_members(
        newest,
        json!({ "destination": null, "lastError": "The destination was deleted" }),
    );
    let one = format!("POST /api/requests/{}/deliveries", text(&newest["requestId"]));
    world.call(again, Value::Null).await.expect(409);
    world.server.call(&one, world.server.api_key(), Value::Null).await.expect(409);

    world.call(&switch, json!({ "enabled": true })).await.expect(200);
    for queued in [2, 0] {
        assert_eq!(world.call(again, Value::Null).await.expect(200), json!({ "queued": queued }));
    }
    let queued = world.server.call(&one, world.server.api_key(), Value::Null).await.expect(200);
    for body in ["a", "b", "b"] {
        assert_eq!(world.receiver.next().await.body, body);
    }
    assert_members(&world.settled().await[0], json!({ "id": queued["id"], "status": "succeeded" }));
}

#[tokio::test]
async fn a_loop_ends_after_one_round() {
    for format in ["as_received", "json", "chat"] {
        let world = World::new().await;
        let url_of = |slug: &str| format!("{}/w/{slug}", world.server.webhook_url());
        let back = json!({ "forwardUrl": url_of(&world.slug), "forwardEnabled": true });
        for slug in [&world.slug, &world.server.endpoint_with(back).await] {
            world.add(json!({ "url": url_of(slug), "format": format })).await;
        }
        world.capture("once").await;
        world.log_when(|log| log.as_array().unwrap().len() == 6).await;
        world.settled().await;
        let counts = json!({ "delivered": 2, "failed": 0, "skipped": 4 });
        assert_eq!(world.read("/deliveries/summary").await["last24h"], counts);
        assert_eq!(world.server.requests(&world.slug).await.as_array().unwrap().len(), 3);
    }
}
