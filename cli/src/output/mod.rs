//! Results on stdout and progress on stderr, as JSON for programs or as text for people.

mod spinner;
mod text;
pub mod views;

use std::io::{self, BufRead, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;
use serde_json::json;

pub use self::text::{Cell, bad, bold, dim, fields, good, plain, printable, table};
use crate::failure::{Code, Failure, Outcome};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
    color: ColorChoice,
}

impl Output {
    /// Colour also needs a terminal, and `NO_COLOR` to be unset.
    pub fn new(json: bool, no_color: bool) -> Self {
        Self { json, color: if no_color { ColorChoice::Never } else { ColorChoice::Auto } }
    }

    /// A command's one result: indented JSON, or the text.
    pub fn result(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Outcome {
        self.print(|| serde_json::to_string_pretty(value), text)
    }

    /// One of several results: a line of JSON, or the text.
    pub fn event(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Outcome {
        self.print(|| serde_json::to_string(value), text)
    }

    /// The last line of JSON before a failure, which stays the outcome even if stdout is closed.
    pub fn ending(self, value: &impl Serialize) {
        if self.json {
            let _ = self.event(value, String::new);
        }
    }

    fn print(
        self,
        json: impl FnOnce() -> serde_json::Result<String>,
        text: impl FnOnce() -> String,
    ) -> Outcome {
        if self.json {
            return self.exact(&(json().expect("results have only string keys") + "\n"));
        }
        write_whole(AutoStream::new(io::stdout().lock(), self.color), &(text() + "\n"))
    }

    /// Text for another program, such as an export, which nothing may alter.
    pub fn exact(self, text: &str) -> Outcome {
        write_whole(io::stdout().lock(), text)
    }

    /// Progress for people. `--json` keeps stderr for the error.
    pub fn note(self, text: impl std::fmt::Display) {
        if !self.json {
            self.to_stderr(&format!("{text}\n"));
        }
    }

    pub fn failure(self, failure: &Failure) {
        if failure.code == Code::OutputClosed {
            return;
        }
        if self.json {
            return self.to_stderr(&format!("{}\n", json!({ "error": failure })));
        }
        self.note(format_args!("{} {}", bad("error:"), printable(&failure.message)));
        if let Some(hint) = &failure.hint {
            self.note(format_args!("{} {}", dim("hint:"), printable(hint)));
        }
    }

    /// Goes on only if the person says yes. A program, which cannot be asked, must pass `--force`.
    pub fn confirm(self, action: &str, force: bool) -> Outcome {
        if force {
            return Ok(());
        }
        let mut answer = String::new();
        if !self.json {
            self.to_stderr(&format!("{}? [y/N] ", plain(action)));
            let read = io::stdin().lock().read_line(&mut answer);
            read.map_err(|cause| Failure::io("read the answer", &cause))?;
        }
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ if answer.is_empty() => Err(Failure::new(Code::Usage, "Nothing was deleted")
                .with_hint("Pass --force to delete without being asked")),
            _ => Err(Failure::new(Code::Error, "Nothing was deleted")),
        }
    }

    fn has_watcher(self) -> bool {
        !self.json && io::stderr().is_terminal()
    }

    fn to_stderr(self, text: &str) {
        // There is nowhere left to report a broken stderr.
        let _ = write_whole(AutoStream::new(io::stderr().lock(), self.color), text);
    }
}

fn write_whole(mut stream: impl Write, text: &str) -> Outcome {
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).map_err(|cause| {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Failure::new(Code::OutputClosed, "The output was closed"),
            _ => Failure::io("write the output", &cause),
        }
    })
}
