use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

use crate::fixture::*;

#[tokio::test]
async fn an_endpoint_is_created_read_listed_and_deleted() {
    let server = Fixture::start().await;
    let mock = json!({ "status": 202, "body": "ok", "headers": { "X-A": "b" } });
    let mut idle = mock.clone();
    idle["delay"] = json!(0);
    let created =
        server.create(json!({ "name": " Orders ", "mockResponse": idle })).await.expect(200);
    let slug = text(&created["slug"]);
    let expected = json!({
        "name": "Orders", "url": format!("{}/w/{slug}", server.webhook_url()), "createdAt": START,
        "emailAddress": format!("{slug}@mailhooks.cc"), "isEphemeral": false, "mockResponse": mock,
        "notificationUrl": null, "hasSigningSecret": false, "showEmailExtracts": true,
    });
    for (member, value) in expected.as_object().unwrap() {
        assert_eq!(created.get(member), Some(value), "{member}");
    }
    assert_eq!(created.get("expiresAt"), None);

    let path = format!("/api/endpoints/{}", slug.to_uppercase());
    assert_eq!(server.read(&path).await, created);
    let newer = server.create(Value::Null).await.expect(200);
    assert_eq!(
        server.read("/api/endpoints").await,
        json!({ "owned": [newer, created], "shared": [] })
    );
    server.delete(&path, server.api_key()).await.expect(204);
    server.get(&path, server.api_key()).await.refused(404, "Endpoint not found");
    server.capture(&slug, "").await.refused(404, "not_found");
}

#[tokio::test]
async fn an_ephemeral_endpoint_expires() {
    let server = Fixture::start().await;
    let lasting = server.create(json!({ "isEphemeral": true })).await.expect(200);
    assert_eq!(lasting["expiresAt"], START + 12 * 3_600_000);
    let brief = server.create(json!({ "expiresAt": START + 1000 })).await.expect(200);
    assert_eq!(brief["isEphemeral"], true);
    server.advance_clock(SECOND);
    server.capture(&text(&brief["slug"]), "").await.refused(410, "expired");
    assert_eq!(server.read("/api/endpoints").await["owned"], json!([lasting]));
}

#[tokio::test]
async fn an_update_keeps_what_is_absent_and_clears_what_is_null() {
    let server = Fixture::start().await;
    let mock = json!({ "status": 201, "body": "made", "headers": {}, "delay": 5 });
    let settings = json!({ "name": "a", "mockResponse": mock, "notificationUrl": server.url("/") });
    let slug = server.endpoint_with(settings).await;
    let changed =
        server.update(&slug, json!({ "mockResponse": { "status": 500 } })).await.expect(200);
    assert_eq!(
        changed["mockResponse"],
        json!({ "status": 500, "body": "made", "headers": {}, "delay": 5 })
    );
    assert_eq!(changed["notificationUrl"], server.url("/"));

    let whole = json!({ "status": 200, "body": "", "headers": {} });
    let replaced = server.update(&slug, json!({ "mockResponse": whole })).await.expect(200);
    assert_eq!(replaced["mockResponse"], whole);
    let cleared =
        server.update(&slug, json!({ "mockResponse": null, "notificationUrl": "" })).await;
    let cleared = cleared.expect(200);
    assert_eq!(
        json!([cleared["name"], cleared["mockResponse"], cleared["notificationUrl"]]),
        json!(["a", null, null])
    );
}

