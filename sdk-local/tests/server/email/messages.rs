use serde_json::json;

use super::{Mailer, captured};
use crate::fixture::*;

#[tokio::test]
async fn a_multipart_message_is_decoded() {
    let mail = captured(
        r#"From: =?utf-8?B?Wm/Dqw==?= <zoe@app.test>
To: "Doe, Jane" <jane@a.test>, bob@a.test
Cc: Team: kim@a.test;
Subject: =?iso-8859-1?Q?Best=E4tigen?=
 =?utf-8?B?IOKckw==?=
Date: Sat, 10 Oct 2026 14:00:00 +0200
Message-ID: <1@app.test>
Received: one
Received: two
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: base64

WW91ciBjb2RlIGlzIDQ4MiA5MTMg4pyT
--inner
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

<a href=3D"https://app.test/confirm?user=3D7&amp;tok=
en=3Dabc">Confirm</a>
--inner--
--outer
Content-Type: application/pdf
Content-Disposition: attachment; filename*=utf-8''re%C3%A7u.pdf
Content-Transfer-Encoding: base64

JVBERi0=
--outer--"#,
    )
    .await;
    let mailbox = |name: Option<&str>, address| json!({ "name": name, "address": address });
    let expected = json!({
        "subject": "Bestätigen ✓",
        "from": [mailbox(Some("Zoë"), "zoe@app.test")],
        "to": [mailbox(Some("Doe, Jane"), "jane@a.test"), mailbox(None, "bob@a.test")],
        "cc": [mailbox(None, "kim@a.test")],
        "date": "2026-10-10T14:00:00+02:00",
        "messageId": "1@app.test",
        "text": "Your code is 482 913 ✓",
        "textFromHtml": false,
        "attachments": [{
            "filename": "reçu.pdf", "contentType": "application/pdf", "size": 5,
            "contentId": null, "inline": false,
        }],
    });
    assert_members(&mail["email"], expected);
    assert_eq!(mail["headers"]["received"], "one\ntwo");
    assert_eq!(mail["extracts"]["codes"], json!(["482913"]));
    assert_eq!(mail["extracts"]["links"][0]["url"], "https://app.test/confirm?user=7&token=abc");
}

#[tokio::test]
async fn other_charsets_are_read_and_their_bytes_kept() {
    for (charset, bytes, text) in [
        ("windows-1252", &b"\x80 caf\xe9"[..], "€ café"),
        ("koi8-r", b"\xcb\xcf\xc4", "код"),
        ("Shift_JIS", b"\x94\x46\x8f\xd8", "認証"),
    ] {
        let head = format!("Content-Type: text/plain; charset={charset}\n\n");
        let mail = captured([head.as_bytes(), bytes].concat()).await;
        assert_eq!(mail["email"]["text"], format!("{text}\r\n"));
        assert!(mail["bodyRaw"].is_string());
    }
}

#[tokio::test]
async fn html_alone_gives_text_too() {
    let mail = captured("Content-Type: text/html\n\n<p>Code<table><td>482913</table>").await;
    assert_members(&mail["email"], json!({ "text": "Code\n482913", "textFromHtml": true }));
    assert_eq!(mail["extracts"]["codes"], json!(["482913"]));
}

#[tokio::test]
async fn an_attached_message_is_listed_and_not_opened() {
    let nested = "Content-Type: message/rfc822\n\n".repeat(5000) + "Subject: Deep\n\nCode: 4829";
    let parts = [
        "\nSee below".into(),
        "Content-Type: image/png\nContent-ID: <logo>\n\npng".into(),
        "Content-Type: text/plain; name=a.txt\n\nnotes".into(),
        format!(
            "Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n{nested}"
        ),
    ];
    let body = parts.map(|part| format!("--b \n{part}\n")).concat();
    let mail = captured(format!("Content-Type: multipart/mixed; boundary=b\n\n{body}--b--")).await;
    let files = &mail["email"]["attachments"];
    assert_eq!(mail["email"]["text"], "See below");
    assert_eq!(column(files, "contentType"), json!(["image/png", "text/plain", "message/rfc822"]));
    assert_eq!(column(files, "inline"), json!([true, false, false]));
}

#[tokio::test]
async fn a_multipart_without_its_boundaries_is_still_read() {
    let head = "Content-Type: multipart/mixed; boundary=b\n\n";
    for (body, is_malformed) in [("Hi", true), ("--b\nContent-Type: text/plain\n\nHi", false)] {
        let mail = captured(format!("{head}{body}")).await;
        assert_members(&mail["email"], json!({ "text": "Hi\r\n", "parseError": is_malformed }));
    }
}

#[tokio::test]
async fn any_arrangement_of_parts_is_captured() {
    let pieces = [
        "Content-Type: multipart/mixed; boundary=a\n",
        "Content-Type: multipart/digest; boundary=\"\"\n",
        "Content-Type: message/rfc822\n",
        "Content-Type: text/html; charset=utf-16\n",
        "Content-Transfer-Encoding: base64\n",
        "Subject: =?utf-8?q?=",
        "--a\n",
        "--a--\n",
        "--\n",
        "\n",
        "\n",
        " ",
        "é=",
    ];
    let server = Fixture::start().await;
    let (slug, mut mailer) = (server.endpoint().await, Mailer::connect(&server).await);
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..300 {
        let message: String =
            (0..random.usize(..16)).map(|_| random.choice(pieces).unwrap()).collect();
        assert!(mailer.send(&[&slug], &message).await.starts_with("250"), "{message:?}");
    }
}

#[tokio::test]
async fn what_a_quick_script_sends_is_read() {
    for (message, subject) in [
        ("Subject: Hi\nYour code is 4829", json!("Hi")),
        ("\u{feff}Subject: Hé\n\nYour code is 4829", json!("Hé")),
        ("From a@b.test Sat Oct 10 12:00:00 2026\nSubject: Hi\n\nYour code is 4829", json!("Hi")),
        ("Content-Type: text\n\nYour code is 4829", json!(null)),
        ("Your code is 4829", json!(null)),
    ] {
        let mail = captured(message).await;
        let expected = json!({ "subject": subject, "text": "Your code is 4829\r\n" });
        assert_members(&mail["email"], expected);
    }
}

#[tokio::test]
async fn a_large_message_is_cut_and_says_so() {
    let to = ["a@b.test"; 101].join(",");
    let head = format!("To: {to}\nContent-Type: text/plain; charset=utf-8\n");
    let mail = captured(format!("{head}\n{}", "€".repeat(400_000))).await;
    let email = &mail["email"];
    assert_eq!(mail["body"], head.replace('\n', "\r\n"));
    assert_eq!(text(&email["text"]), "€".repeat((256 << 10) / 3));
    assert_eq!(email["to"].as_array().unwrap().len(), 100);
    let cut = json!({ "raw": true, "text": true, "addresses": true, "html": false });
    assert_members(&email["truncated"], cut);
}
