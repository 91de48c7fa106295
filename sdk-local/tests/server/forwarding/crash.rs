//! A server in a process of its own, killed while it delivers.

use std::{
    collections::BTreeSet,
    env,
    io::{BufRead, BufReader, Write, stdin},
    path::Path,
    process::{Child, Command, Stdio},
};

use webhooks_cc::{ClientOptions, WebhooksCC, forwarding::DestinationInput};
use webhooks_cc_local::{LocalServer, LocalServerOptions};

use super::*;

const DATA: &str = "WHK_TEST_CHILD_DATA";
const CAPTURES: usize = 1000;

/// Serves until it is killed. Each line on stdin moves its clock past the first three pauses.
#[tokio::test]
#[ignore = "the test below runs it"]
async fn child() {
    let data = Some(env::var(DATA).unwrap().into());
    let options = LocalServerOptions { data, frozen_clock: true, ..Default::default() };
    let server = LocalServer::start_with(options).await.unwrap();
    println!("\nserving {} {}", server.base_url(), server.api_key());
    stdin().lines().for_each(|_| server.advance_clock(MINUTE * 10));
}

struct Process {
    child: Child,
    client: WebhooksCC,
}

impl Process {
    fn start(data: &Path) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["forwarding::crash::child", "--exact", "--ignored", "--nocapture"]);
        command.env(DATA, data).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.starts_with("serving ")).unwrap();
        let words: Vec<_> = line.split(' ').collect();
        let (base_url, api_key) = (Some(words[1].into()), Some(words[2].into()));
        let options = ClientOptions { base_url, api_key, ..Default::default() };
        Self { child, client: WebhooksCC::with_options(options).unwrap() }
    }

    fn advance_clock(&mut self) {
        writeln!(self.child.stdin.as_mut().unwrap()).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[tokio::test]
async fn a_thousand_deliveries_outlast_a_failing_target_and_a_kill() {
    let (folder, mut receiver) = (tempfile::tempdir().unwrap(), Receiver::start().await);
    let mut process = Process::start(folder.path());
    let endpoint = process.client.endpoints().create(Default::default()).await.unwrap();
    for (path, keep_order) in [("ordered", true), ("any", false)] {
        let to = DestinationInput::to(format!("{}/{path}", receiver.url));
        // The delay holds everything back until the receiver is ready to answer.
        let input =
            DestinationInput { keep_order: Some(keep_order), delay_seconds: Some(60), ..to };
        process.client.destinations().create(&endpoint.slug, input).await.unwrap();
    }
    let http = http_client();
    for number in 0..CAPTURES {
        send(http.post(&endpoint.url).body(number.to_string())).await.expect(200);
    }
    process.advance_clock();

    let (mut ordered, mut any, mut tries) = (Vec::new(), BTreeSet::new(), [0, 0]);
    let (mut kills, mut failures) = (vec![CAPTURES / 2, CAPTURES / 10], 0);
    while ordered.len() < CAPTURES || any.len() < CAPTURES {
        let arrival = receiver.next().await;
        let number: usize = arrival.json().as_u64().unwrap() as usize;
        let is_ordered = arrival.head.uri == "/ordered";
        tries[usize::from(is_ordered)] += 1;
        if tries[usize::from(is_ordered)] % 3 == 0 && arrival.header("webhooks-cc-attempt") != "4" {
            failures += 1;
            arrival.answer(500);
            process.advance_clock();
        } else if !is_ordered {
            any.insert(number);
        } else if ordered.last() != Some(&number) {
            // The one that is under way at a kill comes again, which is all that may repeat.
            ordered.push(number);
            if kills.pop_if(|at| *at == number).is_some() {
                drop(process);
                process = Process::start(folder.path());
                process.advance_clock();
            }
        }
    }
    assert!(ordered.into_iter().eq(0..CAPTURES) && any.into_iter().eq(0..CAPTURES));
    assert!(kills.is_empty() && failures > CAPTURES * 9 / 10, "{failures} failures");

    // What was cut off by a kill, though it had arrived, may still be on its way again.
    receiver.arrivals.close();
    while receiver.arrivals.try_recv().is_ok() {}
    let summary = eventually(async || {
        let summary = process.client.forwarding().summary(&endpoint.slug).await.unwrap();
        (summary.pending == 0).then_some(summary)
    });
    let summary = summary.await;
    assert_eq!((summary.total as usize, summary.failed), (2 * CAPTURES, 0));
}
