//! What each language does for `test`, `lint` and `dist`.
//!
//! Every debug build selects `--workspace` and narrows by target. Selecting a package would change
//! the features of the dependencies, and build them again.

mod c;
mod go;
mod interop;
mod mcp;
pub mod node;
pub mod npm;
pub mod python;
mod rust;
mod workflows;

use std::path::Path;

use anyhow::Result;

use crate::steps;

const LANGUAGES: &[Language] = &[
    rust::LANGUAGE,
    python::LANGUAGE,
    node::LANGUAGE,
    c::LANGUAGE,
    go::LANGUAGE,
    interop::LANGUAGE,
    mcp::LANGUAGE,
    workflows::LANGUAGE,
];

/// One language's tasks. Each sets up what it needs, so that it can run alone.
pub struct Language {
    pub name: &'static str,
    pub test: fn() -> Result<()>,
    pub lint: fn() -> Result<()>,
    /// Builds the release packages into the folder.
    pub dist: fn(&Path) -> Result<()>,
}

/// Runs a task for one language or all.
pub fn for_each(
    task: &str,
    only: Option<&str>,
    run: impl Fn(&Language) -> Result<()>,
) -> Result<()> {
    steps::run(task, only, LANGUAGES, |language| language.name, run)
}
