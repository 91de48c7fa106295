//! The checks before a release, which are too slow to run on every change.

mod crates;
mod sources;
mod targets;

use anyhow::Result;

use crate::steps;

type Check = (&'static str, fn() -> Result<()>);

const CHECKS: [Check; 6] = [
    ("dependencies", crates::dependencies),
    ("features", crates::features),
    ("docs", crates::docs),
    ("crates", crates::package),
    ("targets", targets::check),
    ("sources", sources::install),
];

pub fn run(only: Option<&str>) -> Result<()> {
    steps::run("preflight", only, &CHECKS, |check| check.0, |check| check.1())
}
