use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::*;

async fn ask(agent: &mut Agent) -> (Value, String) {
    let invitation = agent.ok("connect_account", json!({ "email": " Dev@Example.com " })).await;
    let code = invitation["userCode"].as_str().unwrap().to_owned();
    (invitation, code)
}

async fn connect(world: &World, agent: &mut Agent) {
    world.server.approve(&ask(agent).await.1).await.unwrap();
    assert_eq!(agent.ok("wait_for_connection", json!({})).await["connected"], true);
}

#[tokio::test]
async fn the_tools_follow_the_connection() {
    let world = World::new().await;
    let mut agent = world.agent().await;
    let sandbox_tools = agent.tools().await;
    let slug = agent.ok("create_endpoint", json!({})).await["slug"].take();
    let (invitation, code) = ask(&mut agent).await;
    assert_says(&invitation["endpoints"], "will move");
    assert_says(&invitation["tellTheHuman"], &code);

    world.server.approve(&code).await.unwrap();
    let early = agent.refused("create_endpoint", json!({}), "validation_error").await;
    assert_says(&early["hint"], "wait_for_connection");
    let progress = agent.ok("wait_for_connection", json!({})).await;
    assert_has(&progress, json!({ "connected": true, "email": "dev@example.com" }));
    agent.until_tools_change().await;
    assert_has(&agent.ok("list_endpoints", json!({})).await, json!([{ "slug": slug }]));
    agent.refused("about_sandbox", json!({}), "validation_error").await;

    let account_tools = agent.tools().await;
    let namesakes = sandbox_tools.iter().filter(|tool| {
        account_tools
            .iter()
            .any(|it| it["name"] == tool["name"] && it["inputSchema"] == tool["inputSchema"])
    });
    assert_eq!(namesakes.count(), 8);
    assert_eq!(world.agent().await.tools().await, account_tools);

    let connected = world.server.agents().unwrap().remove(0);
    assert_eq!(connected.client_name.as_deref(), Some("webhooks-cc-mcp"));
    world.server.disconnect(&connected.id).unwrap();
    assert_says(
        &agent.refused("get_usage", json!({}), "unauthorized").await["hint"],
        "sandbox tools",
    );
    agent.until_tools_change().await;
    assert_eq!(agent.tools().await, sandbox_tools);
    assert_eq!(world.agent().await.tools().await, sandbox_tools);
    assert_ne!(agent.ok("create_endpoint", json!({})).await["slug"], slug);
}

#[tokio::test]
async fn waiting_expiry_and_refusal_are_not_errors() {
    let world = World::new().await;
    let mut agent = world.agent().await;
    let early = agent.refused("wait_for_connection", json!({}), "validation_error").await;
    assert_says(&early["hint"], "connect_account");
    let status = async |agent: &mut Agent, seconds: u32| {
        agent.ok("wait_for_connection", json!({ "timeoutSeconds": seconds })).await["status"].take()
    };

    assert!(ask(&mut agent).await.0["endpoints"].is_null());
    assert_eq!(status(&mut agent, 1).await, "waiting");
    world.server.advance_clock(Duration::from_mins(16));
    assert_eq!(status(&mut agent, 45).await, "expired");
    world.server.decline(&ask(&mut agent).await.1).await.unwrap();
    assert_eq!(status(&mut agent, 45).await, "declined");
    connect(&world, &mut agent).await;
    assert_eq!(world.server.calls().registrations(), 1);
}

#[tokio::test]
async fn an_earlier_runs_endpoints_are_said_to_stay() {
    let world = World::new().await;
    let slug = world.agent().await.ok("create_endpoint", json!({})).await["slug"].take();
    let mut agent = world.agent().await;
    assert_says(&ask(&mut agent).await.0["endpoints"], "will not move");
    connect(&world, &mut agent).await;
    let missing = agent.refused("get_endpoint", json!({ "slug": slug }), "not_found").await;
    assert_says(&missing["hint"], "whk sandbox requests");
}

#[tokio::test]
async fn a_newer_connection_replaces_a_dead_one() {
    let world = World::new().await;
    let (mut first, mut second) = (world.agent().await, world.agent().await);
    connect(&world, &mut first).await;
    world.server.disconnect(&world.server.agents().unwrap()[0].id).unwrap();
    connect(&world, &mut second).await;

    assert_says(
        &first.refused("get_usage", json!({}), "unauthorized").await["hint"],
        "newer connection",
    );
    first.ok("get_usage", json!({})).await;
    assert!(world.agent().await.has_tool("get_usage").await);
}

#[tokio::test]
async fn a_key_beats_the_saved_connection_and_is_never_swapped() {
    let world = World::new().await;
    connect(&world, &mut world.agent().await).await;
    let mut agent = world.agent_with_key("whcc_mistaken").await;
    let error = agent.refused("get_usage", json!({}), "unauthorized").await;
    assert_says(&error["hint"], "WHK_API_KEY");
    assert!(!error.to_string().contains("whcc_mistaken"));
    assert!(agent.has_tool("get_usage").await);
}
