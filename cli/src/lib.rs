//! The `whk` command, as a library so that other programs can embed it.

mod arguments;
mod commands;
mod context;
mod failure;
mod output;
mod signals;

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser};
use webhooks_cc::Host;

use crate::commands::Cli;
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};
use crate::output::Output;

/// Runs `whk` and returns its exit status. The first argument is the program's name.
///
/// It owns the process while it runs: it prints, handles signals and starts its own runtime.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let (output, outcome) = match Cli::try_parse_from(&arguments).map_err(without_header) {
        Ok(cli) => {
            let output = Output::new(cli.json, cli.no_color);
            (output, execute(cli, output))
        }
        Err(error) if error.use_stderr() && arguments.iter().any(|word| word == "--json") => {
            (Output::new(true, true), Err(usage_failure(&error)))
        }
        Err(error) => {
            // Help that cannot be printed has no reader.
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    outcome.inspect_err(|failure| output.failure(failure)).err().map_or(0, |failure| failure.exit)
}

fn execute(cli: Cli, output: Output) -> Outcome {
    let Some(command) = cli.command else {
        return output.exact(&Cli::command().render_help().to_string());
    };
    Host::Cli.install();
    let context = Context::new(output, cli.api_url, cli.webhook_url);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Failure::io("start", &cause))?;
    runtime.block_on(command.run(&context))
}

/// Clap repeats a value that it refuses, and a header's is often a credential.
fn without_header(mut error: clap::Error) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    if error.kind() == clap::error::ErrorKind::ValueValidation
        && flag.is_some_and(|flag| flag.contains("NAME:VALUE"))
    {
        error.insert(ContextKind::InvalidValue, ContextValue::String("<hidden>".into()));
    }
    error
}

fn usage_failure(error: &clap::Error) -> Failure {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Failure::new(Code::Usage, cause.split_whitespace().collect::<Vec<_>>().join(" "))
        .with_hint("Run the command with --help")
}
