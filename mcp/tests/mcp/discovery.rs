use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::*;

#[tokio::test]
async fn every_link_leads_somewhere() {
    let world = World::new().await;
    let catalog = world.get("/.well-known/api-catalog").await;
    assert!(
        catalog.header("content-type").unwrap().starts_with("application/linkset+json; profile=")
    );
    assert_eq!(catalog.header("cache-control"), Some("public, max-age=300"));
    assert_has(
        &body_of(&catalog)["linkset"],
        json!([{}, { "anchor": world.url("/api/") }, { "anchor": world.url("/mcp") }]),
    );

    let mut texts = catalog.text().into_owned();
    for path in [
        "/robots.txt",
        "/llms.txt",
        "/docs/api.md",
        "/docs/mcp.md",
        "/.well-known/oauth-protected-resource/mcp",
    ] {
        let page = world.get(path).await;
        assert!(page.header("link").unwrap().contains(r#"rel="api-catalog""#));
        assert!(!page.text().contains("{app}"));
        texts += &page.text();
    }
    let paths = texts.split(world.server.base_url()).skip(1);
    let paths: Vec<_> = paths.filter_map(|rest| rest.split([')', '"', '`', '\n']).next()).collect();
    assert!(paths.len() > 20);
    for path in paths.into_iter().filter(|path| !["", "/api/", "/mcp"].contains(path)) {
        assert_eq!(world.get(path).await.status, 200, "{path}");
    }
    assert!(world.get("/llms-full.txt").await.text().contains("## Start here"));
}

#[tokio::test]
async fn the_skill_matches_its_digest_and_names_real_tools() {
    let world = World::new().await;
    let entry =
        body_of(&world.get("/.well-known/agent-skills/index.json").await)["skills"][0].take();
    let skill = world.get(entry["url"].as_str().unwrap()).await;
    let digest = format!("sha256:{}", hex::encode(Sha256::digest(&skill.body)));
    assert_has(&entry, json!({ "name": "webhook-testing", "type": "skill-md", "digest": digest }));
    assert!((100..=1024).contains(&entry["description"].as_str().unwrap().len()));

    let tools = [world.agent().await.tools().await, world.account().await.0.tools().await].concat();
    for name in skill.text().split('`').skip(1).step_by(2).filter(|code| code.contains('_')) {
        assert!(tools.iter().any(|tool| tool["name"] == name), "there is no tool {name}");
    }
}

#[tokio::test]
async fn pages_come_as_markdown_when_that_is_preferred() {
    let world = World::new().await;
    for (accept, kind) in [
        ("text/markdown", "text/markdown"),
        ("text/html, Text/Markdown", "text/markdown"),
        ("text/html;q=0.5, text/markdown; charset=utf-8; q=0.5", "text/markdown"),
        ("text/html, text/markdown;q=0.9", "text/html"),
        ("text/markdown;q=0", "text/html"),
        ("*/*", "text/html"),
    ] {
        for (path, twin) in
            [("/", "/index.md"), ("/docs", "/docs.md"), ("/docs/mcp", "/docs/mcp.md")]
        {
            let page = world.http(&format!("GET {path}"), &[("accept", accept)], Value::Null).await;
            assert_eq!(
                page.header("content-type"),
                Some(&*format!("{kind}; charset=utf-8")),
                "{accept}"
            );
            assert_eq!(page.header("vary"), Some("Accept"));
            assert!(page.header("link").unwrap().contains(&format!(r#"{twin}>; rel="alternate""#)));
            assert_eq!(page.body == world.get(twin).await.body, kind == "text/markdown");
        }
    }
}

#[tokio::test]
async fn the_openapi_description_has_every_member_of_a_capture() {
    let world = World::new().await;
    let text = world.get("/openapi.yaml").await.text().into_owned();
    let document: Value = yaml_serde::from_str(&text).unwrap();
    assert_eq!(document["servers"][0]["url"], world.server.base_url());
    for reference in document.to_string().split(r##""$ref":"#"##).skip(1) {
        assert!(
            document.pointer(reference.split('"').next().unwrap()).is_some(),
            "{reference:.60}"
        );
    }
    let (mut agent, slug) = world.account().await;
    world.capture(&slug, json!("x")).await;
    let request = agent.ok("wait_for_request", json!({ "endpointSlug": slug })).await;
    for member in request.as_object().unwrap().keys() {
        assert!(
            document["components"]["schemas"]["Request"]["properties"][member].is_object(),
            "{member}"
        );
    }
}

#[tokio::test]
async fn the_inspector_shows_a_person_only_what_is_theirs() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    world.agent().await.ok("create_endpoint", json!({})).await;
    world.capture(&slug, json!("x")).await;
    let id = agent.ok("wait_for_request", json!({ "endpointSlug": slug })).await["id"].take();
    let guest = world.server.person_url_for("guest@example.com").unwrap();
    let guest = format!("Bearer {}", guest.rsplit('=').next().unwrap());
    let read = async |bearer: &str, path: &str| {
        world
            .http(&format!("GET /inspector/{path}"), &[("authorization", bearer)], Value::Null)
            .await
    };

    let everything = json!([{ "isSandbox": true, "count": 0 }, { "slug": slug, "count": 1 }]);
    assert_has(&body_of(&read(&world.person(), "overview").await)["endpoints"], everything);
    assert_eq!(body_of(&read(&guest, "overview").await)["endpoints"], json!([]));
    let key = format!("Bearer {}", world.server.api_key());
    for path in [
        format!("endpoints/{}", slug.as_str().unwrap()),
        format!("requests/{}", id.as_str().unwrap()),
    ] {
        for (bearer, status) in [(&*world.person(), 200), (&guest, 404), (&key, 403), ("", 401)] {
            assert_eq!(read(bearer, &path).await.status, status);
        }
    }
}
