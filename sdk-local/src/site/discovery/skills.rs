//! The index of agent skills, and the one skill in it.

use serde::Deserialize;
use serde_json::json;
use webhooks_cc::{Error, Result};

use super::{MARKDOWN, document};
use crate::{app::Routes, keys::digest};

pub(super) const INDEX_PATH: &str = "/.well-known/agent-skills/index.json";

#[derive(Deserialize)]
struct FrontMatter {
    name: String,
    description: String,
}

pub(super) fn routes(skill: &'static str) -> Result<Routes> {
    let front = skill.strip_prefix("---").and_then(|rest| rest.split("\n---").next());
    let FrontMatter { name, description } = yaml_serde::from_str(front.unwrap_or_default())
        .map_err(|error| {
            Error::invalid_input(format!("The skill's front matter is unusable: {error}"))
        })?;
    let path = format!("/.well-known/agent-skills/{name}/SKILL.md");
    let index = json!({
        "$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
        "skills": [{
            "name": name,
            "type": "skill-md",
            "description": description,
            "url": path,
            "digest": format!("sha256:{}", hex::encode(digest(skill))),
        }],
    });
    Ok(Routes::new()
        .route(INDEX_PATH, document("application/json", move |_| index.to_string()))
        .route(&path, document(MARKDOWN, move |_| skill.into())))
}
