use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use webhooks_cc::{
    SendOptions,
    aauth::{SigningAgent, SigningAgentOptions, VerifiedAgent},
    build_request,
};
use webhooks_cc_local::LocalServerOptions;

use super::{agent_of, get};
use crate::{
    harness::{HOUR, World, until},
    scripted::{Scripted, answer, ok},
};

async fn whoami(world: &World, agent: &SigningAgent) -> VerifiedAgent {
    let answer = agent.send(get(&format!("{}/whoami", world.server.base_url()))).await.unwrap();
    assert_eq!(answer.status, 200, "{}", answer.text());
    answer.json().unwrap()
}

async fn world_with_tokens_of(seconds: u64) -> World {
    let agent_token_lifetime = Some(Duration::from_secs(seconds));
    World::start_with(LocalServerOptions { agent_token_lifetime, ..Default::default() }).await
}

fn tokens_issued(world: &World) -> u64 {
    world.server.calls().route("POST /agent-token")
}

#[tokio::test]
async fn concurrent_callers_enroll_once() {
    let world = World::start().await;
    let agent = agent_of(&format!(" {}/", world.server.base_url()));
    let seen = join_all((0..8).map(|_| whoami(&world, &agent))).await;
    assert!(seen.iter().all(|it| it.key_thumbprint == agent.key_thumbprint()));
    // The first request for a token is the one that learns that the key is new.
    assert_eq!((world.server.calls().route("POST /enroll"), tokens_issued(&world)), (1, 2));

    let enrollment = agent.enroll().await.unwrap();
    assert_eq!((&enrollment.agent, &*enrollment.status), (&seen[0].agent, "existing"));
}

#[tokio::test]
async fn the_query_the_body_and_a_credential_are_covered() {
    let world = World::start().await;
    let mut options = SendOptions::body(json!({ "n": "é" }));
    options.headers.insert("Authorization".into(), "Bearer x".into());
    let url = format!("{}/a/../whoami?q=D'Arcy é", world.server.base_url());
    let request = build_request(&url, &options).unwrap();
    let seen: Value =
        agent_of(world.server.base_url()).send(request).await.unwrap().json().unwrap();
    let required = ["@method", "@authority", "@path", "signature-key"];
    let more = ["@query", "content-type", "content-digest", "authorization"];
    assert_eq!(seen["covered"], json!([required, more].concat()));
}

#[tokio::test]
async fn an_agent_works_through_expiry_a_new_key_and_a_reset() {
    let world = world_with_tokens_of(20).await;
    let agent = agent_of(world.server.base_url());
    let name = whoami(&world, &agent).await.agent;

    world.server.advance_clock(Duration::from_secs(25));
    assert_eq!((whoami(&world, &agent).await.agent, tokens_issued(&world)), (name.clone(), 3));

    world.server.rotate_agent_provider_key().unwrap();
    assert_eq!((whoami(&world, &agent).await.agent, tokens_issued(&world)), (name.clone(), 3));
    agent.refresh().await.unwrap();
    assert_eq!(whoami(&world, &agent).await.agent, name);

    world.server.reset_agent_provider().unwrap();
    let after = whoami(&world, &agent).await;
    assert!(after.agent != name && after.key_thumbprint == agent.key_thumbprint());
}

#[tokio::test]
async fn a_token_is_renewed_before_it_ends() {
    let world = world_with_tokens_of(1).await;
    let agent = agent_of(world.server.base_url());
    let first = agent.token().await.unwrap();
    let nearly_over = || first.expires_at.0.since(webhooks_cc::Timestamp::now()).as_millis() < 90;
    until(nearly_over).await;
    assert_ne!(agent.token().await.unwrap().token, first.token);
}

#[tokio::test]
async fn a_wrong_clock_is_named() {
    let world = World::start().await;
    let (enrolled, new) = (agent_of(world.server.base_url()), agent_of(world.server.base_url()));
    enrolled.token().await.unwrap();
    world.server.advance_clock(HOUR);
    let at_resource = enrolled.send(get(&format!("{}/whoami", world.server.base_url()))).await;
    for error in [at_resource.unwrap_err(), new.enroll().await.unwrap_err()] {
        assert!(error.has_code("clock_skew") && error.message().contains("s behind"), "{error}");
    }
}

#[tokio::test]
async fn a_busy_provider_is_asked_again() {
    let enrolled = ok(json!({ "agent": "aauth:a@127.0.0.1", "status": "enrolled" }));
    let provider =
        Scripted::start([answer(429, "", ""), answer(429, "retry-after: 0\r\n", ""), enrolled]);
    let provider = provider.await;
    assert_eq!(agent_of(&provider.url).enroll().await.unwrap().status, "enrolled");
    assert_eq!(provider.seen().len(), 3);

    let provider = Scripted::start([answer(429, "retry-after: 3600\r\n", "")]).await;
    assert_eq!(agent_of(&provider.url).enroll().await.unwrap_err().retry_after(), Some(HOUR));
}

#[tokio::test]
async fn a_refused_enrollment_token_is_not_repeated_in_the_error() {
    let refusal = json!({ "error": "invalid_enrollment_token", "detail": "planted-secret is bad" });
    let provider = Scripted::start([answer(403, "", refusal)]).await;
    let options = SigningAgentOptions {
        temporary_key: true,
        enrollment_token: Some("planted-secret".into()),
        ..Default::default()
    };
    let agent = SigningAgent::new(&provider.url, options).unwrap();
    let error = agent.enroll().await.unwrap_err();
    assert!(error.has_code("invalid_enrollment_token"));
    assert!(!format!("{error} {error:?} {agent:?}").contains("planted-secret"));
    assert_eq!(provider.seen()[0].json()["enrollment_token"], "planted-secret");
}

#[tokio::test]
async fn a_resource_may_ask_for_more_to_be_covered_but_only_once() {
    let world = World::start().await;
    let demand = "signature-error: error=invalid_input, required_input=(\"@path\" \"@query\")\r\n";
    let resource = Scripted::start([answer(401, demand, ""), answer(401, demand, "")]).await;
    let answer = agent_of(world.server.base_url()).send(get(&resource.url)).await.unwrap();
    let covers_query: Vec<_> =
        resource.seen().iter().map(|it| it.head.contains("@query")).collect();
    assert_eq!((answer.status, covers_query), (401, vec![false, true]));
}

#[test]
fn a_provider_is_https_or_loopback() {
    for provider in ["http://ap.example", "https://ap.example/path", "https://ap.example:8443", ""]
    {
        let options = SigningAgentOptions { temporary_key: true, ..Default::default() };
        assert!(SigningAgent::new(provider, options).is_err(), "{provider}");
    }
}
