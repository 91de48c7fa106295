use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::machine::{Machine, column, keys, server, text};

#[tokio::test]
async fn from_no_key_to_a_captured_webhook() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let endpoint = machine.json("sandbox create");
    let slug = text(&endpoint["slug"]);
    assert_eq!(endpoint["url"], format!("{}/w/{slug}", server.webhook_url()));
    assert_eq!(endpoint["sandbox"]["budget"], json!({"used": 0, "limit": 100}));

    let mut waiting = machine.command(&format!("sandbox wait {slug} --json"));
    let waiting = waiting.stdout(Stdio::piped()).spawn().unwrap();
    machine.json(&format!("send {slug} -d one"));
    let first =
        serde_json::from_slice::<serde_json::Value>(&waiting.wait_with_output().unwrap().stdout)
            .unwrap();
    assert_eq!(first["body"], "one");
    assert_eq!(machine.json(&format!("sandbox request {}", text(&first["id"]))), first);

    server.advance_clock(Duration::from_secs(1));
    machine.json(&format!("send {slug} -d two"));
    let bodies = |command: &str| column(&machine.json(&format!("sandbox {command}")), "body");
    assert_eq!(bodies(&format!("wait {slug} --count 2")), ["one", "two"]);
    assert_eq!(bodies(&format!("requests {slug}")), ["two", "one"]);
    assert_eq!(bodies(&format!("requests {slug} --limit 1")), ["two"]);
    let later = first["receivedAt"].as_i64().unwrap() + 1;
    assert_eq!(bodies(&format!("requests {slug} --since {later}")), ["two"]);

    assert_eq!(machine.json(&format!("sandbox get {slug}"))["requestCount"], 2);
    let listed = machine.json("sandbox list");
    assert_eq!(keys(&listed), ["endpoints", "sandbox"]);
    assert_eq!(column(&listed["endpoints"], "slug"), [slug.as_str()]);
    assert!(machine.text("sandbox list").contains("2 of 100 captures"));
    let deleted = machine.json(&format!("sandbox delete {slug}"));
    assert_eq!(deleted, json!({"status": "deleted", "slug": slug}));
    machine.error(&format!("sandbox get {slug}"), 4, "not_found");
}

#[tokio::test]
async fn only_create_registers() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    assert_eq!(machine.json("sandbox list"), json!({"endpoints": [], "sandbox": null}));
    for command in ["get", "delete", "requests", "request", "wait"] {
        let error = machine.error(&format!("sandbox {command} abc"), 3, "not_logged_in");
        assert!(text(&error["message"]).starts_with("no_sandbox:"));
    }
    assert_eq!(server.calls().registrations(), 0);
}

#[tokio::test]
async fn thirty_two_cold_starts_make_one_registration_and_one_exchange() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let start = |_| {
        let mut command = machine.command("sandbox create --json");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let processes: Vec<_> = (0..32).map(start).collect();
    let outputs = processes.into_iter().map(|process| process.wait_with_output().unwrap());
    let (created, refused): (Vec<_>, Vec<_>) = outputs.partition(|output| output.status.success());
    assert_eq!(created.len(), 3);
    for output in refused {
        assert!(String::from_utf8(output.stderr).unwrap().contains("sandbox_endpoint_limit"));
    }
    assert_eq!((server.calls().registrations(), server.calls().exchanges()), (1, 1));
}

#[tokio::test]
async fn create_registers_again_when_the_saved_sandbox_is_gone() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    machine.json("sandbox create");
    server.advance_clock(Duration::from_secs(25 * 3600));
    let slug = machine.slug("sandbox create");
    assert_eq!(server.calls().registrations(), 2);
    assert_eq!(column(&machine.json("sandbox list")["endpoints"], "slug"), [slug]);
}

#[tokio::test]
async fn a_wait_that_runs_out_exits_8() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let slug = machine.slug("sandbox create");
    let error = machine.error(&format!("sandbox wait {slug} --timeout 50ms"), 8, "timeout");
    assert!(text(&error["message"]).starts_with("timeout:"));
}

#[tokio::test]
async fn connect_status_and_forget() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let nothing = json!({
        "issuer": server.base_url(),
        "credential_file": machine.settings_file("agent.json"),
        "logged_in": false,
        "regular_commands": "none",
        "claimed": null,
        "sandbox": null,
    });
    assert_eq!(machine.json("sandbox status"), nothing);

    machine.json("sandbox create");
    let mut claimed = machine.connect(&server).await;
    assert_eq!(claimed.as_object_mut().unwrap().shift_remove("status").unwrap(), "claimed");
    let summary =
        ["registration_id", "assertion_expires", "email", "scope", "client_name", "saved_at"];
    assert_eq!(keys(&claimed), summary);
    assert_eq!(claimed["client_name"], "whk-cli");
    let status = machine.json("sandbox status");
    assert_eq!((&status["claimed"], &status["regular_commands"]), (&claimed, &json!("agent")));
    assert_eq!(machine.json("list"), json!({"owned": [], "shared": []}));

    let again = format!("sandbox connect --email {}", server.person_email().to_uppercase());
    assert_eq!(machine.json(&again)["status"], "already_connected");
    let other = machine.start("sandbox connect --email other@example.com").line();
    assert_eq!(
        (&other["status"], &other["email"]),
        (&json!("pending"), &json!("other@example.com"))
    );

    machine.error("sandbox forget", 2, "usage");
    machine.error("sandbox forget --all --sandbox", 2, "usage");
    let forgotten = machine.json("sandbox forget --sandbox");
    assert_eq!(forgotten, json!({"status": "forgotten", "removed": ["sandbox"]}));
    assert_eq!(machine.json("sandbox forget --all")["removed"], json!(["claimed"]));
    assert_eq!(machine.json("sandbox status"), nothing);
}

#[tokio::test]
async fn a_disconnected_agent_is_told_so_and_can_connect_again() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    server.disconnect(&text(&machine.connect(&server).await["registration_id"])).unwrap();
    server.disconnect(&text(&machine.connect(&server).await["registration_id"])).unwrap();
    machine.error("list", 3, "connection_revoked");
    machine.error("list", 3, "not_logged_in");
}

#[tokio::test]
async fn connect_says_how_it_ended() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    for (status, flag, exit) in
        [("declined", "", 1), ("timeout", "--timeout 50ms", 8), ("expired", "", 1)]
    {
        let email = server.person_email();
        let mut connect = machine.start(&format!("sandbox connect --email {email} {flag}"));
        let pending = connect.line();
        let members =
            ["status", "registration_id", "verification_uri", "user_code", "expires_at", "email"];
        assert_eq!(keys(&pending), members);
        match status {
            "declined" => server.decline(&text(&pending["user_code"])).await.unwrap(),
            "expired" => server.advance_clock(Duration::from_secs(16 * 60)),
            _ => {}
        }
        let ending = json!({"status": status, "registration_id": pending["registration_id"]});
        assert_eq!((connect.line(), connect.exit()), (ending, exit));
    }
}
