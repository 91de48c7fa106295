use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{
    harness::*,
    remote::{message, post},
};

async fn mail(world: &World, slug: &Value, message: &str) {
    let to = format!("{}@mailhooks.cc", slug.as_str().unwrap());
    let talk = format!("MAIL FROM:<>\r\nRCPT TO:<{to}>\r\nDATA\r\n{message}\r\n.\r\nQUIT\r\n");
    let mut socket = TcpStream::connect(("127.0.0.1", world.server.smtp_port())).await.unwrap();
    socket.write_all(talk.as_bytes()).await.unwrap();
    let mut replies = String::new();
    socket.read_to_string(&mut replies).await.unwrap();
    assert!(replies.contains("Captured"), "{replies}");
}

#[tokio::test]
async fn an_account_has_46_tools_and_44_remotely() {
    let world = World::new().await;
    assert_eq!(world.account().await.0.tools().await.len(), 46);
    let remote = post(&world, world.server.api_key(), message("tools/list", json!({}))).await;
    assert_eq!(body_of(&remote)["result"]["tools"].as_array().unwrap().len(), 44);
}

#[tokio::test]
async fn mail_is_sent_awaited_listed_and_rendered() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let tagged = json!({ "endpointSlug": slug, "tag": "a" });
    agent.refused("get_email", tagged.clone(), "not_found").await;
    agent.refused("get_email", json!({}), "validation_error").await;
    let sent = agent.ok("send_test_email", json!({ "slug": slug, "tag": "a" })).await;
    agent.ok("send_test_email", json!({ "slug": slug })).await;

    let mail = agent.ok("wait_for_email", tagged.clone()).await;
    assert_has(&mail, json!({ "id": sent["requestId"], "address": sent["address"], "html": null }));
    assert_says(&mail["text"], mail["code"].as_str().unwrap());
    assert_eq!(agent.ok("get_email", tagged.clone()).await, mail);
    let line = json!({ "id": mail["id"], "code": mail["code"], "link": mail["link"] });
    assert_has(&agent.ok("list_emails", tagged.clone()).await, json!([line]));

    let render = json!({ "requestId": mail["id"], "format": "postmark" });
    assert_says(&agent.ok("render_email", render.clone()).await["body"], "MailboxHash");
    let url = agent.ok("create_endpoint", json!({})).await["url"].take();
    let posted = agent.ok("render_email", changed(render, json!({ "targetUrl": url }))).await;
    assert_has(&posted, json!({ "format": "postmark", "status": 200 }));

    agent.ok("update_endpoint", json!({ "slug": slug, "showEmailExtracts": false })).await;
    let hidden = agent.ok("get_email", json!({ "requestId": mail["id"] })).await;
    assert_eq!([hidden.get("code"), hidden.get("link")], [None, None]);
}

#[tokio::test]
async fn a_large_mail_keeps_its_code_and_sheds_its_html_first() {
    let world = World::new().await;
    let (mut agent, slug) = world.account().await;
    let padding = "<div></div>".repeat(5000);
    mail(&world, &slug, &format!("Content-Type: text/html\r\n\r\n{padding}Code: 482913")).await;
    let got = agent.ok("get_email", json!({ "endpointSlug": slug, "includeHtml": true })).await;
    let expected = json!({
        "code": "482913", "text": "Code: 482913", "htmlTruncated": true, "headersOmitted": true,
    });
    assert_has(&got, expected);
    assert!(got.to_string().len() <= 32_768);
}
