use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU32, Ordering::SeqCst},
};

use futures_util::future::join_all;
use serde_json::json;
use webhooks_cc::{
    Callback, ClientOptions, ErrorKind, SandboxClient, Secret, TokenRequest, WebhooksCC,
    credentials::SlotName::{Claimed, Sandbox},
};
use webhooks_cc_local::Fault;

use crate::{
    credential_file::slot,
    harness::{HOUR, World, fault},
    scripted::{Scripted, answer, ok},
};

const TOKEN_ROUTE: &str = "POST /api/oauth2/token";

#[tokio::test]
async fn a_cached_token_opens_the_sandbox_with_no_request() {
    let world = World::start().await;
    let first = world.sandbox().await;
    let before = world.server.calls();
    let second = world.sandbox().await;
    assert_eq!(world.server.calls(), before);
    assert_eq!(second.registration_id(), first.registration_id());
    assert!(second.registration().claim_token.is_none());
    assert!(!std::fs::read_to_string(world.file()).unwrap().contains("clm_"));
}

#[tokio::test]
async fn concurrent_callers_share_one_exchange_after_a_401() {
    let world = World::start().await;
    let sandbox = world.sandbox().await;
    let old = world.slot(Sandbox).unwrap().access_token;
    world.server.advance_clock(2 * HOUR);
    for listed in join_all((0..20).map(|_| sandbox.endpoints().list())).await {
        listed.unwrap();
    }
    assert_eq!(world.server.calls().exchanges(), 2);
    assert_ne!(world.slot(Sandbox).unwrap().access_token, old);
}

#[tokio::test]
async fn concurrent_callers_share_one_failed_exchange_and_a_later_call_recovers() {
    let world = World::start().await;
    let sandbox = world.sandbox().await;
    sandbox.revoke_token().await.unwrap();
    assert!(world.slot(Sandbox).unwrap().access_token.is_none());
    world.fail("/api/oauth2/token", 503, 1);
    for listed in join_all((0..20).map(|_| sandbox.endpoints().list())).await {
        assert_eq!(listed.unwrap_err().status(), Some(503));
    }
    assert_eq!(world.server.calls().route(TOKEN_ROUTE), 2);
    sandbox.endpoints().list().await.unwrap();
}

#[tokio::test]
async fn a_token_near_its_end_is_renewed_first_and_kept_if_that_fails() {
    let token = |name: &str| ok(json!({"access_token": name, "expires_in": 50}));
    let usage = || ok(json!({"used": 0, "limit": 1, "remaining": 1, "plan": "free"}));
    let answers =
        [token("whcc_a"), usage(), token("whcc_b"), usage(), answer(500, "", ""), usage()];
    let (server, world) = (Scripted::start(answers).await, World::start().await);
    world.store().save(&server.url, Claimed, slot("r"), None);
    let options = ClientOptions { base_url: Some(server.url.clone()), ..world.options() };
    let client = WebhooksCC::from_saved_connection(options).unwrap().unwrap();
    for _ in 0..3 {
        client.usage().await.unwrap();
    }
    let seen = server.seen();
    for (index, bearer) in [(1, "Bearer whcc_a"), (3, "Bearer whcc_b"), (5, "Bearer whcc_b")] {
        assert!(seen[index].head.contains(bearer), "{:?}", seen[index]);
    }
}

#[tokio::test]
async fn a_second_401_is_final() {
    let world = World::start().await;
    let client = world.connect().await;
    world.fail("/api/usage", 401, 5);
    assert_eq!(client.usage().await.unwrap_err().kind(), ErrorKind::Unauthorized);
    assert_eq!(world.server.calls().route("GET /api/usage"), 2);
    assert!(world.slot(Claimed).is_some());
}

#[tokio::test]
async fn another_process_s_token_is_adopted_only_for_the_same_registration() {
    let world = World::start().await;
    let (first, second) = (world.sandbox().await, world.sandbox().await);
    world.server.advance_clock(2 * HOUR);
    first.endpoints().list().await.unwrap();
    second.endpoints().list().await.unwrap();
    assert_eq!(world.server.calls().exchanges(), 2);

    let endpoint = first.endpoints().create().await.unwrap();
    world.server.advance_clock(2 * HOUR);
    world.store().remove(world.server.base_url(), Sandbox, None);
    world.sandbox().await;
    let replacement = world.slot(Sandbox);
    assert_eq!(first.endpoints().list().await.unwrap()[0].slug, endpoint.slug);
    assert_eq!(world.slot(Sandbox), replacement);
}

