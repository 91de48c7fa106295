//! What each language does for `test`, `lint` and `dist`.
//!
//! Every Cargo call selects `--workspace` and narrows by target. Selecting a package would change
//! the features of the dependencies, and build them again.

mod c;
mod go;
mod interop;
mod mcp;
mod node;
pub mod python;
mod rust;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

const LANGUAGES: &[Language] = &[
    rust::LANGUAGE,
    python::LANGUAGE,
    node::LANGUAGE,
    c::LANGUAGE,
    go::LANGUAGE,
    interop::LANGUAGE,
    mcp::LANGUAGE,
];

/// One language's tasks. Each sets up what it needs, so that it can run alone.
pub struct Language {
    pub name: &'static str,
    pub test: fn() -> Result<()>,
    pub lint: fn() -> Result<()>,
    /// Builds the release packages into the folder.
    pub dist: fn(&Path) -> Result<()>,
}

/// Runs a task for one language or all, going on after a failure so that one run shows them all.
pub fn for_each(
    task: &str,
    only: Option<&str>,
    run: impl Fn(&Language) -> Result<()>,
) -> Result<()> {
    let names: Vec<_> = LANGUAGES.iter().map(|language| language.name).collect();
    ensure!(only.is_none_or(|only| names.contains(&only)), "choose one of: {}", names.join(", "));

    let mut failed = Vec::new();
    for language in LANGUAGES.iter().filter(|each| only.is_none_or(|only| only == each.name)) {
        let started = Instant::now();
        match run(language) {
            Ok(()) => eprintln!("{task} {}: ok in {:.0?}", language.name, started.elapsed()),
            Err(error) => {
                eprintln!("{task} {}: {error:#}", language.name);
                failed.push(language.name);
            }
        }
    }
    ensure!(failed.is_empty(), "{task} failed for {}", failed.join(", "));
    Ok(())
}
