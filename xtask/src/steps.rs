//! Running the parts of a task.

use std::time::Instant;

use anyhow::{Result, ensure};

/// Runs one step or all, going on after a failure so that one run shows them all.
pub fn run<Step>(
    task: &str,
    only: Option<&str>,
    steps: &[Step],
    name: impl Fn(&Step) -> &'static str,
    run: impl Fn(&Step) -> Result<()>,
) -> Result<()> {
    let names: Vec<_> = steps.iter().map(&name).collect();
    ensure!(only.is_none_or(|only| names.contains(&only)), "choose one of: {}", names.join(", "));

    let mut failed = Vec::new();
    for (step, name) in steps.iter().zip(names) {
        if only.is_some_and(|only| only != name) {
            continue;
        }
        let started = Instant::now();
        match run(step) {
            Ok(()) => eprintln!("{task} {name}: ok in {:.0?}", started.elapsed()),
            Err(error) => {
                eprintln!("{task} {name}: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "{task} failed for {}", failed.join(", "));
    Ok(())
}