#[tokio::test]
async fn a_disconnection_drops_the_slot_and_is_remembered() {
    let world = World::start().await;
    world.connect().await;
    let revocations = Arc::new(AtomicU32::new(0));
    let counter = revocations.clone();
    let opening = WebhooksCC::connected().options(world.options()).on_revoked(move || {
        counter.fetch_add(1, SeqCst);
    });
    let client = opening.await.unwrap().unwrap();
    world.server.disconnect(&world.slot(Claimed).unwrap().registration_id).unwrap();

    for usage in join_all((0..5).map(|_| client.usage())).await {
        let error = usage.unwrap_err();
        assert_eq!((error.kind(), error.code()), (ErrorKind::Unauthorized, Some("invalid_grant")));
    }
    let before = world.server.calls();
    assert!(client.usage().await.unwrap_err().has_code("invalid_grant"));
    assert_eq!(world.server.calls(), before);
    assert_eq!(revocations.load(SeqCst), 1);
    assert!(!world.file().exists());
}

#[tokio::test]
async fn connected_checks_with_the_server_and_keeps_the_slot_through_an_outage() {
    let world = World::start().await;
    let connected = || WebhooksCC::connected().options(world.options());
    assert!(connected().await.unwrap().is_none());
    world.connect().await;
    world.fail("/api/usage", 502, 1);
    assert_eq!(connected().await.unwrap_err().status(), Some(502));
    assert!(connected().await.unwrap().is_some());
    world.server.disconnect(&world.slot(Claimed).unwrap().registration_id).unwrap();
    assert!(connected().await.unwrap().is_none());
    assert!(world.slot(Claimed).is_none());
}

#[tokio::test]
async fn an_old_client_s_refusal_leaves_a_newer_connection_alone() {
    let world = World::start().await;
    let old = world.connect().await;
    world.server.disconnect(&world.slot(Claimed).unwrap().registration_id).unwrap();
    world.connect().await;
    assert!(old.usage().await.is_err());
    assert!(world.slot(Claimed).is_some());
}

#[tokio::test]
async fn an_expired_sandbox_is_replaced_only_by_opening_a_new_one() {
    let world = World::start().await;
    let old = world.sandbox().await;
    world.edit_slot(Sandbox, json!({"access_token": null}));
    world.server.advance_clock(25 * HOUR);
    let new = world.sandbox().await;
    assert_ne!(new.registration_id(), old.registration_id());
    assert!(old.endpoints().list().await.unwrap_err().has_code("invalid_grant"));
    assert_eq!(world.server.calls().registrations(), 2);
    assert_eq!(world.slot(Sandbox).unwrap().registration_id, new.registration_id());
}

#[tokio::test]
async fn sandbox_closed_drops_the_slot_and_is_remembered() {
    let world = World::start().await;
    let sandbox = world.sandbox().await;
    let body = Some(r#"{"error":"sandbox_closed"}"#.into());
    world.inject(Fault { status: Some(403), body, ..fault("/api/agent/sandbox") });
    for _ in 0..2 {
        assert!(sandbox.endpoints().list().await.unwrap_err().has_code("sandbox_closed"));
    }
    assert!(SandboxClient::resume().options(world.options()).await.unwrap().is_none());
}

#[tokio::test]
async fn the_registration_is_saved_before_the_first_exchange() {
    let world = World::start().await;
    world.fail("/api/oauth2/token", 400, 1);
    assert!(WebhooksCC::sandbox().options(world.options()).await.is_err());
    world.sandbox().await;
    assert_eq!(world.server.calls().registrations(), 1);
}

#[tokio::test]
async fn a_passing_fault_in_the_first_exchange_does_not_cost_the_claim_token() {
    let world = World::start().await;
    world.fail("/api/oauth2/token", 500, 1);
    let sandbox = world.sandbox().await;
    sandbox.endpoints().create().await.unwrap();
    assert!(sandbox.claim(crate::harness::EMAIL).await.unwrap().moves_endpoints);
}

#[tokio::test]
async fn a_caller_s_token_source_is_asked_again_after_a_401() {
    let world = World::start().await;
    let (key, asked) = (Secret::from(world.server.api_key()), Arc::new(Mutex::new(Vec::new())));
    let log = asked.clone();
    let source = Callback::from_fn(move |request: TokenRequest| {
        log.lock().unwrap().push(request.force_refresh);
        if request.force_refresh { key.clone() } else { "whcc_stale".into() }
    });
    let options = ClientOptions { get_access_token: Some(source), ..world.options() };
    WebhooksCC::with_options(options).unwrap().usage().await.unwrap();
    assert_eq!(*asked.lock().unwrap(), [false, true]);
}
