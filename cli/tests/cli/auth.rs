use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::{Value, json};
use webhooks_cc_local::{Fault, LocalServer};

use crate::machine::{Machine, keys, server, text};

async fn log_in(machine: &Machine, server: &LocalServer) {
    let mut login = machine.start(&format!("auth login --api-url {}", server.base_url()));
    let pending = login.line();
    assert_eq!(pending["verification_uri"], format!("{}/cli/verify", server.base_url()));
    server.approve(&text(&pending["user_code"]).to_lowercase()).await.unwrap();
    let success = json!({"status": "success", "email": server.person_email()});
    assert_eq!((login.line(), login.exit()), (success, 0));
}

fn write_token_file(machine: &Machine, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(machine.settings_file("")).unwrap();
    fs::write(machine.settings_file("token.json"), bytes).unwrap();
}

#[tokio::test]
async fn login_status_and_logout() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    assert_eq!(machine.json("auth status"), json!({"logged_in": false}));
    machine.error("list", 3, "not_logged_in");
    machine.connect(&server).await;

    let fault =
        Fault { path: "/api/auth/device-poll".into(), status: Some(503), ..Default::default() };
    server.inject_fault(fault).unwrap();
    log_in(&machine, &server).await;
    let mode =
        |name| fs::metadata(machine.settings_file(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("token.json"), mode("")), (0o600, 0o700));
    let status = machine.json("auth status");
    assert_eq!(
        (keys(&status), &status["via"]),
        (vec!["logged_in", "via", "email", "user_id"], &json!("login"))
    );
    assert_eq!(machine.json("auth login")["status"], "already_logged_in");
    machine.json("create");

    assert_eq!(machine.json("auth logout"), json!({"status": "logged_out"}));
    assert!(!machine.settings_file("token.json").exists());
    let status = machine.json("auth status");
    let members =
        ["logged_in", "via", "email", "registration_id", "connection_expires", "credential_file"];
    assert_eq!((keys(&status), &status["via"]), (members.to_vec(), &json!("agent")));
}

#[tokio::test]
async fn a_login_goes_only_to_the_server_that_issued_it() {
    let (first, second) = (server().await, server().await);
    let machine = Machine::at(second.base_url());
    let hosted = json!({"access_token": "whcc_hosted", "user_id": "1", "email": "a@example.com"});
    write_token_file(&machine, format!("\u{feff}{hosted}\r\n"));
    log_in(&machine, &first).await;
    machine.error("list", 3, "not_logged_in");
    assert_eq!(second.calls().route("GET /api/endpoints"), 0);

    log_in(&machine, &second).await;
    machine.json("list");
    machine.json("auth logout");
    machine.json(&format!("list --api-url {}/", first.base_url()));
    let file: Value =
        serde_json::from_slice(&fs::read(machine.settings_file("token.json")).unwrap()).unwrap();
    assert_eq!(file["access_token"], "whcc_hosted");
}

#[tokio::test]
async fn a_damaged_token_file_breaks_nothing() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    machine.connect(&server).await;
    for damage in [&b""[..], b"{\"access_token\":", b"[]", b"{\"access_token\":7}", b"\xff\xfe"] {
        write_token_file(&machine, damage);
        assert_eq!(machine.json("auth status")["via"], "agent");
        machine.json("list");
        machine.json("auth logout");
    }
    write_token_file(&machine, "{");
    log_in(&machine, &server).await;
}

#[tokio::test]
async fn an_expired_code_fails_and_an_expired_key_is_replaced() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let mut login = machine.start("auth login");
    let code = text(&login.line()["user_code"]);
    server.advance_clock(Duration::from_secs(16 * 60));
    assert_eq!((login.line(), login.exit()), (json!({"status": "expired"}), 1));
    server.approve(&code).await.unwrap_err();

    log_in(&machine, &server).await;
    server.advance_clock(Duration::from_secs(91 * 24 * 3600));
    machine.error("list", 3, "unauthorized");
    log_in(&machine, &server).await;
    machine.json("list");
}

#[tokio::test]
async fn an_identity_assertion_connects_at_once_or_after_the_owner_s_approval() {
    let server = server().await;
    let (machine, provider) = (Machine::at(server.base_url()), server.identity_provider().unwrap());
    let save_assertion = |email| {
        let assertion = provider.mint(email, Default::default()).unwrap();
        let text = format!("\u{feff}{}\r\n", assertion.expose());
        std::fs::write(machine.home.path().join("id.jwt"), text).unwrap();
    };
    let pasted = provider.mint("new@example.com", Default::default()).unwrap();
    let refusal = machine.error(&format!("auth assert {}", pasted.expose()), 2, "usage");
    assert!(!refusal.to_string().contains("eyJ"), "{refusal}");

    save_assertion("new@example.com");
    assert_eq!(machine.json("auth assert id.jwt")["email"], "new@example.com");
    machine.json("usage");
    assert!(machine.text("auth logout").contains("still use the connection"));

    save_assertion(server.person_email());
    let mut waiting = machine.start("auth assert id.jwt");
    server.approve(waiting.line()["user_code"].as_str().unwrap()).await.unwrap();
    assert_eq!(waiting.line()["status"], "claimed");
    assert_eq!(waiting.exit(), 0);
}
