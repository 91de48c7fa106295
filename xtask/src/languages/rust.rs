//! The Rust workspace and `whk`.

use std::path::Path;

use anyhow::Result;

use super::Language;
use crate::{
    bundle::Bundle,
    release::{self, check_mcp_server},
    shell::{Run, command, executable, program},
};

pub const LANGUAGE: Language = Language { name: "rust", test, lint, dist };

fn test() -> Result<()> {
    command("cargo test --workspace --locked --no-fail-fast").run()
}

fn lint() -> Result<()> {
    command("cargo fmt --all --check").run()?;
    command("cargo clippy --workspace --locked --all-targets -- -D warnings").run()
}

fn dist(folder: &Path) -> Result<()> {
    release::build()?;
    let name = format!("whk{}", std::env::consts::EXE_SUFFIX);
    std::fs::copy(executable("release", "whk"), folder.join(&name))?;

    let bundle = Bundle::new("whk")?;
    bundle.copy(folder.join(&name), &name)?;
    bundle.copy("docs/cli.md", "README.md")?;
    bundle.finish(folder, |unpacked| check_mcp_server(program(unpacked.join(&name)).arg("mcp")))
}
