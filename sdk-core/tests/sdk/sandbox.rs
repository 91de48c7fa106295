use std::time::Duration;

use futures_util::future::join_all;
use webhooks_cc::{
    ErrorKind, SandboxClient, SandboxEndpoint, WaitOptions, match_path, sandbox::SandboxListOptions,
};
use webhooks_cc_local::{DropPoint, Fault};

use crate::harness::{BRIEFLY, HOUR, World, fault, post, until};

const PATH: &str = "/api/agent/sandbox/endpoints";

async fn open() -> (World, SandboxClient, SandboxEndpoint) {
    let world = World::start().await;
    let sandbox = world.sandbox().await;
    let endpoint = sandbox.endpoints().create().await.unwrap();
    (world, sandbox, endpoint)
}

fn reads(world: &World) -> u64 {
    world.server.calls().route(&format!("GET {PATH}/{{slug}}/requests"))
}

#[tokio::test]
async fn endpoints_and_captures() {
    let (_world, sandbox, endpoint) = open().await;
    post(&format!("{}/a?x=1", endpoint.url), "one").await;
    post(&endpoint.url, &b"\xff\xfe\0"[..]).await;

    let all = sandbox.requests().list(&endpoint.slug, Default::default()).await.unwrap();
    assert_eq!(*all[0].body_bytes(), *b"\xff\xfe\0");
    assert_eq!((&*all[1].path, &*all[1].query_params["x"]), ("/a", "1"));
    assert_eq!(sandbox.requests().get(&all[1].id).await.unwrap(), all[1]);
    let newest = SandboxListOptions { limit: Some(1), since: None };
    assert_eq!(sandbox.requests().list(&endpoint.slug, newest).await.unwrap(), all[..1]);

    let fetched = sandbox.endpoints().get(&endpoint.slug).await.unwrap();
    assert_eq!((fetched.request_count, fetched.sandbox.budget.used), (2, 2));
    sandbox.endpoints().delete(&endpoint.slug).await.unwrap();
    assert!(sandbox.endpoints().list().await.unwrap().is_empty());
    let gone = sandbox.requests().wait_for(&endpoint.slug, Default::default()).await.unwrap_err();
    assert_eq!((gone.kind(), gone.code()), (ErrorKind::Sandbox, Some("not_found")));
}

#[tokio::test]
async fn a_wait_gets_what_arrives_later_through_faults() {
    let (world, sandbox, endpoint) = open().await;
    world.fail(PATH, 500, 2);
    world.inject(Fault { drop: Some(DropPoint::BeforeHandling), ..fault(PATH) });
    let wanted = WaitOptions::matching(match_path("/wanted/*"));
    let (found, ()) =
        tokio::join!(sandbox.requests().wait_for_all(&endpoint.slug, 2, wanted), async {
            until(|| reads(&world) >= 4).await;
            for path in ["wanted/1", "other", "wanted/2", "wanted/3"] {
                post(&format!("{}/{path}", endpoint.url), "").await;
            }
        });
    let paths: Vec<_> = found.unwrap().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/wanted/1", "/wanted/2"]);
}

#[tokio::test]
async fn the_default_start_follows_the_server_s_clock() {
    let (world, sandbox, endpoint) = open().await;
    post(&endpoint.url, "stale").await;
    world.server.advance_clock(HOUR / 2);
    post(&endpoint.url, "fresh").await;
    let found = sandbox.requests().wait_for(&endpoint.slug, Default::default()).await.unwrap();
    assert_eq!(found.text(), "fresh");
}

#[tokio::test]
async fn many_waits_stay_inside_the_limit_of_reads() {
    let (world, sandbox, endpoint) = open().await;
    let eager =
        WaitOptions { poll_interval: Some(Duration::from_millis(10)), ..Default::default() };
    let waits = (0..300).map(|_| sandbox.requests().wait_for(&endpoint.slug, eager.clone()));
    let (found, _) = tokio::join!(join_all(waits), async {
        until(|| reads(&world) >= 46).await;
        post(&endpoint.url, "for all").await
    });
    assert!(found.into_iter().all(|request| request.unwrap().text() == "for all"));
    assert!(reads(&world) < 70, "{}", reads(&world));
}

#[tokio::test]
async fn retry_after_holds_back_every_wait() {
    let (world, sandbox, endpoint) = open().await;
    let headers = [("Retry-After".into(), "600".into())].into();
    world.inject(Fault { status: Some(429), headers, ..fault(PATH) });
    let wait =
        || sandbox.requests().wait_for(&endpoint.slug, WaitOptions::default().timeout(BRIEFLY));
    let error = wait().await.unwrap_err();
    assert!(error.to_string().contains("Rate limited, retry after 600s"), "{error}");
    assert_eq!(wait().await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(reads(&world), 1);
}

#[tokio::test]
async fn a_watch_gives_each_capture_once() {
    let (_world, sandbox, endpoint) = open().await;
    post(&endpoint.url, "before").await;
    let watch = sandbox.requests().watch(&endpoint.slug, Default::default()).await.unwrap();
    for body in ["one", "two"] {
        post(&endpoint.url, body).await;
        assert_eq!(watch.wait_for(Default::default()).await.unwrap().text(), body);
    }
}

#[tokio::test]
async fn impossible_arguments_are_refused_before_anything_is_sent() {
    let (world, sandbox, endpoint) = open().await;
    let before = world.server.calls();
    for (slug, count) in
        [(&*endpoint.slug, 26), (&endpoint.slug, 0), ("../x", 1), (&endpoint.url, 1)]
    {
        let refused = sandbox.requests().wait_for_all(slug, count, Default::default()).await;
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    assert_eq!(world.server.calls(), before);
}
