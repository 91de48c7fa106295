//! The Rust workspace and `whk`.

use std::path::Path;

use anyhow::Result;

use super::Language;
use crate::shell::{Run, command, executable};

pub const LANGUAGE: Language = Language { name: "rust", test, lint, dist };

fn test() -> Result<()> {
    command("cargo test --workspace --locked --no-fail-fast").run()
}

fn lint() -> Result<()> {
    command("cargo fmt --all --check").run()?;
    command("cargo clippy --workspace --locked --all-targets -- -D warnings").run()
}

fn dist(folder: &Path) -> Result<()> {
    command("cargo build --workspace --locked --release --bin whk").run()?;
    let name = format!("whk{}", std::env::consts::EXE_SUFFIX);
    std::fs::copy(executable("release", "whk"), folder.join(name))?;
    Ok(())
}
