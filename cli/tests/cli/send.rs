use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::machine::{Machine, keys, server, text};

pub fn newest(machine: &Machine, slug: &str) -> Value {
    machine.json(&format!("requests list {slug} --limit 1"))["requests"][0].take()
}

#[tokio::test]
async fn a_file_is_sent_and_replayed_byte_for_byte() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let (slug, receiver) = (machine.slug("create"), machine.json("create"));
    fs::write(machine.home.path().join("body"), b"\xff\xfe\0").unwrap();
    machine.json(&format!("send {slug} --method put -H X-Trace:7 -d @body"));

    let id = text(&newest(&machine, &slug)["id"]);
    let answer = machine.json(&format!("replay {id} --to {}", text(&receiver["url"])));
    assert_eq!(keys(&answer), ["status", "statusText", "duration_ms", "bodySize"]);
    let replayed = newest(&machine, &text(&receiver["slug"]));
    assert_eq!(
        [&replayed["method"], &replayed["bodyRaw"], &replayed["headers"]["x-trace"]],
        ["PUT", "//4A", "7"]
    );

    fs::write(machine.home.path().join("body"), vec![0; (10 << 20) + 1]).unwrap();
    let error = machine.error(&format!("send {slug} -d @body"), 2, "usage");
    assert_eq!(error["message"], "body is larger than 10 MiB");
}

#[tokio::test]
async fn signed_sends_verify_and_a_replay_can_be_signed_again() {
    let server = server().await;
    let (machine, stranger) = (Machine::with_key(&server), Machine::at(server.base_url()));
    let endpoint = machine.json("create");
    let (slug, url) = (text(&endpoint["slug"]), text(&endpoint["url"]));
    stranger
        .json(&format!("send-to {url} --provider stripe --secret one --set data.object.amount=5"));
    let capture = newest(&machine, &slug);
    let body: Value = serde_json::from_str(&text(&capture["body"])).unwrap();
    assert_eq!(body["data"]["object"]["amount"], 5);

    let verify =
        |id: &Value, secret| format!("verify {} --provider stripe --secret {secret}", text(id));
    assert_eq!(machine.json(&verify(&capture["id"], "one"))["valid"], true);
    let error = machine.error(&verify(&capture["id"], "two"), 1, "error");
    assert!(text(&error["message"]).contains("does not match"));

    server.advance_clock(Duration::from_secs(1));
    machine.json(&format!(
        "replay {} --to {url} --provider stripe --secret two",
        text(&capture["id"])
    ));
    assert_eq!(machine.json(&verify(&newest(&machine, &slug)["id"], "two"))["valid"], true);
}

#[tokio::test]
async fn a_body_is_verified_without_a_server_and_expires() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let slug = machine.slug("create");
    machine
        .json(&format!("send {slug} --provider stripe --secret s -d {{}} --timestamp 1700000000"));
    let signature = text(&newest(&machine, &slug)["headers"]["stripe-signature"]);
    server.close().await;

    let verify =
        format!("verify --provider stripe --secret s -d {{}} -H Stripe-Signature:{signature}");
    let output = machine.run(&format!("{verify} --json"));
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["reason"], "too_old");
    assert_eq!(machine.json(&format!("{verify} --ignore-age"))["valid"], json!(true));
}

#[test]
fn a_secret_in_the_environment_is_never_shown() {
    let machine = Machine::at("");
    for command in ["send", "verify", "create"] {
        let mut help = machine.command(&format!("{command} --help"));
        let help =
            String::from_utf8(help.env("WHK_SIGNING_SECRET", "hush").output().unwrap().stdout)
                .unwrap();
        assert!(help.contains("WHK_SIGNING_SECRET") && !help.contains("hush"));
    }
}

#[tokio::test]
async fn a_file_can_be_a_mock_s_body_or_an_edited_sample() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    std::fs::write(machine.home.path().join("a.json"), r#"{"a":1}"#).unwrap();
    let slug = machine.slug("create --mock-body @a.json");
    let answer =
        machine.json(&format!("send {slug} -d @a.json --provider stripe --secret s --set b=2"));
    assert_eq!(answer["body"], r#"{"a":1}"#);
    assert_eq!(newest(&machine, &slug)["body"], r#"{"a":1,"b":2}"#);
}
