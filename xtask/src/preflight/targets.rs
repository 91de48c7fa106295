//! Type-checks what we ship for the platforms that differ from Linux on x86-64.

use anyhow::Result;

use crate::shell::{Run, command, root};

/// Between them, every operating system, processor and C library of the release workflow.
const TARGETS: [&str; 3] =
    ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "aarch64-unknown-linux-musl"];

const SHIPPED: &str = "-p whk -p webhooks-cc-c -p webhooks-cc-node -p webhooks-cc-python";

pub fn check() -> Result<()> {
    command("rustup target add").args(TARGETS).run()?;
    let no_tool = root().join("xtask/src/preflight/no-tool.sh");
    TARGETS.iter().try_for_each(|target| {
        // Nothing is linked, so ring's and SQLite's C need no compiler for the target.
        command(&format!("cargo clippy --locked {SHIPPED} --target {target} -- -D warnings"))
            .envs(["CC", "AR"].map(|tool| (format!("{tool}_{target}"), &no_tool)))
            .run()
    })
}
