//! Runs the suites in `benchmarks/` on one release build. `benchmarks/README.md` has the format.

mod chart;
mod comparison;
mod server;
mod suites;

use std::{cell::RefCell, fs};

use anyhow::{Context, Result, ensure};

use self::{
    comparison::{Comparison, table},
    server::Server,
    suites::{SUITES, Suite},
};
use crate::{release, shell::Run, steps};

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/images/performance.svg";
/// The rest of the page is the table.
const MARKER: &str = "<!-- `cargo xtask bench` writes everything below. -->\n";

/// Runs one suite or all. A missed target is shown in the table; only a broken run fails.
pub fn run(only: Option<&str>) -> Result<()> {
    release::build_with("-p benchmarks")?;
    let measured = RefCell::new(Vec::new());
    let keep = |suite: &Suite| measure(suite).map(|rows| measured.borrow_mut().extend(rows));
    let outcome = steps::run("bench", only, SUITES, |suite| suite.name, keep);

    let mut comparisons = measured.into_inner();
    if only.is_none() && outcome.is_ok() {
        publish(&comparisons)?;
    }
    comparisons.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
    print!("{}", table(&comparisons));
    outcome
}

fn measure(suite: &Suite) -> Result<Vec<Comparison>> {
    let programs = (suite.prepare)(suite.name)?;
    let server = Server::start()?;
    let mut comparisons = Vec::new();
    for mut program in programs {
        let output = server.lend(&mut program).read()?;
        ensure!(!output.is_empty(), "it printed no comparison");
        for line in output.lines() {
            let comparison = Comparison::parse(suite.title, line);
            comparisons.push(comparison.with_context(|| format!("not a comparison: {line}"))?);
        }
    }
    Ok(comparisons)
}

fn publish(comparisons: &[Comparison]) -> Result<()> {
    let page = fs::read_to_string(PAGE)?;
    let (prose, _) = page.split_once(MARKER).with_context(|| format!("{PAGE} lacks {MARKER}"))?;
    fs::write(PAGE, format!("{prose}{MARKER}\n{}", table(comparisons)))?;
    Ok(fs::write(CHART, chart::draw(comparisons))?)
}
