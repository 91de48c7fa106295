//! Flows and temporary endpoints.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use webhooks_cc::{
    Error, ErrorKind, MockResponse, SendOptions, WaitOptions, WebhooksCC, providers::VerifyOptions,
    testing::CaptureOptions,
};

use crate::harness::{BRIEFLY, World, bodies, post_numbered};

async fn endpoint_count(client: &WebhooksCC) -> usize {
    client.endpoints().list(Default::default()).await.unwrap().len()
}

#[tokio::test]
async fn a_flow_runs_its_steps_in_order_however_they_were_added() {
    let world = World::start().await;
    let (client, target) = world.endpoint().await;
    let flow = client
        .flow()
        .cleanup()
        .replay_to(&target.url)
        .verify_signature(VerifyOptions::new("twilio", "token"))
        .wait_for_capture(WaitOptions::default())
        .send(SendOptions::body("replaced"))
        .send_template(SendOptions::signed("twilio", "token"))
        .set_mock(Some(MockResponse { status: 202, ..MockResponse::default() }));
    let result = flow.run().await.unwrap();
    assert_eq!(result.endpoint.mock_response.unwrap().status, 202);
    assert!(result.verification.unwrap().valid && result.cleaned_up);
    assert_eq!(result.replay_response.unwrap().status, 200);
    let replayed = client.requests().wait_for(&target.slug, Default::default()).await.unwrap();
    assert_eq!(replayed.body, result.request.unwrap().body);
    assert_eq!(endpoint_count(&client).await, 1);
}

#[tokio::test]
async fn a_failing_flow_leaves_nothing_behind() {
    let world = World::start().await;
    let client = world.server.client();
    let without_wait = client.flow().replay_to("http://127.0.0.1:1").run().await;
    assert_eq!(without_wait.unwrap_err().kind(), ErrorKind::InvalidInput);
    let unanswered = client.flow().wait_for_capture(WaitOptions::default().timeout(BRIEFLY));
    assert_eq!(unanswered.cleanup().run().await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(endpoint_count(&client).await, 0);
}

#[tokio::test]
async fn a_temporary_endpoint_is_deleted_even_by_a_panic() {
    let world = World::start().await;
    let client = world.server.client();
    let failing_test = async {
        let _endpoint = client.temporary_endpoint(Default::default()).await.unwrap();
        assert_eq!(endpoint_count(&client).await, 0, "fails on purpose");
    };
    assert!(AssertUnwindSafe(failing_test).catch_unwind().await.is_err());
    assert_eq!(endpoint_count(&client).await, 0);

    let endpoint = client.temporary_endpoint(Default::default()).await.unwrap();
    client.endpoints().delete(&endpoint.slug).await.unwrap();
    endpoint.delete().await.unwrap();
}

#[tokio::test]
async fn a_cancelled_deletion_still_deletes() {
    let world = World::start().await;
    let client = world.server.client();
    let endpoint = client.temporary_endpoint(Default::default()).await.unwrap();
    client.close();
    assert!(endpoint.delete().now_or_never().is_none());
    assert_eq!(endpoint_count(&client).await, 0);
}

#[tokio::test]
async fn capture_during_returns_the_oldest_captures_or_the_action_s_failure() {
    let world = World::start().await;
    let client = world.server.client();
    let send = async |endpoint: webhooks_cc::Endpoint| {
        post_numbered(&endpoint.url, 1..=3).await;
        Ok(())
    };
    let two = CaptureOptions { count: Some(2), ..CaptureOptions::default() };
    assert_eq!(bodies(&client.capture_during(send, two).await.unwrap()), ["1", "2"]);

    let fail = async |_| Err::<(), _>(Error::invalid_input("mine"));
    assert_eq!(
        client.capture_during(fail, Default::default()).await.unwrap_err().message(),
        "mine"
    );
    assert_eq!(endpoint_count(&client).await, 0);
}
