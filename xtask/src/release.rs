//! What the packages of `cargo xtask dist` share: one build, and a place to try them.

use std::{
    env::{
        self,
        consts::{ARCH, OS},
    },
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{self, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::shell::{Run, announce, command};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What follows a platform's name when its C library is not the usual one.
pub const LIBC_SUFFIX: &str = if cfg!(target_env = "musl") { "-musl" } else { "" };

/// Go links only with MinGW on Windows, where Python and Node are built with MSVC.
pub const IS_MINGW: bool = cfg!(all(windows, target_env = "gnu"));

/// This machine, as it stands in the name of an archive.
pub fn platform() -> String {
    format!("{OS}-{ARCH}{LIBC_SUFFIX}")
}

/// Builds `whk` and the native libraries.
///
/// One selection gives every dependency one set of features, so each is compiled once. Python is
/// in it so that maturin, which selects that package alone, finds them compiled too.
pub fn build() -> Result<()> {
    build_with("")
}

/// The same, with `more` added to the selection.
pub fn build_with(more: &str) -> Result<()> {
    // maturin configures PyO3 in its own way, so a build after it would compile PyO3 again.
    static IS_BUILT: AtomicBool = AtomicBool::new(false);
    if IS_BUILT.load(Relaxed) {
        return Ok(());
    }
    let hosted = if IS_MINGW { "" } else { "-p webhooks-cc-node -p webhooks-cc-python" };
    command(&format!("cargo build --locked --release -p whk -p webhooks-cc-c {hosted} {more}"))
        .run()?;
    IS_BUILT.store(true, Relaxed);
    Ok(())
}

/// Lists the files under `folder` with their sizes.
pub fn print_sizes(folder: &Path) -> Result<()> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            print_sizes(&path)?;
        } else {
            println!("{:>6} kB  {}", path.metadata()?.len().div_ceil(1000), path.display());
        }
    }
    Ok(())
}

/// Has `check` work in an empty folder outside the checkout, as a user of a package would.
pub fn in_empty_folder(check: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let folder = env::temp_dir().join(format!("webhooks-cc-trial-{}", process::id()));
    fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let outcome = check(&folder);
    outcome.and(fs::remove_dir_all(folder).map_err(Into::into))
}

/// The file in `folder` whose name starts and ends so.
pub fn find(folder: &Path, start: &str, end: &str) -> Result<PathBuf> {
    let found = fs::read_dir(folder)?.flatten().find(|entry| {
        entry.file_name().to_str().is_some_and(|it| it.starts_with(start) && it.ends_with(end))
    });
    Ok(found.with_context(|| format!("{} has no {start}*{end}", folder.display()))?.path())
}

/// Checks that a command starts the MCP server, and that a tool of it works.
pub fn check_mcp_server(server: &mut Command) -> Result<()> {
    announce(server.arg("--local"));
    let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("stdin is a pipe")?;
    let mut output = BufReader::new(child.stdout.take().context("stdout is a pipe")?).lines();
    let mut ask = |id: u8, method: &str, params: Value| -> Result<Value> {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        writeln!(input, "{request}")?;
        Ok(serde_json::from_str(&output.next().context("the MCP server did not answer")??)?)
    };
    let client = json!({ "name": "xtask", "version": VERSION });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    ask(1, "initialize", hello)?;
    let answer = ask(2, "tools/call", json!({ "name": "create_endpoint", "arguments": {} }))?;
    ensure!(answer["result"]["structuredContent"]["url"].is_string(), "no endpoint in {answer}");
    drop(input);
    ensure!(child.wait()?.success(), "the MCP server did not end cleanly");
    Ok(())
}
