//! What the package's hand-written files add to the generated ones.

use std::{fs, path::Path};

use anyhow::Result;

use super::PACKAGE;

/// The file `_handwritten/<module>.py`, if there is one.
pub struct Additions(String);

impl Additions {
    pub fn to(module: &str) -> Self {
        Self(fs::read_to_string(format!("{PACKAGE}/_handwritten/{module}.py")).unwrap_or_default())
    }

    pub fn exports(&self) -> Vec<String> {
        exports(&self.0)
    }

    /// Its docstring, which becomes the module's.
    pub fn doc(&self) -> Option<&str> {
        Some(self.0.strip_prefix("\"\"\"")?.split_once("\"\"\"")?.0.trim())
    }

    /// The hand-written base of a class.
    pub fn mixin(&self, class: &str) -> Option<String> {
        let mixin = format!("{class}Mixin");
        self.0.contains(&format!("\nclass {mixin}")).then_some(mixin)
    }
}

/// The public modules that are not generated, with their exports.
pub fn public_modules() -> Result<Vec<(String, Vec<String>)>> {
    let mut modules = Vec::new();
    for entry in fs::read_dir(Path::new(PACKAGE))? {
        let entry = entry?;
        let file_name = entry.file_name().to_string_lossy().into_owned();
        if let Some(name) = file_name.strip_suffix(".py").filter(|name| !name.starts_with('_')) {
            let source = fs::read_to_string(entry.path())?;
            if !source.starts_with("# Code generated") {
                modules.push((name.to_owned(), exports(&source)));
            }
        }
    }
    Ok(modules)
}

fn exports(source: &str) -> Vec<String> {
    let list = source.split_once("\n__all__ = [").and_then(|(_, rest)| rest.split_once(']'));
    list.map_or("", |(list, _)| list).split('"').skip(1).step_by(2).map(str::to_owned).collect()
}
