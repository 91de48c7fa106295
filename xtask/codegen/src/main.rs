//! `cargo xtask gen`: renders each language's typed API from the bridge's table.

mod c;
mod description;
mod go;
mod model;
mod node;
mod option_names;
mod providers;
mod python;
mod render;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::{model::Api, render::File};

type Generator = fn(&Api) -> Result<Vec<File>>;

const LANGUAGES: &[(&str, Generator)] = &[
    ("c", c::generate),
    ("c", c::generate_headers),
    ("go", go::generate),
    ("description", description::generate),
    ("options", option_names::generate),
    ("node", node::generate),
    ("python", python::generate),
];

/// Renders each language's typed API from the bridge's table.
#[derive(Parser)]
struct Options {
    /// Write nothing, and fail if a generated file is stale.
    #[arg(long)]
    check: bool,
    /// Print the language-neutral model as JSON instead.
    #[arg(long)]
    model: bool,
    /// The languages to render; all by default.
    languages: Vec<String>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let api = Api::read()?;
    if options.model {
        println!("{}", serde_json::to_string_pretty(&api)?);
        return Ok(());
    }
    ensure!(Path::new("sdk-bridge").is_dir(), "run this in the root of the repository");
    for wanted in &options.languages {
        ensure!(LANGUAGES.iter().any(|(name, _)| name == wanted), "no generator for {wanted}");
    }
    let is_wanted =
        |name| options.languages.is_empty() || options.languages.iter().any(|l| l == name);
    let mut stale = Vec::new();
    for &(language, generate) in LANGUAGES.iter().filter(|(name, _)| is_wanted(*name)) {
        for file in generate(&api).with_context(|| format!("cannot generate {language}"))? {
            if fs::read_to_string(&file.path).is_ok_and(|saved| saved == file.text) {
                continue;
            }
            if options.check {
                stale.push(file.path.display().to_string());
            } else {
                file.write().with_context(|| format!("cannot write {}", file.path.display()))?;
            }
        }
    }
    ensure!(stale.is_empty(), "stale; run `cargo xtask gen`:\n  {}", stale.join("\n  "));
    Ok(())
}
