use serde_json::{Value, json};
use webhooks_cc::{
    EmailCriteria, ErrorKind, Request, WaitOptions, WebhooksCC,
    email::*,
    testing::{CaptureEmailOptions, CaptureOptions},
};

use crate::harness::*;

fn criteria(members: Value) -> EmailCriteria {
    serde_json::from_value(members).unwrap()
}

async fn send(client: &WebhooksCC, slug: &str, tag: Option<&str>) -> String {
    let options = SendTestEmailOptions { tag: tag.map(str::to_owned) };
    client.emails().send_test(slug, options).await.unwrap().request_id.unwrap()
}

fn ids(mails: &[Request]) -> Vec<&str> {
    mails.iter().map(|mail| &*mail.id).collect()
}

#[tokio::test]
async fn lists_hold_only_the_mail_that_matches() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let (emails, slug) = (client.emails(), &*endpoint.slug);
    let (bare, tagged) =
        (&*send(&client, slug, None).await, &*send(&client, slug, Some("a")).await);
    post(&endpoint.url, "webhook").await;

    for (members, expected) in [
        (json!({}), vec![tagged, bare]),
        (json!({ "tag": null }), vec![bare]),
        (json!({ "to": emails.address_of(&endpoint, Some("a")).unwrap() }), vec![tagged]),
        (
            json!({ "from": "TEST@webhooks.cc", "subject": { "regex": "^Test" } }),
            vec![tagged, bare],
        ),
        (json!({ "subject": "Other" }), vec![]),
    ] {
        let options = || criteria(members.clone()).into();
        assert_eq!(ids(&emails.list(slug, options()).await.unwrap()), expected);
        let latest = emails.latest(slug, options()).await.unwrap();
        assert_eq!(ids(latest.as_slice()).first(), expected.first());
    }
    assert_eq!(extract_code(&emails.get(bare).await.unwrap()).unwrap().unwrap().len(), 6);
    let webhook = client.requests().list(slug, Default::default()).await.unwrap().remove(0);
    assert_eq!(emails.get(&webhook.id).await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_wait_on_the_stream_gives_the_whole_mail() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let slug = &endpoint.slug;
    let sending = async {
        until(|| world.server.open_streams() == 1).await;
        post(&endpoint.url, "webhook").await;
        send(&client, slug, Some("other")).await;
        [send(&client, slug, Some("a")).await, send(&client, slug, Some("a")).await]
    };
    let waiting = client.emails().wait_for_all(slug, 2, criteria(json!({ "tag": "a" })).into());
    let (sent, mails) = tokio::join!(sending, waiting);
    let mails = mails.unwrap();
    assert_eq!(ids(&mails), sent);
    assert!(extract_link(&mails[0], false).unwrap().unwrap().ends_with("/docs/email-capture"));

    let wait = WaitOptions::default().timeout(BRIEFLY);
    let options = WaitForEmailOptions { criteria: criteria(json!({ "tag": "b" })), wait };
    assert_eq!(
        client.emails().wait_for(slug, options).await.unwrap_err().kind(),
        ErrorKind::Timeout
    );
}

#[tokio::test]
async fn capturing_mail_during_an_action_leaves_no_endpoint() {
    let world = World::start().await;
    let client = &world.server.client();
    let options = CaptureEmailOptions {
        criteria: criteria(json!({ "tag": "run" })),
        capture: CaptureOptions::default(),
    };
    let action = |address: String, endpoint: webhooks_cc::Endpoint| async move {
        assert_eq!(address, format!("{}+run@mailhooks.cc", endpoint.slug));
        send(client, &endpoint.slug, None).await;
        Ok(send(client, &endpoint.slug, Some("run")).await)
    };
    let mails = client.capture_email_during(action, options).await.unwrap();
    assert_eq!(mails[0].parsed_email().unwrap().tag.as_deref(), Some("run"));
    assert!(client.endpoints().list(Default::default()).await.unwrap().is_empty());
}
