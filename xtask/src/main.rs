//! Development tasks, run as `cargo xtask <task>`.

mod bench;
mod bundle;
mod languages;
mod preflight;
mod release;
mod shell;
mod steps;

use anyhow::{Result, bail};

use crate::shell::Run;

const USAGE: &str = "\
Usage: cargo xtask <task>

  test [language]   Set up and run the tests
  lint [language]   Check formatting, lints and types
  gen [options]     Write the generated parts of the bindings
  dist [language]   Build the release packages into dist/
  preflight [name]  Run the slow checks that come before a release
  bench [name]      Run the benchmarks and compare them with their peers";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    std::env::set_current_dir(shell::root())?;
    let (task, only) = match arguments.as_slice() {
        [task, options @ ..] if task == "gen" => return generate(options),
        [task] => (task.as_str(), None),
        [task, only] => (task.as_str(), Some(only.as_str())),
        _ => bail!("expected one task\n\n{USAGE}"),
    };
    match task {
        "test" => languages::for_each(task, only, |language| (language.test)()),
        "lint" => languages::for_each(task, only, |language| (language.lint)()),
        "dist" => dist(only),
        "preflight" => preflight::run(only),
        "bench" => bench::run(only),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("there is no task {task:?}\n\n{USAGE}"),
    }
}

fn dist(only: Option<&str>) -> Result<()> {
    let folder = shell::root().join("dist");
    if only.is_none() && folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::create_dir_all(&folder)?;
    languages::for_each("dist", only, |language| (language.dist)(&folder))?;
    release::print_sizes("dist".as_ref())
}

/// The generator needs our crates, so it is a program of its own and xtask stays quick to build.
fn generate(options: &[String]) -> Result<()> {
    languages::python::install("format")?;
    shell::command("cargo build --workspace --locked --bin codegen").run()?;
    shell::program(shell::executable("debug", "codegen")).args(options).run()
}
