use serde_json::json;

use crate::machine::{Machine, column, server, text};
use crate::send::newest;
use crate::tunnel::receiver;

#[tokio::test]
async fn mail_is_awaited_listed_and_rendered() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let slug = machine.slug("create");
    let address = machine.text(&format!("emails address {slug} --tag a"));
    assert_eq!(address, format!("{slug}+a@mailhooks.cc\n"));
    machine.error(&format!("emails latest {slug}"), 4, "not_found");
    machine.error(&format!("emails wait {slug} --timeout 300ms"), 8, "timeout");

    machine.json(&format!("emails send-test {slug}"));
    let id = text(&machine.json(&format!("emails send-test {slug} --tag a"))["requestId"]);
    let code = text(&machine.json(&format!("emails wait {slug} --tag a --code"))["code"]);
    assert_eq!(machine.text(&format!("emails get {id} --code")), format!("{code}\n"));
    assert!(machine.text(&format!("emails get {id}")).contains(&format!("code is {code}")));
    assert!(machine.text(&format!("emails latest {slug} --link")).starts_with("https://"));
    assert_eq!(
        column(&machine.json(&format!("emails list {slug} --tag a"))["emails"], "id"),
        [&*id]
    );
    assert!(machine.text(&format!("emails list {slug}")).contains("Test email"));
    assert!(machine.text(&format!("emails render {id} --format mailgun")).contains("recipient="));
}

#[tokio::test]
async fn a_tunnel_posts_mail_in_the_format_asked_for_or_skips_it() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let ((received, target), slug) = (receiver(&server, &machine), machine.slug("create"));
    let [mut posting, mut skipping] =
        ["--email-format postmark --email-path /inbound", "--no-email"]
            .map(|flags| machine.start(&format!("tunnel {target} --endpoint {slug} {flags}")));
    assert_eq!(posting.line()["email_target"], format!("http://localhost:{target}/inbound"));
    assert_eq!(skipping.line()["email_target"], json!(null));

    machine.json(&format!("emails send-test {slug}"));
    let subject = "Test email from webhooks.cc";
    let (posted, skipped) = (posting.line(), skipping.line());
    assert_eq!([&posted["format"], &posted["subject"]], ["postmark", subject]);
    assert_eq!([&skipped["event"], &skipped["subject"]], ["skipped", subject]);
    let got = newest(&machine, &received);
    assert!(got["path"] == "/inbound" && text(&got["body"]).contains("MessageStream"), "{got}");
}
