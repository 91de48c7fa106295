//! What takes every language at once: the generated code, one credential file that is passed from
//! each to the next, mail, secrets and deep answers.

use anyhow::Result;

use super::{Language, go::harness, node, python};

pub const LANGUAGE: Language = Language { name: "interop", test, lint, dist: |_| Ok(()) };

fn test() -> Result<()> {
    node::build("debug")?;
    python::build()?;
    harness("TestInterop")
}

fn lint() -> Result<()> {
    crate::generate(&["--check".into()])
}
