//! The Python package. Its tools live in one virtual environment, `target/python`.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::Language;
use crate::shell::{Run, artifact, command, program, root};

pub const LANGUAGE: Language = Language { name: "python", test, lint, dist };

fn test() -> Result<()> {
    build()?;
    install_into(&root().join("target/python-official"), "official")?;
    tool("pytest -n 2").current_dir("bindings-python").run()
}

fn lint() -> Result<()> {
    build()?;
    tool("ruff format --check").run()?;
    tool("ruff check").run()?;
    tool("mypy").current_dir("bindings-python").run()?;
    tool("stubtest webhooks_cc._native").current_dir("bindings-python").run()
}

fn dist(folder: &Path) -> Result<()> {
    install("dist")?;
    let manifest = "--manifest-path bindings-python/Cargo.toml --out";
    tool(&format!("maturin build --release --locked {manifest}")).arg(folder).run()?;
    tool(&format!("maturin sdist {manifest}")).arg(folder).run()?;
    command("bindings-python/check-install webhooks-cc --no-index --find-links").arg(folder).run()
}

/// Puts the workspace's debug library into the package, which saves maturin building it again.
pub fn build() -> Result<()> {
    install("test")?;
    command("cargo build --workspace --locked --lib").run()?;
    let module = "bindings-python/python/webhooks_cc/_native.abi3.so";
    // Writing over a library would crash a process that has it loaded.
    let _ = fs::remove_file(module);
    fs::copy(artifact("debug", &format!("{DLL_PREFIX}webhooks_cc_python{DLL_SUFFIX}")), module)?;
    Ok(())
}

/// Installs `bindings-python/requirements/<group>.txt`, unless that has been done.
pub fn install(group: &str) -> Result<()> {
    install_into(&environment(), group)
}

/// The same, into another environment.
pub fn install_into(environment: &Path, group: &str) -> Result<()> {
    let requirements = format!("bindings-python/requirements/{group}.txt");
    let (pip, stamp) = (environment.join("bin/pip"), environment.join(format!("{group}.txt")));
    if fs::read(&stamp).ok() != Some(fs::read(&requirements)?) {
        if !pip.exists() {
            command("python3 -m venv").arg(environment).run()?;
        }
        program(pip)
            .args(["install", "-q", "--disable-pip-version-check", "-r", &requirements])
            .run()?;
        fs::copy(requirements, stamp)?;
    }
    Ok(())
}

fn environment() -> PathBuf {
    root().join("target/python")
}

/// A program of the environment, which sees the package's sources.
fn tool(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut tool = program(environment().join("bin").join(words.next().unwrap_or_default()));
    tool.args(words).env("PYTHONPATH", root().join("bindings-python/python"));
    tool
}
