//! Running other programs. Tasks start in the repository's root.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// Where Cargo leaves the file `name` of a profile, `debug` or `release`.
pub fn artifact(profile: &str, name: &str) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    root().join(target).join(profile).join(name)
}

/// Where Cargo leaves the program `name` of a profile.
pub fn executable(profile: &str, name: &str) -> PathBuf {
    artifact(profile, &format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// A command from words separated by spaces. Add paths with [`Command::arg`].
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = program(words.next().expect("a command names a program"));
    command.args(words);
    command
}

/// A command that runs the program at `path`.
pub fn program(path: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(path);
    // `cargo run` sets these for xtask. Build scripts that watch them, such as ring's, would run
    // again whenever a build inside a task followed one outside.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// Prints a command that is about to run, and returns its text.
pub fn announce(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    line
}

/// Runs a command to its end, and fails if it does.
pub trait Run {
    /// Lets the command print.
    fn run(&mut self) -> Result<()>;
    /// Returns what the command prints on stdout.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let line = announce(self);
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("could not start `{line}`; is it installed?"))?;
        ensure!(output.status.success(), "`{line}` failed ({})", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}
