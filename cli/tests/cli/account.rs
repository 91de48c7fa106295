use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::machine::{Machine, column, keys, server, text};

#[tokio::test]
async fn endpoints() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let created = machine.json("create 注文 --expires-in 1h --mock-status 202 --mock-header X-A:1");
    let slug = text(&created["slug"]);
    assert_eq!((&created["name"], &created["isEphemeral"]), (&json!("注文"), &json!(true)));
    assert_eq!(machine.json(&format!("get {slug}")), created);

    let updated =
        machine.json(&format!("update-endpoint {slug} --mock-body hi --mock-header x-a:2"));
    assert_eq!(
        updated["mockResponse"],
        json!({"status": 202, "body": "hi", "headers": {"x-a": "2"}})
    );
    let answer = machine.json(&format!("send {slug}"));
    assert_eq!(answer, json!({"status": 202, "statusText": "Accepted", "body": "hi"}));
    assert!(
        machine.json(&format!("update-endpoint {slug} --clear-mock"))["mockResponse"].is_null()
    );

    let url = text(&created["url"]);
    assert_eq!(
        machine.text("list"),
        format!("SLUG        NAME  TEAMS  URL\n{slug}  注文         {url}\n")
    );
    assert_eq!(machine.json(&format!("delete {slug} -f")), json!({ "deleted": slug }));
    assert_eq!(machine.text("list"), "No endpoints.\n");
}

#[tokio::test]
async fn deleting_asks_first() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let delete = format!("delete {}", machine.slug("create"));
    machine.error(&delete, 2, "usage");
    for (answer, exit, left) in [("", 2, 1), ("\n", 1, 1), ("n\n", 1, 1), (" Y\r\n", 0, 0)] {
        let typed = machine.home.path().join("typed");
        fs::write(&typed, answer).unwrap();
        let output =
            machine.command(&delete).stdin(fs::File::open(typed).unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(exit));
        assert_eq!(column(&machine.json("list")["owned"], "slug").len(), left);
    }
}

#[tokio::test]
async fn an_endpoint_is_created_with_its_signature_check_or_not_at_all() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    assert!(!machine.run("create --signing-provider nobody --signing-secret s").status.success());
    assert_eq!(machine.json("list")["owned"], json!([]));
    let created = machine.json("create --signing-provider github --signing-secret s");
    assert_eq!(
        (&created["signingProvider"], &created["hasSigningSecret"]),
        (&json!("github"), &json!(true))
    );
}

#[tokio::test]
async fn requests() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let slug = machine.slug("create");
    for body in ["apple", "pear", "pineapple"] {
        machine.json(&format!("send {slug} -d {body}"));
        server.advance_clock(Duration::from_secs(1));
    }
    let requests = |command: &str| machine.json(&format!("requests {command}"));
    let bodies = |result: &Value| column(&result["requests"], "body");

    let all = requests(&format!("list {slug}"));
    assert_eq!((bodies(&all).join(" "), &all["count"]), ("pineapple pear apple".into(), &json!(3)));
    let first = requests(&format!("list {slug} --limit 2 --cursor"));
    let second = requests(&format!("list {slug} --cursor {}", text(&first["nextCursor"])));
    assert_eq!((bodies(&second).join(" "), &second["nextCursor"]), ("apple".into(), &Value::Null));
    let pear = &all["requests"][1];
    assert_eq!(&requests(&format!("get {}", text(&pear["id"]))), pear);

    let found = requests("search -q APPLE --order asc --limit 1");
    assert_eq!((bodies(&found).join(" "), &found["total"]), ("apple".into(), &json!(2)));
    assert_eq!(
        requests(&format!("count --slug {slug} --method post --from 1h")),
        json!({"count": 3})
    );

    let har: Value =
        serde_json::from_str(&machine.text(&format!("requests export {slug} --format har")))
            .unwrap();
    assert_eq!(har["log"]["entries"].as_array().unwrap().len(), 3);
    requests(&format!("export {slug} --format curl --limit 1 -o again.sh"));
    let script = fs::read_to_string(machine.home.path().join("again.sh")).unwrap();
    assert!(script.contains("curl") && script.contains("pineapple") && !script.contains("pear"));

    let cleared = requests(&format!("clear {slug} -f --before {}", pear["receivedAt"]));
    assert_eq!(cleared, json!({"cleared": true, "slug": slug}));
    assert_eq!(bodies(&requests(&format!("list {slug}"))), ["pineapple", "pear"]);
}

#[tokio::test]
async fn teams_and_usage() {
    let server = server().await;
    let (owner, team) = (Machine::with_key(&server), server.create_team("Payments").unwrap());
    let api_key = server.api_key_for("member@example.com").unwrap();
    let member = Machine { api_key, ..Machine::at(server.base_url()) };
    assert_eq!(column(&owner.json("teams list"), "name"), ["Payments"]);
    owner.error("teams members nobody", 4, "not_found");

    for (verb, done) in [("decline", "declined"), ("accept", "accepted")] {
        let id = text(&owner.json("teams invite payments member@example.com")["id"]);
        assert_eq!(column(&member.json("teams invites"), "id"), [id.as_str()]);
        assert_eq!(member.json(&format!("teams {verb} {id}")), json!({done: true, "inviteId": id}));
    }
    assert!(owner.text(&format!("teams members {team}")).contains("member@example.com"));

    let slug = owner.slug("create");
    for (verb, shared) in [("share", true), ("unshare", false)] {
        let report =
            json!({"shared": shared, "slug": slug, "teamId": team, "teamName": "Payments"});
        assert_eq!(owner.json(&format!("teams {verb} {slug} --team PAYMENTS")), report);
        let seen = column(&member.json("list --team payments")["shared"], "slug");
        assert_eq!(seen.contains(&slug), shared);
    }

    owner.json(&format!("send {slug}"));
    let usage = owner.json("usage");
    assert_eq!(keys(&usage), ["used", "limit", "remaining", "plan", "periodEnd", "teams"]);
    assert_eq!((&usage["used"], &usage["teams"][0]["id"]), (&json!(1), &json!(team)));
}
