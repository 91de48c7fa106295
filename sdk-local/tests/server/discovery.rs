use serde_json::json;

use crate::fixture::*;

#[tokio::test]
async fn resource_metadata_leads_to_the_authorization_server() {
    let server = Fixture::start().await;
    let app = server.base_url();
    assert_eq!(
        server.get("/.well-known/oauth-protected-resource", "").await.expect(200),
        json!({
            "resource": format!("{app}/api/"), "resource_name": "webhooks.cc",
            "resource_logo_uri": format!("{app}/icon-512.png"),
            "authorization_servers": [app], "bearer_methods_supported": ["header"],
            "resource_documentation": format!("{app}/auth.md"),
            "scopes_supported": ["webhooks:sandbox", "webhooks:read", "webhooks:write"],
        })
    );
    let logo = server.get("/icon-512.png", "").await;
    assert_eq!((logo.status, logo.header("content-type")), (200, "image/png"));

    let metadata = server.get("/.well-known/oauth-authorization-server", "").await.expect(200);
    assert_eq!(metadata["issuer"], app);
    assert_eq!(metadata["resource"], server.url("/api/"));
    assert_eq!(metadata["token_endpoint"], server.url("/api/oauth2/token"));
    assert_eq!(metadata["revocation_endpoint"], server.url("/api/oauth2/revoke"));
    assert_eq!(metadata["jwks_uri"], server.url("/.well-known/jwks.json"));
    let (identity, claim) = (server.url(IDENTITY), server.url("/api/agent/identity/claim"));
    assert_eq!(
        metadata["agent_auth"],
        json!({
            "skill": format!("{app}/auth.md"),
            "identity_endpoint": identity, "register_uri": identity,
            "claim_endpoint": claim, "claim_uri": claim,
            "events_endpoint": format!("{app}/api/agent/event/notify"),
            "events_supported":
                ["https://schemas.workos.com/events/agent/auth/identity/assertion/revoked"],
            "identity_types_supported": ["anonymous", "service_auth"],
            "anonymous": {
                "credential_types_supported": ["access_token"],
                "proof_of_work": {
                    "challenge_endpoint": format!("{identity}/challenge"),
                    "algorithms_supported": ["sha256-zero-bits"],
                },
                "sandbox": {
                    "endpoints_url": server.url(SANDBOX), "lifetime_seconds": 86400,
                    "max_endpoints": 3, "max_requests_per_endpoint": 25, "max_requests": 100,
                },
            },
        })
    );
}

#[tokio::test]
async fn every_answer_points_to_the_guide() {
    let server = Fixture::start().await;
    let app = server.base_url();
    for path in ["/auth.md", "/api/usage", "/nowhere"] {
        let reply = server.get(path, "").await;
        assert_eq!(
            reply.header("link"),
            format!(
                "<{app}/auth.md>; rel=\"auth.md\", \
                 <{app}/.well-known/api-catalog>; rel=\"api-catalog\""
            )
        );
        assert_eq!(reply.header("date"), "Sat, 10 Oct 2026 12:00:00 GMT");
    }
    let guide = server.get("/auth.md", "").await;
    assert!(guide.header("content-type").starts_with("text/markdown"));
    assert!(guide.text.contains(&server.url("/api/agent/identity/challenge")));

    let missing = server.get("/api/usage", "").await.refused(401, "Missing authorization header");
    assert_eq!(
        missing.header("www-authenticate"),
        format!("Bearer resource_metadata=\"{app}/.well-known/oauth-protected-resource\"")
    );
    assert_eq!(missing.header("cache-control"), "no-store");
    let invalid = server.get("/api/usage", "whcc_unknown").await.expect(401);
    assert_eq!(invalid, json!({ "error": "Invalid token" }));
}

#[tokio::test]
async fn version_0_1_is_told_where_to_go() {
    let server = Fixture::start().await;
    for path in ["", "/claim", "/claim/confirm", "/claim/verify-otp", "/revoke"] {
        let reply = server.post(&format!("/api/agent/auth{path}"), json!({})).await;
        let reply = reply.refused(410, "endpoint_moved");
        assert_eq!(reply.json["auth_md"], server.url("/auth.md"));
        assert!(text(&reply.json["upgrade"]).contains(IDENTITY));
        assert!(reply.header("link").contains("rel=\"auth.md\""));
        assert!(reply.header("link").ends_with("/auth.md>; rel=\"deprecation\""));
    }
}

#[tokio::test]
async fn only_the_capture_port_takes_any_host() {
    let server = Fixture::start().await;
    let guide = |host| send(server.http.get(server.url("/auth.md")).header("host", host));
    for host in ["localhost:1", "LOCALHOST", "[::1]:80"] {
        guide(host).await.expect(200);
    }
    for host in ["example.com", "localhost.example.com", "127.0.0.1.example.com:80"] {
        guide(host).await.refused(403, "invalid_host");
    }

    let slug = server.endpoint().await;
    send(server.webhook(&slug).header("host", "tunnel.example.com")).await.expect(200);
    server.post(&format!("/w/{slug}"), json!({})).await.refused(404, "not_found");
    send(server.http.get(format!("{}/agent/claim", server.webhook_url()))).await.expect(404);
}
