use std::{
    cell::RefCell,
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use futures_util::future::join_all;
use serde_json::json;
use webhooks_cc_local::{LocalServer, LocalServerOptions};

use crate::fixture::*;

async fn start(data: &Path) -> Fixture {
    Fixture::with(|options| {
        (options.data, options.start_time, options.frozen_clock) = (Some(data.into()), None, false);
    })
    .await
}

async fn refusal(data: &Path) -> String {
    let options = LocalServerOptions { data: Some(data.into()), ..Default::default() };
    LocalServer::start_with(options).await.unwrap_err().to_string()
}

#[tokio::test]
async fn a_restart_keeps_everything_and_the_file_holds_no_token() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("new folder/data.db");
    let server = start(&data).await;
    server.advance_clock(48 * HOUR);
    let (agent, slug) = (server.agent().await, server.endpoint().await);
    let attempt = server.attempt(&agent.claim_token, JANE).await;
    server.capture(&slug, "kept").await.expect(200);
    let (key, person) = (server.api_key().to_owned(), bearer_in(server.person_url()));
    let stopped_at = server.now();
    server.close().await;

    let stored = String::from_utf8_lossy(&fs::read(&data).unwrap()).into_owned();
    assert!(stored.contains("kept"));
    for token in [&key, &person, &agent.token, &agent.claim_token, &attempt.token] {
        assert!(!stored.contains(token));
    }
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&data.metadata().unwrap()) & 0o777, 0o600);

    let server = start(&data).await;
    assert_eq!((server.api_key(), bearer_in(server.person_url())), (key.as_str(), person));
    assert!(server.now() >= stopped_at);
    assert_eq!(column(&server.requests(&slug).await, "body"), json!(["kept"]));
    server.get(SANDBOX, &agent.token).await.expect(200);
    server.exchange(&agent.assertion).await.expect(200);
    server.approve(&attempt.code).await.unwrap();
}

#[tokio::test]
async fn a_file_that_is_in_use_foreign_or_newer_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let ours = folder.path().join("webhooks.db");
    assert!(refusal(&ours).await.contains("another server is using it"));
    server.close().await;
    rusqlite::Connection::open(&ours).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    assert!(refusal(&ours).await.contains("a newer release"));

    let (notes, database) = (folder.path().join("notes.txt"), folder.path().join("other.db"));
    fs::write(&notes, "Some notes.\n".repeat(50)).unwrap();
    rusqlite::Connection::open(&database).unwrap().execute_batch("CREATE TABLE t (c)").unwrap();
    for path in [notes, database] {
        let before = fs::read(&path).unwrap();
        assert!(refusal(&path).await.contains("holds something else"));
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

/// The test starts itself again, with this variable naming the data file, to have a server to kill.
const CHILD_DATA: &str = "WHK_TEST_CHILD_DATA";

#[tokio::test]
async fn an_acknowledged_capture_survives_a_kill() {
    if let Some(data) = std::env::var_os(CHILD_DATA) {
        let server = start(Path::new(&data)).await;
        println!("\nready {}/w/{}", server.webhook_url(), server.endpoint().await);
        // Its input closes if the parent dies first.
        std::io::stdin().lines().for_each(drop);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["an_acknowledged_capture_survives_a_kill", "--nocapture"])
        .env(CHILD_DATA, folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let url =
        lines.find_map(|line| Some(line.unwrap().strip_prefix("ready ")?.to_owned())).unwrap();

    let (http, acknowledged, child) =
        (http_client(), RefCell::new(Vec::new()), RefCell::new(child));
    let sender = async |sender: usize| {
        for body in (0..200).map(|n| format!("{sender}-{n}")) {
            let Ok(response) = http.post(&url).body(body.clone()).send().await else { break };
            assert_eq!(response.status(), 200);
            acknowledged.borrow_mut().push(json!(body));
            if acknowledged.borrow().len() == 300 {
                child.borrow_mut().kill().unwrap();
            }
        }
    };
    join_all((0..4).map(sender)).await;
    assert!(!child.into_inner().wait().unwrap().success());

    let server = start(folder.path()).await;
    let kept = column(&server.requests(url.rsplit('/').next().unwrap()).await, "body");
    for body in acknowledged.into_inner() {
        assert!(kept.as_array().unwrap().contains(&body), "{body} was lost");
    }
}
