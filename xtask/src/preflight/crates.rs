//! The crates as their users get them: each alone, with any of its features.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{Run, command};

const PUBLISHED: &str = "-p webhooks-cc -p webhooks-cc-local -p webhooks-cc-mcp -p whk";

/// ring does our TLS and public-key work, and a dependency's default features could add another.
/// The one exception is ed25519-dalek, for AAuth: ring has no strict verification.
const OTHER_CRYPTO: [&str; 7] =
    ["aws-lc-rs", "boring", "ecdsa", "native-tls", "openssl", "p256", "rsa"];

/// No library has a dependency that it does not use, or a second implementation of cryptography.
pub fn dependencies() -> Result<()> {
    let tree = command("cargo tree --workspace --locked --all-features --prefix none").read()?;
    let names = tree.lines().filter_map(|line| line.split(' ').next());
    let found: Vec<_> = names.filter(|name| OTHER_CRYPTO.contains(name)).collect();
    ensure!(found.is_empty(), "{found:?} repeats ring; `cargo tree -i NAME` says what wants it");

    // In these two, the programs use what the library does not.
    let libraries = "--workspace --exclude benchmarks --exclude examples --lib --all-features";
    command(&format!("cargo clippy --locked {libraries} -- -D unused_crate_dependencies")).run()
}

/// Every combination of each published crate's features compiles without a warning.
pub fn features() -> Result<()> {
    let metadata = command("cargo metadata --no-deps --format-version 1").read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("the metadata lists packages")?;
    for package in packages.iter().filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().context("a package has a name")?;
        let features = package["features"].as_object().context("a package lists its features")?;
        for selection in 0..1 << features.len() {
            let chosen = features.keys().enumerate().filter(|(bit, _)| selection >> bit & 1 == 1);
            command(&format!("cargo clippy --locked --lib --no-default-features -p {name}"))
                .args(chosen.map(|(_, feature)| format!("--features={feature}")))
                .args(["--", "-D", "warnings"])
                .run()?;
        }
    }
    Ok(())
}

/// The workspace's `missing_docs` lint makes this fail for a public item with no comment.
pub fn docs() -> Result<()> {
    let every_feature = format!("{PUBLISHED} -p webhooks-cc-bridge --all-features");
    [every_feature.as_str(), "-p webhooks-cc"].iter().try_for_each(|selection| {
        command(&format!("cargo doc --locked --no-deps {selection}"))
            .env("RUSTDOCFLAGS", "-D warnings")
            .run()
    })
}

/// Packs each crate into `target/package`, and builds it from what was packed.
pub fn package() -> Result<()> {
    command(&format!("cargo package --locked --allow-dirty --all-features {PUBLISHED}")).run()
}
