//! The GitHub workflows.

use anyhow::Result;

use super::Language;
use crate::shell::{Run, command};

pub const LANGUAGE: Language =
    Language { name: "workflows", test: || Ok(()), lint, dist: |_| Ok(()) };

/// actionlint also runs shellcheck over the steps, where that is installed.
fn lint() -> Result<()> {
    let files = std::fs::read_dir(".github/workflows")?.flatten().map(|entry| entry.path());
    command("go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12").args(files).run()
}
