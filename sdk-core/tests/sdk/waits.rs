use std::{collections::HashSet, time::Duration};

use futures_util::future::join_all;
use serde_json::json;
use webhooks_cc::{
    Callback, Error, ErrorKind, Matcher, Timestamp, UpdateEndpointOptions, WaitOptions,
    WatchOptions, match_all, match_body_path, match_method, match_path, match_unverified,
};
use webhooks_cc_local::{LocalServerOptions, StreamProxy};

use crate::harness::{BRIEFLY, HOUR, World, bodies, outsider, post, post_numbered, until};

#[tokio::test]
async fn the_third_of_many_is_found_and_has_every_field() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post_numbered(&endpoint.url, 1..=150).await;
    let third = WaitOptions::matching(match_path("/3"));
    let found = client.requests().wait_for(&endpoint.slug, third).await.unwrap();
    assert_eq!(found, client.requests().get(&found.id).await.unwrap());

    let all =
        client.requests().wait_for_all(&endpoint.slug, 150, Default::default()).await.unwrap();
    assert_eq!(bodies(&all), (1..=150).map(|n| n.to_string()).collect::<Vec<_>>());
    assert!(world.server.calls().route("GET /api/requests/{id}") < 100);
}

#[tokio::test]
async fn a_backlog_deeper_than_one_list_is_not_fetched_one_by_one() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post_numbered(&endpoint.url, 1..=1100).await;
    let all =
        client.requests().wait_for_all(&endpoint.slug, 1100, Default::default()).await.unwrap();
    assert_eq!(world.server.calls().route("GET /api/requests/{id}"), 0);
    assert_eq!(bodies(&all), (1..=1100).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(all[0], client.requests().get(&all[0].id).await.unwrap());
}

#[tokio::test]
async fn since_is_inclusive_and_equal_times_are_all_delivered() {
    let world =
        World::start_with(LocalServerOptions { frozen_clock: true, ..Default::default() }).await;
    let (client, endpoint) = world.endpoint().await;
    post(&endpoint.url, "earlier").await;
    world.server.advance_clock(Duration::from_millis(1));
    post_numbered(&endpoint.url, 1..=3).await;
    let from_now = WaitOptions::default().since(world.server.now());
    let (found, ()) =
        tokio::join!(client.requests().wait_for_all(&endpoint.slug, 5, from_now), async {
            until(|| world.server.open_streams() == 1).await;
            world.server.cut_streams();
            post_numbered(&endpoint.url, 4..=5).await;
        });
    let found = found.unwrap();
    assert_eq!(HashSet::from_iter(bodies(&found)), HashSet::from(["1", "2", "3", "4", "5"]));
}

#[tokio::test]
async fn a_local_clock_that_is_ahead_or_behind_changes_nothing() {
    for start in [Timestamp::now() - 5 * HOUR, Timestamp::now() + 5 * HOUR] {
        let options = LocalServerOptions { start_time: Some(start), ..Default::default() };
        let world = World::start_with(options).await;
        let (_, endpoint) = world.endpoint().await;
        post(&endpoint.url, "stale").await;
        world.server.advance_clock(HOUR);
        post(&endpoint.url, "recent").await;
        let unaware = webhooks_cc::WebhooksCC::with_options(world.keyed_options()).unwrap();
        let found = unaware.requests().wait_for(&endpoint.slug, Default::default()).await.unwrap();
        assert_eq!(found.text(), "recent");
    }
}

#[tokio::test]
async fn a_proxy_that_breaks_streaming_costs_no_capture() {
    for proxy in [StreamProxy::Buffering, StreamProxy::Refusing] {
        let world = World::start().await;
        let (client, endpoint) = world.endpoint().await;
        world.server.set_stream_proxy(proxy);
        post_numbered(&endpoint.url, 0..250).await;
        let watch = WatchOptions { since: Some(Timestamp::default()), poll_interval: None };
        let watch = client.requests().watch(&endpoint.slug, watch).await.unwrap();
        let all = watch.wait_for_all(250, Default::default()).await.unwrap();
        assert_eq!(bodies(&all), (0..250).map(|n| n.to_string()).collect::<Vec<_>>());
        post(&endpoint.url, "later").await;
        assert_eq!(watch.wait_for(Default::default()).await.unwrap().text(), "later");
    }
}

