//! The Python package: one module for each module of the table, `models.py` and the root.
//!
//! Attributes of a row, each a list of names separated by spaces:
//!
//! - `python`: another name. One with a dot, `module.name`, also moves a function.
//! - `python_keywords`: parameters that are keyword-only.
//! - `python_positional`: options that may also be given by position.
//! - `python_omit`: options that mean nothing to this row.
//! - `python_paths`: parameters and options that take a `PathLike`, as `ca_file` always does.

mod functions;
mod handwritten;
mod models;
mod modules;
mod providers;
mod types;

use std::{collections::BTreeMap, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use self::{modules::Module, types::Flavor};
use crate::{model::Api, render::File};

const PACKAGE: &str = "bindings-python/python/webhooks_cc";

/// Their functions have names that are too general for the package's root.
const NOT_IN_ROOT: &[&str] = &["agent", "pytest_plugin"];

pub fn generate(api: &Api) -> Result<Vec<File>> {
    let models = models::Models::new(api)?;
    let mut files = vec![render("models.py", "models.py.jinja", &models)?];
    let mut root = Root::default();
    root.add("models", &models.exports)?;
    for (name, exports) in handwritten::public_modules()? {
        root.add(&name, if NOT_IN_ROOT.contains(&&*name) { &[] } else { &exports })?;
    }
    for name in modules::names(api) {
        for flavor in [Flavor::Blocking, Flavor::Awaited] {
            let module =
                Module::new(api, &models, name, flavor).with_context(|| format!("in {name}"))?;
            let (folder, exports) = match flavor {
                Flavor::Blocking if NOT_IN_ROOT.contains(&name) => ("", Vec::new()),
                Flavor::Blocking => ("", module.exports.clone()),
                Flavor::Awaited if module.exports.is_empty() => continue,
                Flavor::Awaited => ("aio/", module.class_names()),
            };
            root.add(&format!("{folder}{name}").replace('/', "."), &exports)?;
            files.push(render(&format!("{folder}{name}.py"), "module.py.jinja", &module)?);
        }
    }
    files.extend(providers::generate(&mut root)?);
    files.push(render("__init__.py", "root.py.jinja", json!(root))?);
    Ok(files)
}

/// What the package's root exports, and from where.
#[derive(Default, Serialize)]
struct Root {
    modules: BTreeMap<String, Vec<String>>,
}

impl Root {
    fn add(&mut self, module: &str, names: &[String]) -> Result<()> {
        let mut names = names.to_vec();
        for (other, taken) in &self.modules {
            // The official package offers some models and errors in a second module too.
            names
                .retain(|name| !(["models", "errors"].contains(&&**other) && taken.contains(name)));
            let clash = names.iter().find(|name| taken.contains(name));
            ensure!(clash.is_none(), "both {module} and {other} export {clash:?}");
        }
        self.modules.insert(module.to_owned(), names);
        Ok(())
    }
}

/// Templates import all that they might need; ruff drops the rest, fails on a name that
/// is undefined, and lays the code out.
fn render(name: &str, template: &str, context: impl Serialize) -> Result<File> {
    let path = Path::new(PACKAGE).join(name);
    let ruff = |arguments: &str| {
        let mut ruff = Command::new("target/python/bin/ruff");
        ruff.args(arguments.split(' ')).arg("--stdin-filename").arg(&path);
        ruff
    };
    File::render(&path, &format!("python/{template}"), context)?
        .formatted(&mut ruff(
            "check --quiet --fix --unsafe-fixes --select F401,F821,I,RUF022,TC005",
        ))
        .context("`cargo xtask gen` installs ruff")?
        .formatted(&mut ruff("format --quiet"))
}

/// A docstring whose lines, once indented by `indent`, fit the package's width.
fn docstring(text: &str, indent: usize) -> String {
    let text = text.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
    let margin = " ".repeat(indent);
    let wrap = |line: &str| {
        let hang = if line.starts_with("    ") { "        " } else { "" };
        textwrap::fill(
            line,
            textwrap::Options::new(94 - indent).subsequent_indent(hang).break_words(false),
        )
    };
    let paragraphs = text.split("\n\n").map(|paragraph| {
        let is_prose = !paragraph.contains("\n ") && !paragraph.contains("\n-");
        let paragraph = if is_prose { paragraph.replace('\n', " ") } else { paragraph.to_owned() };
        paragraph.lines().map(wrap).collect::<Vec<_>>().join("\n")
    });
    let text = paragraphs.collect::<Vec<_>>().join("\n\n").replace('\n', &format!("\n{margin}"));
    match text.contains('\n') || text.ends_with('"') {
        true => format!("\"\"\"{text}\n{margin}\"\"\""),
        false => format!("\"\"\"{text}\"\"\""),
    }
}
