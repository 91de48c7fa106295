use std::path::Path;

use crate::machine::{Machine, WHK, server, text};

/// A block gets the `$SLUG` and `$ID` that the page says it has: a sandbox's, or an account's.
#[tokio::test]
async fn every_shell_sample_runs() {
    let server = server().await;
    let page = include_str!("../../../docs/cli.md");
    let samples: Vec<_> =
        page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let in_sandbox = sample.contains("whk sandbox");
        let machine =
            if in_sandbox { Machine::at(server.base_url()) } else { Machine::with_key(&server) };
        let endpoint = machine.json(if in_sandbox { "sandbox create" } else { "create" });
        let slug = text(&endpoint["slug"]);
        machine.json(&format!("send {slug} --provider stripe --secret whsec_test"));
        let id = if in_sandbox {
            text(&machine.json(&format!("sandbox wait {slug}"))["id"])
        } else {
            text(&crate::send::newest(&machine, &slug)["id"])
        };
        let mut shell = machine.program("/bin/sh");
        shell.env("PATH", Path::new(WHK).parent().unwrap()).args(["-euc", sample]);
        let output = shell
            .envs([("SLUG", slug), ("ID", id), ("URL", text(&endpoint["url"]))])
            .output()
            .unwrap();
        assert!(output.status.success(), "{sample}{output:?}");
    }
}
