//! `verify.py` and `providers.py`, which have a function for each provider.

use anyhow::Result;
use serde_json::json;

use super::{Root, handwritten::Additions, render};
use crate::{providers::shortcuts, render::File};

pub(super) fn generate(root: &mut Root) -> Result<[File; 2]> {
    let providers = shortcuts();
    let handwritten = Additions::to("verify").exports();
    let verifiers = providers.iter().filter_map(|provider| provider.snake_verifier.as_ref());
    let exports: Vec<_> = handwritten.iter().chain(verifiers).collect();
    root.add("verify", &handwritten)?;
    let tests = providers.iter().map(|provider| format!("is_{}_webhook", provider.snake_name));
    root.add("providers", &tests.collect::<Vec<_>>())?;
    let context = json!({ "providers": providers, "handwritten": handwritten, "exports": exports });
    Ok([
        render("verify.py", "verify.py.jinja", &context)?,
        render("providers.py", "providers.py.jinja", &context)?,
    ])
}
