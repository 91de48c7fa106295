//! The API in terms that no language owns. `cargo xtask gen --model` prints it.

mod definitions;
mod operations;
mod types;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::Serialize;
use webhooks_cc_bridge::signature::Table;

pub use self::{definitions::*, operations::*, types::*};

/// Everything that a language's generator needs.
#[derive(Debug, Serialize)]
pub struct Api {
    pub classes: Vec<Class>,
    /// In the order of the table.
    pub operations: Vec<Operation>,
    /// The named types, by name.
    pub definitions: IndexMap<String, Definition>,
}

impl Api {
    /// Reads the bridge's table, and fails on anything that the model cannot express.
    pub fn read() -> Result<Self> {
        let table = Table::read();
        let classes = table.classes.iter().map(Class::read).collect::<Result<Vec<_>>>()?;
        let definitions = read_definitions(&table)?;
        let mut operations = Vec::<Operation>::new();
        for row in &table.rows {
            ensure!(operations.iter().all(|seen| seen.path != row.path), "two rows {}", row.path);
            let operation = Operation::read(row, &classes, &definitions);
            operations.push(operation.with_context(|| format!("in the row {}", row.path))?);
        }
        Ok(Self { classes, operations, definitions })
    }

    /// The fields of an operation's options; none if it takes no options.
    pub fn option_fields(&self, operation: &Operation) -> &[Field] {
        match operation.options.as_ref().map(|name| &self.definitions[name].shape) {
            Some(Shape::Struct(fields)) => fields,
            _ => &[],
        }
    }

    /// What a class yields, if it is an iterator: one with a row `next` that may give nothing.
    pub fn item_of(&self, class: &str) -> Option<&Type> {
        let next = self.operations.iter().find(|row| row.path == format!("{class}.next"))?;
        match &next.result {
            Type::Optional(item) => Some(item),
            _ => None,
        }
    }
}

/// A Rust doc comment as plain Markdown, in which a link to an item is only its name.
fn plain_doc(doc: &str) -> String {
    let mut pieces = doc.trim().split("](crate::");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, after)| after));
    let parts: Vec<_> = [first].into_iter().chain(rest).collect();
    parts.join("]").replace("[`", "`").replace("`]", "`")
}
