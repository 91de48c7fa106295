use std::process::Stdio;

use serde_json::json;
use webhooks_cc_local::{DropPoint, Fault};

use crate::machine::{Machine, server, text};

#[tokio::test]
async fn each_refusal_has_its_exit_status() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let fault = Fault { path: "/api/endpoints".into(), ..Default::default() };
    for (status, exit, code) in [
        (400, 1, "bad_request"),
        (409, 1, "bad_request"),
        (401, 3, "unauthorized"),
        (404, 4, "not_found"),
        (410, 4, "not_found"),
        (402, 5, "forbidden"),
        (403, 5, "forbidden"),
        (429, 6, "rate_limited"),
        (408, 7, "request_timeout"),
        (503, 7, "server_error"),
    ] {
        let headers = [("retry-after".into(), "7".into())].into();
        server.inject_fault(Fault { status: Some(status), headers, ..fault.clone() }).unwrap();
        let error = machine.error("list", exit, code);
        assert_eq!((&error["status"], &error["retryAfter"]), (&json!(status), &json!(7)));
        assert!(error["hint"].is_string());
    }
    server.inject_fault(Fault { drop: Some(DropPoint::BeforeHandling), ..fault }).unwrap();
    machine.error("list", 7, "network_error");
}

#[tokio::test]
async fn bad_arguments_exit_2_and_name_the_cause() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    for (arguments, cause) in [
        ("frobnicate", "frobnicate"),
        ("sandbox wait abc --count 26", "--count"),
        ("sandbox wait abc --timeout soon", "--timeout"),
        ("get ../abc", "slug"),
        ("list --api-url localhost", "base URL"),
        ("update-endpoint abc", "--name"),
        ("create --signing-secret s", "--signing-provider"),
        ("send abc --secret s", "--provider"),
        ("send abc -H nameless", "Name: value"),
        ("send abc -d @absent.json", "absent.json"),
        ("tunnel 70000", "65535"),
    ] {
        let error = machine.error(arguments, 2, "usage");
        assert!(text(&error["message"]).contains(cause), "{error}");
        let for_people = machine.run(arguments);
        assert_eq!((for_people.status.code(), for_people.stdout.len()), (Some(2), 0));
        assert!(for_people.stderr.starts_with(b"error: "));
    }
}

#[test]
fn a_closed_stdout_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let machine = Machine::at("");
    let output =
        machine.command("providers").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[tokio::test]
async fn a_capture_cannot_drive_the_terminal() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let slug = machine.slug("create");
    machine.json(&format!("send {slug} -d a\u{1b}[2Jb\u{202e}"));
    let id = text(&machine.json(&format!("requests list {slug}"))["requests"][0]["id"]);

    let show = |flag: &str| {
        let mut command = machine.command(&format!("requests get {id} {flag}"));
        String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap()
    };
    assert!(show("").contains("\u{1b}[1m") && show("").contains(r"a\u{1b}[2Jb\u{202e}"));
    assert!(!show("--no-color").contains('\u{1b}'));
    assert!(!machine.text(&format!("requests get {id}")).contains('\u{1b}'));
}

#[test]
fn help_and_completions_need_no_server() {
    let machine = Machine::at("");
    assert!(machine.text("").contains("whk sandbox create"));
    assert_eq!(machine.text("--nogui"), machine.text(""));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(machine.text(&format!("completions {shell}")).contains("update-endpoint"));
    }
}
