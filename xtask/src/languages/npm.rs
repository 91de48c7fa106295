//! Packing for npm: one tarball that installs alone, and the set that a registry would hold.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::node::{self, npm};
use crate::{
    bundle::Bundle,
    release::{LIBC_SUFFIX, VERSION, check_mcp_server, in_empty_folder},
    shell::{Run, command},
};

const SDK: &str = "@webhooks-cc/sdk";
const COMPILED: &str = "bindings-node/dist";

/// The platforms of the release workflow, as `bindings-node/src/bridge/native.ts` looks for them.
const PLATFORMS: [&str; 7] = [
    "darwin-arm64",
    "darwin-x64",
    "linux-arm64",
    "linux-arm64-musl",
    "linux-x64",
    "linux-x64-musl",
    "win32-x64",
];

pub fn dist(folder: &Path) -> Result<()> {
    node::build("release")?;
    let alone = pack_sdk(folder, None)?;
    in_empty_folder(|empty| {
        let mut npx = offline("exec --yes --package", empty);
        check_mcp_server(npx.arg(&alone).args(["--", "whk", "mcp"]))?;
        run_quickstart(offline("install", empty).arg(&alone), empty)
    })?;

    let registry = folder.join("npm");
    fs::create_dir_all(&registry)?;
    let platforms = PLATFORMS.map(|platform| (format!("{SDK}-{platform}"), VERSION));
    let set = [
        pack_sdk(&registry, Some(platforms.into_iter().collect()))?,
        pack_library(&registry)?,
        pack(Path::new("mcp/launcher"), &registry)?,
    ];
    in_empty_folder(|empty| {
        run_quickstart(offline("install", empty).args(set), empty)?;
        check_mcp_server(&mut offline("exec --no -- webhooks-cc-mcp", empty))
    })
}

/// Installs the SDK into `folder` by that command, and runs the quickstart there.
pub fn run_quickstart(install: &mut Command, folder: &Path) -> Result<()> {
    fs::write(folder.join("package.json"), "{}")?;
    install.current_dir(folder).run()?;
    fs::copy("examples/typescript/quickstart.mts", folder.join("quickstart.mjs"))?;
    command("node quickstart.mjs").current_dir(folder).run()
}

/// npm with no registry and an empty cache, so that the official packages cannot stand in for ours.
fn offline(arguments: &str, folder: &Path) -> Command {
    let mut npm = npm(&format!("--offline --no-audit --no-fund {arguments}"));
    npm.current_dir(folder).env("npm_config_cache", folder.join(".cache"));
    npm
}

/// The SDK, with either the native library or a dependency on each platform's package.
fn pack_sdk(folder: &Path, platform_packages: Option<Value>) -> Result<PathBuf> {
    let bundle = Bundle::new("npm-sdk")?;
    bundle.copy_tree(Path::new(COMPILED), &format!("{COMPILED}/"), ".node")?;
    bundle.copy("docs/node.md", "README.md")?;
    let mut manifest: Value = serde_json::from_slice(&fs::read("package.json")?)?;
    let fields = manifest.as_object_mut().context("package.json holds an object")?;
    fields.retain(|name, _| name != "scripts" && name != "devDependencies");
    match platform_packages {
        Some(packages) => manifest["optionalDependencies"] = packages,
        None => bundle.copy(library(), &library())?,
    }
    fs::write(bundle.place("package.json")?, format!("{manifest:#}\n"))?;
    pack(&bundle.folder(), folder)
}

/// This platform's package, which holds only the native library.
fn pack_library(folder: &Path) -> Result<PathBuf> {
    let (os, cpu) = os_and_cpu();
    let bundle = Bundle::new("npm-library")?;
    bundle.copy(library(), "library.node")?;
    let mut manifest = json!({
        "name": format!("{SDK}-{os}-{cpu}{LIBC_SUFFIX}"),
        "version": VERSION,
        "description": format!("The native library of {SDK} for {os}-{cpu}{LIBC_SUFFIX}"),
        "license": env!("CARGO_PKG_LICENSE"),
        "main": "library.node",
        "os": [os],
        "cpu": [cpu],
    });
    if os == "linux" {
        manifest["libc"] = json!([if cfg!(target_env = "musl") { "musl" } else { "glibc" }]);
    }
    fs::write(bundle.place("package.json")?, format!("{manifest:#}\n"))?;
    pack(&bundle.folder(), folder)
}

fn pack(package: &Path, folder: &Path) -> Result<PathBuf> {
    let mut pack = npm("pack --loglevel warn --pack-destination");
    Ok(folder.join(pack.arg(folder).current_dir(package).read()?.trim()))
}

fn library() -> String {
    let (os, cpu) = os_and_cpu();
    format!("{COMPILED}/{os}-{cpu}.node")
}

/// This machine, as Node names it.
fn os_and_cpu() -> (&'static str, &'static str) {
    let in_node = |name| match name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        same => same,
    };
    (in_node(OS), in_node(ARCH))
}
