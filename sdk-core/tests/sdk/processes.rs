//! Several programs on one credential file.

use std::{
    collections::HashSet,
    pin::pin,
    process::Stdio,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use webhooks_cc::credentials::SlotName::{Claimed, Sandbox};
use webhooks_cc_local::Fault;

use crate::{
    credential_file::slot,
    harness::{HOUR, World, child_arguments, fault, outcome, until},
};

async fn run_together(world: &World, role: &str, count: usize) -> HashSet<String> {
    let children: Vec<_> = (0..count).map(|_| world.child(role).spawn().unwrap()).collect();
    let outcomes = join_all(children.into_iter().map(outcome)).await;
    outcomes.into_iter().map(|(result, _)| result).collect()
}

async fn read_until(child: &mut Child, word: &str) {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    while !lines.next_line().await.unwrap().unwrap().ends_with(word) {}
}

#[tokio::test]
async fn thirty_two_cold_starts_make_one_registration_and_one_exchange() {
    let world = World::start().await;
    assert_eq!(run_together(&world, "open_sandbox", 32).await.len(), 1);
    let calls = world.server.calls();
    assert_eq!((calls.registrations(), calls.exchanges()), (1, 1));
}

#[tokio::test]
async fn processes_whose_token_has_died_make_one_exchange() {
    let world = World::start().await;
    world.sandbox().await;
    world.edit_slot(Sandbox, json!({"access_token": "whcc_no_longer_valid"}));
    assert_eq!(run_together(&world, "open_sandbox", 16).await.len(), 1);
    assert_eq!(world.server.calls().exchanges(), 2);
}

#[tokio::test]
async fn overlapping_writes_lose_no_slot() {
    let world = World::start().await;
    let issuers = run_together(&world, "save_own_issuer", 12).await;
    assert_eq!(issuers.len(), 12);
    assert!(issuers.iter().all(|issuer| world.store().load(issuer, Claimed).is_some()));
}

#[tokio::test]
async fn a_writer_killed_at_any_moment_leaves_a_whole_file() {
    let world = World::start().await;
    world.store().save("https://kept.example", Claimed, slot("kept"), None);
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        let mut writer = world.child("write_until_killed").spawn().unwrap();
        read_until(&mut writer, "wrote").await;
        // Reading meanwhile picks the moment, and checks that readers see no part of a write.
        for _ in 0..random.u32(..30) {
            assert!(world.store().load("https://kept.example", Claimed).is_some());
        }
        writer.kill().await.unwrap();
        assert!(world.store().load("https://kept.example", Claimed).is_some());
        assert!(world.store().load("https://busy.example", Sandbox).is_some());
    }
}

/// A process that holds the sandbox slot's lock while it waits for a challenge that never comes.
async fn stuck_registrant(world: &World) -> Child {
    let path = "/api/agent/identity/challenge";
    world.inject(Fault { delay: Some(HOUR), ..fault(path) });
    let child = world.child("open_sandbox").spawn().unwrap();
    until(|| world.server.calls().route(&format!("POST {path}")) == 1).await;
    child
}

#[tokio::test]
async fn a_killed_lock_holder_delays_nobody() {
    let world = World::start().await;
    stuck_registrant(&world).await.kill().await.unwrap();
    let opened = tokio::time::timeout(Duration::from_secs(25), world.sandbox()).await;
    assert!(opened.is_ok());
}

#[tokio::test]
async fn a_stuck_registrant_is_passed_after_thirty_seconds() {
    let world = World::start().await;
    let _stuck = stuck_registrant(&world).await;
    let mut opening = pin!(world.sandbox());
    tokio::time::pause();
    assert!(tokio::time::timeout(Duration::from_secs(29), &mut opening).await.is_err());
    assert_eq!(world.server.calls().route("POST /api/agent/identity/challenge"), 1);
    tokio::time::advance(Duration::from_secs(2)).await;
    tokio::time::resume();
    assert_eq!(opening.await.registration_id(), world.slot(Sandbox).unwrap().registration_id);
}

#[cfg(unix)]
#[tokio::test]
async fn a_stuck_writer_is_passed_after_two_seconds() {
    let world = World::start().await;
    world.store().save("https://first.example", Claimed, slot("first"), None);
    let mut holder = world.child("hold_write_lock").stdin(Stdio::piped()).spawn().unwrap();
    read_until(&mut holder, "locked").await;
    let started = Instant::now();
    assert!(world.store().save("https://second.example", Claimed, slot("second"), None));
    assert!(started.elapsed() >= Duration::from_secs(2));
    assert!(world.store().load("https://first.example", Claimed).is_some());
}

fn assert_one_warning(stderr: &str) {
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(stderr.contains("could not save") && stderr.contains("agent.json"), "{stderr}");
    assert!(!stderr.contains("eyJ") && !stderr.contains("whcc_"), "{stderr}");
}

#[tokio::test]
async fn a_home_that_cannot_be_written_costs_one_warning() {
    let world = World::start().await;
    // A file in the folder's place stops root too, which permissions do not.
    std::fs::write(world.file().parent().unwrap(), "").unwrap();
    assert_one_warning(&outcome(world.child("open_sandbox").spawn().unwrap()).await.1);
}

#[tokio::test]
async fn a_slip_in_an_edited_file_is_named_once_with_its_line() {
    let world = World::start().await;
    world.sandbox().await;
    let text = std::fs::read_to_string(world.file()).unwrap();
    std::fs::write(world.file(), text.replacen("1,", "1,,", 1)).unwrap();
    let (_, stderr) = outcome(world.child("open_sandbox").spawn().unwrap()).await;
    assert!(stderr.contains("agent.json is not JSON at line 2"), "{stderr}");
    assert!(stderr.lines().count() == 1 && !stderr.contains("eyJ"), "{stderr}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_costs_one_warning_and_keeps_the_old_file() {
    let world = World::start().await;
    world.store().save("https://kept.example", Claimed, slot("kept"), None);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#]);
    shell.arg(std::env::current_exe().unwrap()).args(child_arguments("open_sandbox"));
    assert_one_warning(&outcome(world.prepare(shell).spawn().unwrap()).await.1);
    assert!(world.store().load("https://kept.example", Claimed).is_some());
    let names = std::fs::read_dir(world.file().parent().unwrap()).unwrap();
    assert!(names.map(|it| it.unwrap().path()).all(|path| path.extension().unwrap() != "tmp"));
}
