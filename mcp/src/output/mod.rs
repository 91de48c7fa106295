//! What an agent gets back: JSON that fits its context, or an error that says what to do next.

mod budget;
mod emails;
mod failure;
mod views;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use webhooks_cc::Result;

pub(crate) use budget::{fits, shorten};
pub(crate) use emails::{EmailLine, whole_email};
pub(crate) use views::{Capture, Reply};

/// Structured content must be an object, so a list goes under `items` and a sentence under
/// `message`. The text keeps them bare.
pub(crate) fn tool_result(outcome: Result<Value>) -> CallToolResult {
    let (text, structured) = match outcome.map(shorten) {
        Ok(Value::String(sentence)) => (sentence.clone(), json!({ "message": sentence })),
        Ok(list @ Value::Array(_)) => (format!("{list:#}"), json!({ "items": list })),
        Ok(object) => (format!("{object:#}"), object),
        Err(error) => {
            let text = format!("{:#}", shorten(failure::describe(&error)));
            return CallToolResult::error(vec![ContentBlock::text(text)]);
        }
    };
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(structured);
    result
}
