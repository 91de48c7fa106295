use std::time::Duration;

use webhooks_cc::{
    ErrorKind, PendingConnection, WebhooksCC,
    credentials::SlotName::{Claimed, Sandbox},
};
use webhooks_cc_local::{DropPoint, Fault};

use crate::harness::{BRIEFLY, EMAIL, HOUR, World, fault, post, until};

const TOKEN_PATH: &str = "/api/oauth2/token";

fn polls(world: &World) -> u64 {
    world.server.calls().route(&format!("POST {TOKEN_PATH}"))
}

async fn ask(world: &World) -> PendingConnection {
    WebhooksCC::connect(EMAIL).options(world.options()).client_name("tester").await.unwrap()
}

#[tokio::test]
async fn a_claim_moves_the_endpoints_and_survives_a_restart() {
    let world = World::start().await;
    let sandbox = world.sandbox().await;
    let endpoint = sandbox.endpoints().create().await.unwrap();
    post(&endpoint.url, "before").await;

    let attempt = sandbox.claim("  Owner@Example.com ").await.unwrap();
    assert!(attempt.moves_endpoints);
    world.server.approve(&attempt.user_code).await.unwrap();
    sandbox.wait_for_claim(None).await.unwrap();

    let saved = world.slot(Claimed).unwrap();
    assert_eq!(saved.registration_id, sandbox.registration_id());
    assert_eq!(saved.email.as_deref(), Some(EMAIL));
    assert_eq!(saved.scope.as_deref(), Some("webhooks:read webhooks:write"));
    assert!(world.slot(Sandbox).is_none());
    assert!(sandbox.endpoints().list().await.unwrap_err().has_code("sandbox_closed"));

    world.server.advance_clock(48 * HOUR);
    let account = WebhooksCC::connected().options(world.options()).await.unwrap().unwrap();
    let requests = account.requests().list(&endpoint.slug, Default::default()).await.unwrap();
    assert_eq!(requests[0].text(), "before");
}

#[tokio::test]
async fn a_reused_sandbox_connects_through_a_new_registration_and_keeps_working() {
    let world = World::start().await;
    world.sandbox().await.endpoints().create().await.unwrap();
    let reused = world.sandbox().await;
    assert!(reused.wait_for_claim(None).await.unwrap_err().has_code("no_claim"));

    let first = reused.claim(EMAIL).await.unwrap();
    let again = reused.claim(EMAIL).await.unwrap();
    let other = reused.claim("other@example.com").await.unwrap();
    assert!(!first.moves_endpoints);
    assert_eq!(again.registration_id, first.registration_id);
    assert_ne!(again.verification_uri, first.verification_uri);
    assert_ne!(other.registration_id, first.registration_id);

    world.server.approve(&other.user_code).await.unwrap();
    let account = reused.wait_for_claim(None).await.unwrap();
    assert!(account.endpoints().list(Default::default()).await.unwrap().is_empty());
    assert_eq!(reused.endpoints().list().await.unwrap().len(), 1);
    assert!(world.slot(Sandbox).is_some());
}

#[tokio::test]
async fn a_wait_rides_out_network_faults_5xx_429_and_a_gateway_s_page() {
    let world = World::start().await;
    let pending = ask(&world).await;
    world.server.approve(&pending.user_code()).await.unwrap();
    world.inject(Fault {
        drop: Some(DropPoint::BeforeHandling),
        times: Some(7),
        ..fault(TOKEN_PATH)
    });
    world.fail(TOKEN_PATH, 502, 2);
    world.fail(TOKEN_PATH, 429, 1);
    world.inject(Fault { status: Some(200), body: Some("<html>".into()), ..fault(TOKEN_PATH) });
    pending.wait(None).await.unwrap();
    assert_eq!(polls(&world), 12);
    assert_eq!(world.slot(Claimed).unwrap().client_name.as_deref(), Some("tester"));
}

#[tokio::test]
async fn slow_down_and_retry_after_hold_back_the_next_poll() {
    let slow_down = Fault {
        status: Some(400),
        body: Some(r#"{"error":"slow_down"}"#.into()),
        ..fault(TOKEN_PATH)
    };
    let headers = [("Retry-After".into(), "5".into())].into();
    for refusal in [slow_down, Fault { status: Some(429), headers, ..fault(TOKEN_PATH) }] {
        let world = World::start().await;
        let pending = ask(&world).await;
        world.server.approve(&pending.user_code()).await.unwrap();
        world.inject(refusal);
        assert!(pending.wait(Some(BRIEFLY)).await.unwrap_err().has_code("timeout"));
        assert_eq!(polls(&world), 1);
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(5)).await;
        tokio::time::resume();
        pending.wait(None).await.unwrap();
    }
}

#[tokio::test]
async fn an_approval_that_arrives_as_the_wait_is_cancelled_is_saved() {
    let world = World::start().await;
    let pending = ask(&world).await;
    world.server.approve(&pending.user_code()).await.unwrap();
    world.inject(Fault { delay: Some(Duration::from_millis(200)), ..fault(TOKEN_PATH) });
    tokio::select! {
        biased;
        () = until(|| polls(&world) == 1) => {}
        _ = pending.wait(None) => {}
    }
    until(|| world.slot(Claimed).is_some()).await;
    pending.wait(None).await.unwrap().usage().await.unwrap();
    assert_eq!(polls(&world), 1);
}

#[tokio::test]
async fn two_waits_at_once_both_get_the_client() {
    let world = World::start().await;
    let pending = ask(&world).await;
    world.server.approve(&pending.user_code()).await.unwrap();
    tokio::try_join!(pending.wait(None), pending.wait(None)).unwrap();
    assert_eq!(polls(&world), 1);
}

#[tokio::test]
async fn a_declined_claim_ends_the_wait() {
    let world = World::start().await;
    let pending = ask(&world).await;
    world.server.decline(&pending.user_code()).await.unwrap();
    let error = pending.wait(None).await.unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::AgentAuth, Some("access_denied")));
    assert!(world.slot(Claimed).is_none());
}

#[tokio::test]
async fn a_restart_renews_an_expired_code_and_replaces_an_expired_registration() {
    let world = World::start().await;
    let pending = ask(&world).await;
    let first = pending.registration_id();
    world.server.advance_clock(HOUR);
    assert!(pending.wait(None).await.unwrap_err().has_code("expired_token"));
    assert_eq!(pending.restart().await.unwrap().registration_id, first);

    world.server.advance_clock(24 * HOUR);
    let attempt = pending.restart().await.unwrap();
    assert_ne!(attempt.registration_id, first);
    world.server.approve(&attempt.user_code).await.unwrap();
    pending.wait(None).await.unwrap();
    assert_eq!(world.slot(Claimed).unwrap().registration_id, attempt.registration_id);
}

#[tokio::test]
async fn nothing_printed_holds_a_secret() {
    let world = World::start().await;
    let (sandbox, pending) = (world.sandbox().await, ask(&world).await);
    let printed = format!(
        "{sandbox:?} {:?} {pending:?} {:?} {:?} {:?}",
        sandbox.registration(),
        world.connect().await,
        world.keyed_options(),
        world.store().resolve(world.server.base_url()),
    );
    for prefix in ["eyJ", "whcc_", "clm_"] {
        assert!(!printed.contains(prefix), "{printed}");
    }
}
