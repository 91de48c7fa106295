//! The TypeScript of `@webhooks-cc/sdk`, in `bindings-node/src/generated/`.
//!
//! A module of the table becomes a file, and the package's root exports it unless it is one of
//! [`OWN_SUBPATH`]. The functions of `agent` are in `WebhooksCC.agent`, and at the root only under
//! a further name. These attributes of a row are read:
//!
//! | Attribute | Meaning |
//! |---|---|
//! | `node` | Its name, or with dots its whole place, such as `WebhooksCC.emails.toJson` |
//! | `node_also` | More names or places, separated by spaces |
//! | `node_promise` | It returns a promise although the row is not async |
//! | `node_in_options` | These parameters, separated by spaces, are members of the options object |
//! | `node_result` | A narrower result, from `bindings-node/src/aliases.ts`, such as `SearchResult[]` |
//! | `node_ends_on_abort` | Its iterator ends quietly when the signal aborts |
//! | `node_chains` | On a class: its methods that return the class return the object itself |
//! | `node_glue` | `file.function` in `bindings-node/src/` is the method, and gets `this` first |
//!
//! A type that languages write by hand is a file in `bindings-node/src/values/`; see [`scope`].

mod definitions;
mod members;
mod scope;
mod signature;

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use heck::ToKebabCase;
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::json;

use crate::{model::Api, render::File};

/// Modules that only their own subpath exports, such as `@webhooks-cc/sdk/local`.
const OWN_SUBPATH: [&str; 2] = ["local", "testing"];

const FORMATTER: &str = "node_modules/oxfmt/bin/oxfmt";

pub fn generate(api: &Api) -> Result<Vec<File>> {
    install_formatter()?;
    let placed = members::place(api);
    let classes = members::classes(api).map(|class| class.module.as_str());
    let functions = placed.iter().map(|row| row.owner()).filter(|owner| is_module(owner));
    let modules: IndexSet<&str> = classes.chain(functions).collect();

    let mut files = vec![
        render("types", "types", definitions::types(api)?)?,
        render("conversions", "conversions", definitions::conversions(api)?)?,
        render("providers", "providers", json!({ "providers": crate::providers::shortcuts() }))?,
    ];
    for module in &modules {
        files.push(render(module, "module", members::module(api, &placed, module)?)?);
    }
    let in_root = modules.iter().filter(|module| !OWN_SUBPATH.contains(module));
    let in_root: Vec<_> = in_root.map(|module| module.to_kebab_case()).collect();
    files.push(render("index", "index", json!({ "modules": in_root }))?);
    Ok(files)
}

fn is_module(owner: &str) -> bool {
    owner.starts_with(char::is_lowercase)
}

fn render(name: &str, template: &str, context: impl Serialize) -> Result<File> {
    let path = format!("bindings-node/src/generated/{}.ts", name.to_kebab_case());
    File::render(&path, &format!("node/{template}.ts.jinja"), context)?.formatted(
        Command::new("node")
            .args([FORMATTER, "--config", "bindings-node/.oxfmtrc.json"])
            .arg(format!("--stdin-filepath={path}")),
    )
}

fn install_formatter() -> Result<()> {
    if !Path::new(FORMATTER).exists() {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        let status = Command::new(npm).args(["ci", "--ignore-scripts", "--silent"]).status()?;
        ensure!(status.success(), "`npm ci` failed");
    }
    Ok(())
}

fn doc_comment(doc: &str) -> String {
    match doc.replace("*/", "*\\/").lines().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [line] => format!("/** {line} */"),
        ref lines => format!("/**\n * {}\n */", lines.join("\n * ")),
    }
}
