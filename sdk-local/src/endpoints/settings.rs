//! What an owner can set on an endpoint.

use serde::{Deserialize, Serialize};
use webhooks_cc::Endpoint;

use crate::http::{Fields, Outcome, Refusal};

/// Stored as JSON, so a new member needs no migration.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    pub(crate) name: Option<String>,
}

impl Settings {
    pub(super) fn apply(&mut self, body: &Fields) -> Outcome<()> {
        for (key, value) in &body.0 {
            match key.as_str() {
                "name" => {
                    let name = value.as_str().map(str::trim);
                    let name = name.filter(|name| (1..=100).contains(&name.chars().count()));
                    let refusal = || Refusal::plain(400, "name must have 1 to 100 characters");
                    self.name = Some(name.ok_or_else(refusal)?.to_owned());
                }
                "isEphemeral" | "expiresAt" => {}
                _ => {
                    return Err(Refusal::plain(
                        400,
                        format!("The local server cannot honour {key}"),
                    ));
                }
            }
        }
        Ok(())
    }

    pub(super) fn into_wire(self) -> Endpoint {
        Endpoint { name: self.name, ..Endpoint::default() }
    }
}
