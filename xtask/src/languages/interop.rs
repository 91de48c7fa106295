//! What takes every language at once: one credential file, passed from each to the next.

use anyhow::Result;

use super::{Language, go::harness, node, python};

pub const LANGUAGE: Language =
    Language { name: "interop", test, lint: || Ok(()), dist: |_| Ok(()) };

fn test() -> Result<()> {
    node::build("debug")?;
    python::build()?;
    harness("TestInterop")
}
