//! Installs from source, as users without a built package do. A git URL gives the last commit.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use crate::{
    languages::{node::npm, npm, python},
    release::{check_mcp_server, in_empty_folder},
    shell::{Run, artifact, command, program, root},
};

pub fn install() -> Result<()> {
    let url = format!("file://{}", root().display());
    in_empty_folder(|empty| {
        let sdist = python::sdist(empty)?;
        python::run_quickstart(empty, |pip| unoptimised(pip.arg(&sdist)))
    })?;
    in_empty_folder(|empty| {
        let requirement = format!("git+{url}#subdirectory=bindings-python");
        python::run_quickstart(empty, |pip| unoptimised(pip.arg(&requirement)))
    })?;
    in_empty_folder(|empty| with_cargo(&url, empty))?;
    in_empty_folder(|empty| {
        let mut install = npm("install --no-audit --no-fund");
        npm::run_quickstart(unoptimised(install.arg(format!("git+{url}"))), empty)
    })
}

fn with_cargo(url: &str, folder: &Path) -> Result<()> {
    let mut install = command("cargo install --debug --locked whk --git");
    unoptimised(install.arg(url).arg("--root").arg(folder)).run()?;
    check_mcp_server(program(folder.join("bin/whk")).arg("mcp"))?;

    command("cargo init --name trial --vcs none").current_dir(folder).run()?;
    command("cargo add webhooks-cc webhooks-cc-local --git").arg(url).current_dir(folder).run()?;
    command("cargo add serde_json tempfile tokio --features tokio/full")
        .current_dir(folder)
        .run()?;
    fs::copy("examples/rust/quickstart.rs", folder.join("src/main.rs"))?;
    unoptimised(command("cargo run").current_dir(folder)).run()
}

/// What is on trial is whether the sources are whole, so nothing is optimised.
fn unoptimised(install: &mut Command) -> &mut Command {
    install
        .env("MATURIN_PEP517_ARGS", "--profile dev")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env("CARGO_TARGET_DIR", artifact("sources", ""))
}
