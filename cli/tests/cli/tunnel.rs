use std::fs;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use webhooks_cc::{Request, TunnelTarget};
use webhooks_cc_local::LocalServer;

use crate::machine::{Machine, column, server, text};
use crate::send::newest;

/// A second endpoint plays the developer's own server: its slug, and the tunnel's target.
pub fn receiver(server: &LocalServer, machine: &Machine) -> (String, String) {
    let (slug, port) = (machine.slug("create"), server.webhook_url().rsplit(':').next().unwrap());
    (slug.clone(), format!("{port}/w/{slug}"))
}

#[tokio::test]
async fn forwards_exact_bytes_with_the_path_and_without_credentials() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let (received, target) = receiver(&server, &machine);
    let mut tunnel = machine.start(&format!("tunnel {target} -H X-Api-Key:mine"));
    let started = tunnel.line();
    assert_eq!(started["target"], format!("http://localhost:{target}"));

    fs::write(machine.home.path().join("body"), b"\xff\xfe\0").unwrap();
    let headers = "-H Cookie:a -H CF-Worker:b -H X-Api-Key:theirs -H X-Kept:c";
    machine.json(&format!(
        "send-to {}/a%20b/c?q=1+2 -d @body {headers}",
        text(&started["webhook_url"])
    ));
    let line = tunnel.line();
    assert_eq!(
        [&line["event"], &line["status"], &line["success"]],
        [&json!("forwarded"), &json!(200), &json!(true)]
    );

    let (sent, got) = (newest(&machine, &text(&started["slug"])), newest(&machine, &received));
    assert_eq!(
        [&got["bodyRaw"], &got["headers"]["x-api-key"], &got["headers"]["x-kept"]],
        ["//4A", "mine", "c"]
    );
    assert_eq!((&got["path"], &got["queryParams"]), (&sent["path"], &json!({"q": "1 2"})));
    assert!(got["headers"]["cookie"].is_null() && got["headers"]["cf-worker"].is_null());

    let kept = json!({"event": "endpoint_kept", "slug": started["slug"]});
    assert_eq!((tunnel.signal(Signal::INT).line(), tunnel.exit()), (kept, 0));
}

#[tokio::test]
async fn after_a_silent_stall_it_says_so_and_delivers_what_it_missed_once_and_in_order() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let (received, target) = receiver(&server, &machine);
    let mut tunnel = machine.start(&format!("tunnel {target}"));
    let url = text(&tunnel.line()["webhook_url"]);
    let send = |path: &str| {
        server.advance_clock(Duration::from_millis(5));
        machine.json(&format!("send-to {url}{path}"));
    };
    send("/0");
    assert_eq!(tunnel.line()["path"], "/0");
    let opened = async {
        while server.open_streams() == 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(90), opened).await.unwrap();

    server.stall_streams();
    ["/1", "/2", "/3"].into_iter().for_each(send);
    assert_eq!(tunnel.line()["event"], "reconnecting");
    let (mut paths, mut is_back) = (Vec::new(), false);
    while paths.len() < 3 || !is_back {
        let line = tunnel.line();
        is_back |= line["event"] == "reconnected";
        paths.extend(line["path"].as_str().map(str::to_owned));
    }
    assert_eq!(paths, ["/1", "/2", "/3"]);
    send("/4");
    while tunnel.line()["path"] != "/4" {}
    let mut got = column(&machine.json(&format!("requests list {received}"))["requests"], "path");
    got.sort();
    assert_eq!(got, ["/0", "/1", "/2", "/3", "/4"]);
}

#[tokio::test]
async fn goes_on_when_the_target_fails_and_deletes_only_its_own_ephemeral_endpoint() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let existing = machine.slug("create");
    for flags in ["-e".to_owned(), format!("-e --endpoint {existing}")] {
        let mut tunnel = machine.start(&format!("tunnel {port} {flags}"));
        let slug = text(&tunnel.line()["slug"]);
        for _ in 0..2 {
            machine.json(&format!("send {slug}"));
            drop(listener.accept().unwrap());
            let line = tunnel.line();
            assert!(
                line["success"] == false && line["status"].is_null() && line["error"].is_string()
            );
        }
        assert_eq!(tunnel.signal(Signal::TERM).exit(), 0);
        assert_eq!(column(&machine.json("list")["owned"], "slug"), [existing.as_str()]);
    }
}

#[test]
fn a_captures_path_stays_under_the_targets() {
    let url = |target: &str, path: &str| {
        let capture = Request { method: "POST".into(), path: path.into(), ..Default::default() };
        target
            .parse::<TunnelTarget>()
            .unwrap()
            .request_for(&capture)
            .map(|request| request.url)
            .ok()
    };
    assert_eq!(url("3000/hooks", "/").unwrap(), "http://localhost:3000/hooks");
    assert_eq!(url("3000/hooks/", "/a?b#c").unwrap(), "http://localhost:3000/hooks/a%3Fb%23c");
    assert_eq!(url("3000", "//example.com/a").unwrap(), "http://localhost:3000//example.com/a");
    assert_eq!(
        url("3000", r"/50%off/a%41\b").unwrap(),
        "http://localhost:3000/50%25off/a%2541%5Cb"
    );
    for path in ["/../admin", "/%2e%2e/admin", "/a/../../hooksmith", r"/..\admin"] {
        assert_eq!(url("3000/hooks", path), None, "{path}");
    }
}

#[tokio::test]
async fn listen_prints_each_capture_until_the_endpoint_is_deleted() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let slug = machine.slug("create");
    let mut listen = machine.start(&format!("listen {slug} --since 1h"));
    for body in ["one", "two"] {
        machine.json(&format!("send {slug} -d {body}"));
        assert_eq!(listen.line()["body"], body);
    }
    machine.json(&format!("delete {slug} -f"));
    assert_eq!((listen.line(), listen.exit()), (json!({"event": "endpoint_deleted"}), 0));
    machine.error(&format!("listen {slug}"), 4, "not_found");
}
