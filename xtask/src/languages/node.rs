//! The npm package. Its `package.json` is in the root, where npm looks in a git repository.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    process::Command,
};

use anyhow::Result;

use super::Language;
use crate::{
    release,
    shell::{Run, artifact, command},
};

pub const LANGUAGE: Language = Language { name: "node", test, lint, dist: super::npm::dist };

fn test() -> Result<()> {
    build("debug")?;
    let files = fs::read_dir("bindings-node/test")?.flatten().map(|entry| entry.path());
    let tests = files.filter(|path| path.to_string_lossy().ends_with(".test.mjs"));
    command("node --test --test-reporter=spec --test-concurrency=2 --test-timeout=300000")
        .args(tests)
        .run()
}

fn lint() -> Result<()> {
    build("debug")?;
    npm("run --silent lint").run()
}

/// Fills `bindings-node/dist`.
pub fn build(profile: &str) -> Result<()> {
    match profile {
        "release" => release::build()?,
        _ => command("cargo build --workspace --locked --lib").run()?,
    }
    assemble(profile)
}

/// The same, from a library that is already built.
pub fn assemble(profile: &str) -> Result<()> {
    install(".")?;
    let library = artifact(profile, &format!("{DLL_PREFIX}webhooks_cc_node{DLL_SUFFIX}"));
    command("node bindings-node/scripts/build.mjs").env("WHK_NODE_LIBRARY", library).run()
}

/// Installs a folder's development tools, unless its lock file is unchanged since the last time.
pub fn install(folder: &str) -> Result<()> {
    let lock = format!("{folder}/package-lock.json");
    let stamp = format!("{folder}/node_modules/.installed-lock.json");
    if fs::read(&stamp).ok() != Some(fs::read(&lock)?) {
        npm("ci --ignore-scripts --no-audit --no-fund").current_dir(folder).run()?;
        fs::copy(lock, stamp)?;
    }
    Ok(())
}

pub fn npm(arguments: &str) -> Command {
    command(&format!("{} {arguments}", if cfg!(windows) { "npm.cmd" } else { "npm" }))
}
