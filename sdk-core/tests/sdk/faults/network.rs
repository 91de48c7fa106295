//! The scenarios, and the calls whose loss would hurt most, through a proxy that spoils them.

use std::{path::PathBuf, time::Duration};

use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::time::timeout;
use webhooks_cc::{
    ClientOptions, Error, ErrorKind, RetryOptions, SubscribeOptions, Timestamp, WaitOptions,
    WebhooksCC, credentials::SlotName,
};

use super::proxy::{Ending, Mishap, Proxy, Turn};
use crate::{
    harness::{EMAIL, World, bodies, post, post_numbered},
    scenarios::{self, Runner},
    scripted::Seen,
};

const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// A stall lasts for ever, so this passes only when a call has no timeout at all.
const WATCHDOG: Duration = Duration::from_secs(90);

fn spoiling(seed: u64) -> impl FnMut(&Seen) -> Option<Mishap> {
    let mut random = fastrand::Rng::with_seed(seed);
    move |_| (random.u8(..10) < 3).then(|| Mishap::random(&mut random))
}

/// Spoils every call whose first line starts with `call`.
fn spoiling_each(call: &'static str, mishap: Mishap) -> impl FnMut(&Seen) -> Option<Mishap> {
    move |seen| seen.line.starts_with(call).then_some(mishap)
}

fn through(proxy: &Proxy, options: ClientOptions) -> ClientOptions {
    ClientOptions { base_url: Some(proxy.url.clone()), timeout: Some(CALL_TIMEOUT), ..options }
}

fn assert_nothing_was_done_twice(turn: &Turn, context: &str) {
    let is_harmless = |line: &str| {
        let reads = ["GET ", "POST /api/agent/identity/challenge", "POST /api/oauth2/token"];
        let deletes_one = line.starts_with("DELETE ") && !line.ends_with("/requests");
        deletes_one || reads.iter().any(|start| line.starts_with(start))
    };
    for (index, call) in turn.handled.iter().enumerate() {
        let is_repeat = turn.handled[..index].iter().any(|earlier| earlier.0 == call.0);
        assert!(!is_repeat || is_harmless(&call.0), "{context} repeated {}", call.0);
    }
}

fn names_the_fault(error: &Error) -> bool {
    let is_named = error.is_transient()
        || error.kind() == ErrorKind::InvalidResponse
        || error.has_code("approval_lost");
    is_named && error.hint().is_some() && !error.message().contains('<')
}

/// Takes each step until it gets through, and returns how many mishaps there were.
async fn run_spoiled(path: PathBuf, seed: u64) -> usize {
    let steps = scenarios::steps(&path);
    let mut runner = Runner::start().await;
    let seed = seed * 1000 + steps.len() as u64 + path.file_name().unwrap().len() as u64 * 30;
    let api = Proxy::start(runner.server.base_url(), spoiling(seed)).await;
    let captures = Proxy::start(runner.server.webhook_url(), spoiling(!seed)).await;
    let has_own_faults = steps.iter().any(|step| step["call"] == "server.injectFault");
    let retry =
        RetryOptions { max_attempts: Some(3), backoff: Some(Duration::ZERO), retry_on: None };
    let retry = ((seed / 1000).is_multiple_of(2) && !has_own_faults).then_some(retry);
    let options = through(&api, runner.options.clone());
    runner.reroute(ClientOptions { retry, webhook_url: Some(captures.url.clone()), ..options });

    let mut mishaps = 0;
    // The server's counts depend on what was spoiled.
    for step in steps.iter().filter(|step| step["call"] != "server.calls") {
        let context = format!("{}, seed {}: {step}", path.display(), seed / 1000);
        let step = runner.fill(step);
        for attempt in 1.. {
            assert!(attempt < 50, "{context} never got through");
            let outcome = timeout(WATCHDOG, runner.take(&step)).await.expect(&context);
            // A send reports any answer, a gateway's too.
            let is_gateway_page =
                |it: &Value| it["body"].as_str().is_some_and(|it| it.contains("Gateway"));
            let is_expected = scenarios::is_as_expected(&step, &outcome);
            let is_spoiled = match &outcome {
                Ok(result) => is_gateway_page(result),
                Err(error) => names_the_fault(error) && !is_expected,
            };
            // The proxy's 503 or 429 can look like the one that a scenario has injected.
            let is_doubtful = has_own_faults && outcome.is_err() && api.has_spoiled();
            let again = is_spoiled || is_doubtful;
            let turns = [api.end_turn(again).await, captures.end_turn(again).await];
            let met: Vec<_> = turns.iter().flat_map(|turn| &turn.mishaps).collect();
            mishaps += met.len();
            turns.iter().for_each(|turn| assert_nothing_was_done_twice(turn, &context));

            let report = format!("{context} gave {outcome:?} after {met:?}");
            if !again {
                assert!(is_expected, "{report}");
                runner.save(&step, outcome);
                break;
            }
            let was_slow = outcome.as_ref().is_err_and(|error| error.has_code("request_timeout"));
            assert!(was_slow || !met.is_empty(), "{report}");
            let is_wait = step["call"].as_str().unwrap().contains(".waitFor");
            let is_lost = outcome.is_err_and(|error| error.has_code("approval_lost"));
            assert!(!is_wait || is_lost, "a wait gave up: {report}");
        }
    }
    mishaps
}