#[tokio::test]
async fn a_setting_that_is_bad_or_cannot_be_honoured_is_refused_whole() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mock = |status: u16, delay: u32| json!({ "status": status, "body": "", "headers": {}, "delay": delay });
    let rule = |op| json!([{ "conditions": [{ "field": "method", "op": op, "value": "GET" }], "response": mock(200, 0) }]);
    for (mut settings, named) in [
        (json!({ "name": " " }), "name"),
        (json!({ "name": "x".repeat(101) }), "name"),
        (json!({ "expiresAt": START }), "expiresAt"),
        (json!({ "isEphemeral": "yes" }), "isEphemeral"),
        (json!({ "notificationUrl": "ftp://127.0.0.1/" }), "notificationUrl"),
        (json!({ "mockResponse": mock(600, 0) }), "status"),
        (json!({ "mockResponse": mock(102, 0) }), "status"),
        (json!({ "mockResponse": mock(200, 30_001) }), "delay"),
        (json!({ "mockResponse": { "code": 200 } }), "mockResponse"),
        (json!({ "responseRules": rule("gt") }), "op"),
        (json!({ "responseRules": {} }), "responseRules"),
        (json!({ "colour": "red" }), "colour"),
    ] {
        settings["showEmailExtracts"] = json!(false);
        for reply in [server.create(settings.clone()).await, server.update(&slug, settings).await] {
            assert!(reply.status == 400 && reply.text.contains(named), "{named}: {}", reply.text);
        }
    }
    assert_eq!(
        column(&server.read("/api/endpoints").await["owned"], "showEmailExtracts"),
        json!([true])
    );

    server.create(json!({ "mockResponse": { "status": 200 } })).await.expect(400);
    server.create(json!([])).await.refused(400, "Expected JSON object");
    send(server.request("POST /api/endpoints", server.api_key(), Value::Null).body("{"))
        .await
        .refused(400, "Invalid JSON");
    server.create(json!({ "name": "x".repeat(64 << 10) })).await.expect(413);
}

#[tokio::test]
async fn another_account_sees_nothing() {
    let server = Fixture::start().await;
    let (slug, other) = (server.endpoint().await, server.api_key_for(JANE).unwrap());
    server.capture(&slug, "private").await.expect(200);
    let id = text(&server.requests(&slug).await[0]["id"]);
    for route in [
        "GET /api/endpoints/SLUG",
        "PATCH /api/endpoints/SLUG",
        "DELETE /api/endpoints/SLUG",
        "POST /api/endpoints/SLUG/responses/preview",
        "GET /api/endpoints/SLUG/requests",
        "GET /api/endpoints/SLUG/requests/paginated",
        "DELETE /api/endpoints/SLUG/requests",
        "GET /api/stream/SLUG",
    ] {
        let route = route.replace("SLUG", &slug);
        server.call(&route, &other, Value::Null).await.refused(404, "Endpoint not found");
        server.call(&route, "", Value::Null).await.expect(401);
    }
    server.get(&format!("/api/requests/{id}"), &other).await.refused(404, "not_found");
    let found = server.get(&format!("/api/search/requests?slug={slug}"), &other).await;
    assert_eq!(found.expect(200), json!([]));
    assert_eq!(server.get("/api/usage", &other).await.expect(200)["used"], 0);
}

#[tokio::test]
async fn a_notification_goes_out_at_most_once_a_second() {
    let (sender, mut notices) = tokio::sync::mpsc::unbounded_channel();
    let keep = async move |Json(notice): Json<Value>| sender.send(notice).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(keep))).into_future());
    let mut next = async || tokio::time::timeout(MINUTE, notices.recv()).await.unwrap().unwrap();

    let server = Fixture::start().await;
    let slug = server.endpoint_with(json!({ "notificationUrl": url })).await;
    server
        .capture(&format!("{slug}/a"), format!("<!channel>{}", "é".repeat(300)))
        .await
        .expect(200);
    let notice = next().await;
    assert_eq!(
        json!([notice["slug"], notice["method"], notice["path"]]),
        json!([slug, "POST", "/a"])
    );
    assert_eq!(text(&notice["preview"]).chars().count(), 200);
    assert!(text(&notice["text"]).contains("&lt;!channel&gt;"));

    server.capture_each(&slug, &["throttled", "sent"]).await;
    assert_eq!(next().await["preview"], "sent");
}
