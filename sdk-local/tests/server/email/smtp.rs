use serde_json::json;

use super::Mailer;
use crate::fixture::*;

const MAX_MESSAGE: usize = 25 << 20;

#[tokio::test]
async fn each_recipient_gets_a_capture_and_sees_no_blind_copy() {
    let server = Fixture::start().await;
    let (first, second) = (server.endpoint().await, server.endpoint().await);
    let tagged = format!("{}+Run-1", first.to_uppercase());
    let mut mailer = Mailer::connect(&server).await;
    mailer.send(&[&tagged, &second, &second], "Subject: Hi\n\nHello").await;
    mailer.say("QUIT", "221").await;

    let address = format!("{first}+Run-1@mailhooks.cc");
    let mail = &server.requests(&first).await[0];
    let expected = json!({
        "kind": "email", "method": "EMAIL", "path": address, "contentType": "message/rfc822",
        "ip": "127.0.0.1", "body": "Subject: Hi\r\n\r\nHello\r\n", "size": 22,
    });
    assert_members(mail, expected);
    assert_members(&mail["email"], json!({ "tag": "Run-1", "auth": null, "spam": null }));
    let envelope = json!({
        "helo": "app.test", "envelopeFrom": "bounce@app.test", "envelopeTo": [address], "test": false,
    });
    assert_members(&mail["email"]["smtp"], envelope);
    assert_eq!(column(&server.requests(&second).await, "method"), json!(["EMAIL"]));
}

#[tokio::test]
async fn only_an_accounts_live_endpoint_is_a_recipient() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let sandbox = server.sandbox_endpoint(&server.agent().await).await;
    let expired =
        text(&server.create(json!({ "expiresAt": START + 1000 })).await.expect(200)["slug"]);
    server.advance_clock(SECOND * 2);
    let mut mailer = Mailer::connect(&server).await;
    mailer.say("AUTH PLAIN AGEAYg==", "235").await;
    mailer.say("MAIL FROM:<>", "250").await;
    for (address, reply) in [
        (format!("{slug}@example.test"), "550 5.7.1 This server relays nothing"),
        (format!("{slug}@sub.mailhooks.cc"), "550 5.7.1"),
        ("absent@mailhooks.cc".into(), "550 5.1.1"),
        (format!("{sandbox}@mailhooks.cc"), "550 5.2.1"),
        (format!("{expired}@mailhooks.cc"), "550 5.2.1"),
    ] {
        mailer.say(&format!("RCPT TO:<{address}>"), reply).await;
    }
    mailer.say("DATA", "503").await;
    for tag in 0..=100 {
        let reply = if tag < 100 { "250" } else { "452" };
        mailer.say(&format!("RCPT TO:<{slug}+{tag}@mailhooks.cc>"), reply).await;
    }
}

#[tokio::test]
async fn any_credentials_pass() {
    let server = Fixture::start().await;
    let mut mailer = Mailer::connect(&server).await;
    assert!(mailer.say("EHLO app.test", "250").await.contains("AUTH PLAIN LOGIN"));
    for (opening, answers) in
        [("PLAIN", 1), ("LOGIN", 2), ("login YQ==", 1), ("CRAM-MD5", 1), ("XOAUTH2 YQ==", 0)]
    {
        mailer.write(format!("AUTH {opening}\r\n")).await;
        for _ in 0..answers {
            mailer.expect("334").await;
            mailer.write("YQ==\r\n").await;
        }
        mailer.expect("235").await;
    }
    mailer.say("AUTH LOGIN", "334").await;
    mailer.say("*", "501").await;
    mailer.say("AUTH GSSAPI", "504").await;
}

#[tokio::test]
async fn a_mistake_is_answered_and_the_session_goes_on() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mut mailer = Mailer::connect(&server).await;
    for (line, reply) in [
        ("RCPT TO:<a@mailhooks.cc>", "503"),
        ("MAIL FROM:<unclosed", "501"),
        ("STARTTLS", "502"),
        ("", "500"),
        (&"x".repeat(20_000), "500 5.5.6"),
        ("MAIL FROM:<a@app.test>", "250"),
        ("MAIL FROM:<a@app.test>", "503"),
        ("RSET", "250"),
    ] {
        mailer.say(line, reply).await;
    }
    assert!(mailer.send(&[&slug], "Subject: Hi").await.starts_with("250"));
    mailer.say("POST / HTTP/1.1", "421").await;
    assert_eq!(mailer.reply().await, "");
}

#[tokio::test]
async fn pipelined_messages_are_unstuffed_and_half_a_message_is_not_kept() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mut quitter = Mailer::connect(&server).await;
    quitter.begin(&[&slug]).await;
    quitter.write("Subject: Half\r\n").await;
    drop(quitter);

    let mut mailer = Mailer::connect(&server).await;
    let opening = format!("MAIL FROM:<>\r\nRCPT TO:<{slug}@mailhooks.cc>\r\nDATA\r\n");
    let long = ".".repeat(30_000);
    mailer
        .write(format!("{opening}\r\n..\r\n..a\r\nb\n.\nc\r\n.\r\n{opening}\r\n.{long}\r\n.\r\n"))
        .await;
    for reply in ["250", "250", "354", "250"].repeat(2) {
        mailer.expect(reply).await;
    }
    let bodies = json!([format!("\r\n{long}\r\n"), "\r\n.\r\n.a\r\nb\n.\nc\r\n"]);
    assert_eq!(column(&server.requests(&slug).await, "body"), bodies);
}

#[tokio::test]
async fn a_message_past_the_advertised_size_is_refused() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let mut mailer = Mailer::connect(&server).await;
    assert!(mailer.say("EHLO app.test", "250").await.contains(&format!("SIZE {MAX_MESSAGE}\r\n")));
    mailer.say(&format!("MAIL FROM:<> SIZE={}", MAX_MESSAGE + 1), "552 5.3.4").await;
    mailer.begin(&[&slug]).await;
    mailer.write(vec![b'x'; MAX_MESSAGE - 1]).await;
    mailer.say("\r\n.", "552 5.3.4").await;

    let opening = |level| format!("Content-Type: multipart/mixed; boundary={level}\n\n--{level}\n");
    for message in [(0..22).map(opening).collect(), opening(0) + &"\nx\n--0\n".repeat(1000)] {
        assert!(mailer.send(&[&slug], message).await.starts_with("552"));
    }
    mailer.send(&[&slug], "Subject: Small").await;
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(["Subject: Small\r\n"]));
}

#[tokio::test]
async fn a_spent_quota_is_reported_to_the_sender() {
    let server = Fixture::with(|options| options.capture_quota = Some(1)).await;
    let (first, second) = (server.endpoint().await, server.endpoint().await);
    let reply = Mailer::connect(&server).await.send(&[&first, &second], "Subject: Hi").await;
    assert!(reply.starts_with("552 5.2.2") && reply.contains("captured for 1 of 2"), "{reply}");
    let test = server.call("POST /api/send-test-email", server.api_key(), json!({ "slug": first }));
    test.await.refused(409, "quota_exceeded");
}

#[tokio::test]
async fn connections_past_the_limit_are_turned_away() {
    let server = Fixture::start().await;
    let mut open = Vec::new();
    for _ in 0..128 {
        open.push(Mailer::connect(&server).await);
    }
    Mailer::dial(&server).await.expect("421").await;
    open[0].say("NOOP", "250").await;
}