/// `WHK_FAULT_SEEDS=500` makes it a longer search.
#[tokio::test(flavor = "multi_thread")]
async fn every_scenario_survives_a_bad_network() {
    let seeds = std::env::var("WHK_FAULT_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    let runs = (0..seeds).flat_map(|seed| scenarios::paths().into_iter().map(move |it| (it, seed)));
    let runs = stream::iter(runs).map(|(path, seed)| tokio::spawn(run_spoiled(path, seed)));
    // All run to their end first, so that one search shows every failure.
    let ended: Vec<_> = runs.buffer_unordered(20).collect().await;
    let (runs, mishaps) = (ended.len(), ended.into_iter().map(Result::unwrap).sum::<usize>());
    println!("{mishaps} mishaps in {runs} runs");
    assert!(mishaps > runs);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_arrives_whole_and_in_order_whatever_befalls_the_stream() {
    let world = World::start().await;
    let mut random = fastrand::Rng::with_seed(5);
    let mut otherwise = spoiling(5);
    let proxy = Proxy::start(world.server.base_url(), move |seen| {
        let cut = Mishap::Partway(random.usize(..20_000), Ending::Reset);
        otherwise(seen).or(seen.line.contains("/stream/").then_some(cut))
    })
    .await;
    let client = WebhooksCC::with_options(through(&proxy, world.keyed_options())).unwrap();
    let (_, endpoint) = world.endpoint().await;
    let options = WaitOptions { timeout: Some(WATCHDOG), ..WaitOptions::default() };
    let wait = client.requests().wait_for_all(&endpoint.slug, 150, options);
    let (found, ()) = tokio::join!(wait, post_numbered(&endpoint.url, 0..150));
    let numbers: Vec<_> = (0..150).map(|number| number.to_string()).collect();
    assert_eq!(bodies(&found.unwrap()), numbers);
}

#[tokio::test]
async fn a_stream_that_always_breaks_at_the_same_place_gives_way_to_paging() {
    let world = World::start().await;
    let cut = spoiling_each("GET /api/stream/", Mishap::Partway(3000, Ending::Close));
    let proxy = Proxy::start(world.server.base_url(), cut).await;
    let client = WebhooksCC::with_options(through(&proxy, world.keyed_options())).unwrap();
    let (_, endpoint) = world.endpoint().await;
    post_numbered(&endpoint.url, 0..30).await;

    let found = client.requests().wait_for_all(&endpoint.slug, 30, WaitOptions::default()).await;
    assert_eq!(found.unwrap().len(), 30);
    assert!(world.server.calls().route("GET /api/stream/{slug}") < 30);
}

#[tokio::test]
async fn a_gateway_s_page_is_neither_a_success_nor_the_end_of_an_endpoint() {
    let world = World::start().await;
    let (_, endpoint) = world.endpoint().await;
    let portal = spoiling_each("DELETE", Mishap::Before(Ending::Page(200)));
    let proxy = Proxy::start(world.server.base_url(), portal).await;
    let client = WebhooksCC::with_options(through(&proxy, world.keyed_options())).unwrap();
    let error = client.endpoints().delete(&endpoint.slug).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidResponse);

    // A tunnel that is down answers 404 to everything.
    let mut calls = 0;
    let outage = move |_: &Seen| {
        calls += 1;
        (2..=4).contains(&calls).then_some(Mishap::Before(Ending::Page(404)))
    };
    let proxy = Proxy::start(world.server.base_url(), outage).await;
    let client = WebhooksCC::with_options(through(&proxy, world.keyed_options())).unwrap();
    let subscription = client.requests().subscribe(&endpoint.slug, SubscribeOptions::default());
    let subscription = subscription.await.unwrap();
    post(&endpoint.url, "meanwhile").await;
    assert_eq!(subscription.next().await.unwrap().unwrap().text(), "meanwhile");
}

#[tokio::test]
async fn an_approval_whose_answer_is_lost_is_reported_as_that() {
    let world = World::start().await;
    let mut polls = 0;
    let first_poll = move |seen: &Seen| {
        polls += u32::from(seen.body.contains("claim_token="));
        (polls == 1).then_some(Mishap::After(Ending::Reset))
    };
    let proxy = Proxy::start(world.server.base_url(), first_poll).await;
    let pending = WebhooksCC::connect(EMAIL).options(through(&proxy, world.options()));
    let pending = pending.await.unwrap();
    world.server.approve(&pending.user_code()).await.unwrap();
    assert!(pending.wait(None).await.unwrap_err().has_code("approval_lost"));

    world.server.approve(&pending.restart().await.unwrap().user_code).await.unwrap();
    pending.wait(None).await.unwrap().usage().await.unwrap();
}

#[tokio::test]
async fn no_page_from_a_gateway_costs_the_saved_connection() {
    let world = World::start().await;
    world.connect().await;
    let mut slot = world.slot(SlotName::Claimed).unwrap();
    slot.access_token_expires = Some(Timestamp::default().to_iso());
    for status in [200, 302, 400, 401, 403, 404, 407, 410, 429, 500, 503] {
        let page = spoiling_each("", Mishap::Before(Ending::Page(status)));
        let proxy = Proxy::start(world.server.base_url(), page).await;
        assert!(world.store().save(&proxy.url, SlotName::Claimed, slot.clone(), None));
        let client = WebhooksCC::with_options(through(&proxy, world.options())).unwrap();
        assert!(client.usage().await.is_err());
        assert!(world.store().load(&proxy.url, SlotName::Claimed).is_some(), "{status}");
    }
}
