use serde_json::{Value, json};

use super::Mailer;
use crate::fixture::*;

async fn send_test(server: &Fixture, key: &str, body: Value) -> Reply {
    server.call("POST /api/send-test-email", key, body).await
}

#[tokio::test]
async fn extracts_come_on_request_and_follow_the_settings() {
    let server = Fixture::start().await;
    let field = json!({ "name": "order", "from": "subject", "pattern": r"#(\d+)" });
    let slug = server.endpoint_with(json!({ "emailFields": [field] })).await;
    server.capture_each(&slug, &["webhook"]).await;
    let reply = "Subject: Re: #77\n\nMy code is 482913\n\n> Which code?";
    Mailer::connect(&server).await.send(&[&slug], reply).await;

    let plain = server.requests(&slug).await;
    assert_eq!(plain[0].get("extracts"), None);
    let one = format!("/api/requests/{}?extracts=true", text(&plain[0]["id"]));
    let page =
        server.read(&format!("/api/endpoints/{slug}/requests/paginated?extracts=true")).await;
    let expected = json!({
        "extracts": { "codes": ["482913"], "links": [] },
        "emailFields": { "order": "77" },
        "replyText": "My code is 482913",
    });
    assert_members(&page["items"][0], expected);
    assert_eq!(page["items"], json!([server.read(&one).await, plain[1]]));

    server.update(&slug, json!({ "showEmailExtracts": false })).await.expect(200);
    let expected = json!({ "extracts": null, "emailFields": { "order": "77" } });
    assert_members(&server.read(&one).await, expected);
}

#[tokio::test]
async fn a_test_mail_goes_only_to_ones_own_endpoint() {
    let server = Fixture::start().await;
    let (slug, key) = (server.endpoint().await, server.api_key());
    let sent = send_test(&server, key, json!({ "slug": slug, "tag": "A" })).await.expect(200);
    let mail = server.read(&format!("/api/requests/{}", text(&sent["requestId"]))).await;
    assert_members(&mail["email"], json!({ "subject": "Test email from webhooks.cc", "tag": "A" }));
    assert_eq!(mail["email"]["smtp"]["test"], true);

    for tag in [json!("a\r\nBcc: b"), json!(""), json!(7)] {
        send_test(&server, key, json!({ "slug": slug, "tag": tag })).await.expect(400);
    }
    let stranger = server.api_key_for(JANE).unwrap();
    send_test(&server, &stranger, json!({ "slug": slug })).await.expect(404);
}

#[tokio::test]
async fn only_ones_own_mail_is_rendered() {
    let server = Fixture::start().await;
    let (slug, key) = (server.endpoint().await, server.api_key());
    server.capture_each(&slug, &["webhook"]).await;
    send_test(&server, key, json!({ "slug": slug })).await.expect(200);
    let captures = server.requests(&slug).await;
    let render = async |index: usize, key: &str, format: &str| {
        let route = format!("POST /api/requests/{}/render", text(&captures[index]["id"]));
        server.call(&route, key, json!({ "format": format })).await
    };
    for (format, content_type, part) in [
        ("json", "application/json", r#""type":"email.received""#),
        ("postmark", "application/json", r#""MessageStream":"inbound""#),
        ("sendgrid", "multipart/form-data", r#"name="envelope""#),
        ("mailgun", "application/x-www-form-urlencoded", "body-plain="),
        ("cloudmailin", "application/json", r#""helo_domain""#),
    ] {
        let rendered = render(0, key, format).await.expect(200);
        assert!(text(&rendered["headers"]["content-type"]).starts_with(content_type), "{format}");
        assert!(text(&rendered["body"]).contains(part), "{rendered}");
    }
    render(0, key, "fax").await.expect(400);
    render(1, key, "json").await.expect(400);
    render(0, &server.api_key_for(JANE).unwrap(), "json").await.expect(404);
}
