//! `whk` as the official MCP clients and a browser see it, and the npm launcher.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result};

use super::{Language, node, python};
use crate::shell::{Run, command, executable, program, root};

pub const LANGUAGE: Language = Language { name: "mcp", test, lint, dist: |_| Ok(()) };

const CLIENTS: &str = "mcp/clients";
const BROWSER_VARIABLE: &str = "WHK_CHROMIUM";

fn test() -> Result<()> {
    command("cargo build --workspace --locked --lib --bins").run()?;
    let whk = executable("debug", "whk");
    let environment = root().join("target/python-mcp");
    python::install_into(&environment, "mcp")?;
    // From the root, `import mcp` could find our folder and not the client.
    program(environment.join("bin/pytest"))
        .arg("-q")
        .current_dir(CLIENTS)
        .env("WHK_BIN", &whk)
        .run()?;

    // The launcher runs the `whk` of the npm package.
    node::build("debug")?;
    node::install(CLIENTS)?;
    let files = fs::read_dir(CLIENTS)?.flatten().map(|entry| entry.path());
    command("node --test --test-reporter=spec --test-concurrency=2")
        .args(files.filter(|path| path.to_string_lossy().ends_with(".test.mjs")))
        .env("WHK_BIN", whk)
        .env(BROWSER_VARIABLE, browser()?)
        .run()
}

/// The Rust, Python and Node tasks lint these files with their own.
fn lint() -> Result<()> {
    Ok(())
}

/// Root on Debian is a container, where a fresh clone has no other way to get a browser.
fn browser() -> Result<PathBuf> {
    if installed_browser().is_none()
        && on_path("apt-get").is_some()
        && command("id -u").read()?.trim() == "0"
    {
        command("apt-get update -qq").run()?;
        command("apt-get install -y -qq --no-install-recommends chromium")
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()?;
    }
    installed_browser().context(
        "the page tests need Chromium: install it (`sudo apt-get install chromium`), \
         or set WHK_CHROMIUM to the path of Chrome",
    )
}

fn installed_browser() -> Option<PathBuf> {
    let on_this_path =
        || ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path);
    env::var_os(BROWSER_VARIABLE).map(PathBuf::from).or_else(on_this_path)
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|it| it.is_file())
}