#[tokio::test]
async fn a_late_verdict_is_waited_for() {
    let looks_at_verdict = Matcher::from_fn(|request| request.signature_verified == Some(false));
    for matcher in [match_unverified(), looks_at_verdict] {
        let world = World::start().await;
        let (client, endpoint) = world.endpoint().await;
        let signing = UpdateEndpointOptions {
            signing_provider: "github".to_owned().into(),
            signing_secret: webhooks_cc::Secret::from("secret").into(),
            ..Default::default()
        };
        client.endpoints().update(&endpoint.slug, signing).await.unwrap();
        world.server.inject_late_verdicts(1, Duration::from_secs(20));
        let forged = outsider().post(&endpoint.url).header("x-hub-signature-256", "sha256=00");
        forged.send().await.unwrap();
        let wait = client.requests().wait_for(&endpoint.slug, WaitOptions::matching(matcher));
        let (found, ()) = tokio::join!(wait, async {
            until(|| world.server.calls().route("GET /api/requests/{id}") >= 2).await;
            world.server.advance_clock(Duration::from_secs(21));
        });
        assert_eq!(found.unwrap().signature_verified, Some(false));
    }
}

#[tokio::test]
async fn a_timeout_explains_itself() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let wait = |count, matcher| {
        let options = WaitOptions::matching(matcher).timeout(3 * BRIEFLY);
        client.requests().wait_for_all(&endpoint.slug, count, options)
    };
    let nothing = wait(1, match_method("POST")).await.unwrap_err();
    assert!(nothing.to_string().contains("no capture arrived"), "{nothing}");

    post(&format!("{}/orders", endpoint.url), r#"{"state":"paid"}"#).await;
    post(&format!("{}/orders", endpoint.url), r#"{"state":"open"}"#).await;
    post_numbered(&endpoint.url, 0..5).await;
    let paid_orders = match_all([match_path("/orders"), match_body_path("state", json!("paid"))]);
    let error = wait(2, paid_orders).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert!(
        error.message().contains("7 captures arrived") && error.message().contains("1 of the 2"),
        "{error}"
    );
    assert_eq!(bodies(&error.partial_results()), [r#"{"state":"paid"}"#]);
    let nearest = &error.nearest_misses()[0];
    assert!(nearest.path == "/orders" && nearest.reason.contains("open"), "{error}");
    assert!(error.message().contains(&nearest.reason));
}

#[tokio::test]
async fn a_predicate_s_failure_and_a_missing_endpoint_end_the_wait() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post(&endpoint.url, "").await;
    let predicate = Some(Callback::new(async |_| Err(Error::invalid_input("mine"))));
    let failing = WaitOptions { predicate, ..Default::default() };
    assert_eq!(
        client.requests().wait_for(&endpoint.slug, failing).await.unwrap_err().message(),
        "mine"
    );

    let unknown = client.requests().wait_for("unknown", Default::default()).await.unwrap_err();
    assert_eq!(unknown.kind(), ErrorKind::NotFound);

    until(|| world.server.open_streams() == 0).await;
    let (deleted, ()) = tokio::join!(
        client.requests().wait_for_all(&endpoint.slug, 2, Default::default()),
        async {
            until(|| world.server.open_streams() == 1).await;
            client.endpoints().delete(&endpoint.slug).await.unwrap();
        }
    );
    assert_eq!(deleted.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_watch_keeps_what_a_wait_passed_over_or_failed_to_take() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post(&endpoint.url, "before").await;
    let watch = client.requests().watch(&endpoint.slug, Default::default()).await.unwrap();
    post_numbered(&endpoint.url, 1..=3).await;
    assert_eq!(watch.wait_for(WaitOptions::matching(match_path("/2"))).await.unwrap().text(), "2");
    assert!(watch.wait_for_all(3, WaitOptions::default().timeout(BRIEFLY)).await.is_err());
    assert_eq!(bodies(&watch.wait_for_all(2, Default::default()).await.unwrap()), ["1", "3"]);
}

#[tokio::test]
async fn waits_at_the_same_time_on_one_watch_get_different_captures() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let watch = client.requests().watch(&endpoint.slug, Default::default()).await.unwrap();
    let waits = join_all((0..20).map(|_| watch.wait_for(Default::default())));
    let (found, ()) = tokio::join!(waits, post_numbered(&endpoint.url, 0..20));
    assert_eq!(found.into_iter().map(|it| it.unwrap().id).collect::<HashSet<_>>().len(), 20);
}

#[tokio::test]
async fn a_timeout_names_older_captures_and_a_record_that_cannot_be_read() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post(&endpoint.url, "early").await;
    let options = WaitOptions::default().timeout(3 * BRIEFLY);
    let late = options.clone().since(world.server.now() + HOUR);
    let error = client.requests().wait_for(&endpoint.slug, late).await.unwrap_err();
    assert!(error.message().contains("it has older ones"), "{error}");

    let watch = client.requests().watch(&endpoint.slug, Default::default()).await.unwrap();
    let fault = json!({ "method": "GET", "path": "/api/requests/", "status": 500, "times": 1000 });
    world.server.inject_fault(serde_json::from_value(fault).unwrap()).unwrap();
    post(&endpoint.url, "unreadable").await;
    let error = watch.wait_for(options).await.unwrap_err();
    assert!(error.message().contains("matched; the last read failed"), "{error}");
}
