//! The Python package. Its tools live in one virtual environment, `target/python`.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::Language;
use crate::{
    release::{self, VERSION, check_mcp_server, find, in_empty_folder},
    shell::{Run, artifact, command, program, root},
};

pub const LANGUAGE: Language = Language { name: "python", test, lint, dist };

const MANIFEST: &str = "--manifest-path bindings-python/Cargo.toml";
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// An environment's folder of programs.
const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

const CHECK_METADATA: &str = "
from importlib import metadata, resources
assert 'webhooks_cc' in metadata.entry_points(group='pytest11').names
assert resources.files('webhooks_cc').joinpath('py.typed').is_file()";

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
    sdist(folder)?;
    release::build()?;
    tool(&format!("maturin build --release --locked {MANIFEST} --out")).arg(folder).run()?;
    let wheel = find(folder, &format!("webhooks_cc-{VERSION}-"), ".whl")?;
    in_empty_folder(|empty| {
        run_quickstart(empty, |pip| pip.arg("--no-index").arg(&wheel))?;
        let mut uvx = tool("uvx --offline --no-cache --from");
        uvx.current_dir(empty).env_remove("PYTHONPATH");
        check_mcp_server(uvx.arg(&wheel).args(["whk", "mcp"]))
    })
}

/// Writes the source package into `folder`.
pub fn sdist(folder: &Path) -> Result<PathBuf> {
    install("dist")?;
    tool(&format!("maturin sdist {MANIFEST} --out")).arg(folder).run()?;
    Ok(folder.join(format!("webhooks_cc-{VERSION}.tar.gz")))
}

/// Installs what `complete` adds to `pip install`, in a new environment, and runs the quickstart.
pub fn run_quickstart(
    folder: &Path,
    complete: impl Fn(&mut Command) -> &mut Command,
) -> Result<()> {
    command(&format!("{PYTHON} -m venv venv")).current_dir(folder).run()?;
    let installed = |name: &str| {
        let mut installed = program(folder.join("venv").join(PROGRAMS).join(name));
        installed.current_dir(folder).env_remove("PYTHONPATH");
        installed
    };
    complete(installed("pip").args(["install", "-q", "--disable-pip-version-check"])).run()?;
    fs::copy("examples/python/quickstart.py", folder.join("quickstart.py"))?;
    installed("python").arg("quickstart.py").run()?;
    installed("python").args(["-c", CHECK_METADATA]).run()?;
    check_mcp_server(installed("whk").arg("mcp"))
}

/// Puts the workspace's debug library into the package, which saves maturin building it again.
pub fn build() -> Result<()> {
    install("test")?;
    command("cargo build --workspace --locked --lib").run()?;
    place_library("debug", Path::new("bindings-python/python/webhooks_cc"))
}

/// Copies a profile's library into a folder that holds the package.
pub fn place_library(profile: &str, package: &Path) -> Result<()> {
    let module = package.join("_native.abi3.so");
    // Writing over a library would crash a process that has it loaded.
    let _ = fs::remove_file(&module);
    fs::copy(artifact(profile, &format!("{DLL_PREFIX}webhooks_cc_python{DLL_SUFFIX}")), module)?;
    Ok(())
}

/// Installs `bindings-python/requirements/<group>.txt`, unless that has been done.
pub fn install(group: &str) -> Result<()> {
    install_into(&environment(), group)
}

/// The same, into another environment.
pub fn install_into(environment: &Path, group: &str) -> Result<()> {
    let requirements = format!("bindings-python/requirements/{group}.txt");
    let (programs, stamp) = (environment.join(PROGRAMS), environment.join(format!("{group}.txt")));
    if fs::read(&stamp).ok() != Some(fs::read(&requirements)?) {
        if !programs.exists() {
            command(&format!("{PYTHON} -m venv")).arg(environment).run()?;
        }
        program(programs.join("pip"))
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
    let mut tool = program(environment().join(PROGRAMS).join(words.next().unwrap_or_default()));
    tool.args(words).env("PYTHONPATH", root().join("bindings-python/python"));
    tool
}
