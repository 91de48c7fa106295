//! What the account client can do, as data for an agent to read.

use serde_json::{Map, Value};

use crate::WebhooksCC;

impl WebhooksCC {
    /// The same as [`describe`].
    pub fn describe(&self) -> Map<String, Value> {
        describe()
    }
}

/// The library's `version`, and a `description` and `params` for each operation, by namespace.
pub fn describe() -> Map<String, Value> {
    // Written by `cargo xtask gen` from the table of operations.
    let operations: Map<String, Value> = serde_json::from_str(include_str!("description.json"))
        .expect("the generator writes a JSON object");
    [("version".to_owned(), crate::VERSION.into())].into_iter().chain(operations).collect()
}
