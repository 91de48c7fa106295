//! JSON and numbers as JavaScript reads and writes them, which is how the service and most
//! providers compare, print and sign them.

mod cause;
mod number;
mod output;
mod path;
mod pick;

#[doc(hidden)]
pub use cause::cause_of;
pub use number::{number_text, parse_number, trim};
pub use output::{compact, stringify, value_to_text};
pub use path::{at_dots, parse_path, walk_path};
pub(crate) use path::{bracketed_key, quoted};
pub(crate) use pick::{Key, is_valid, pick};

use std::borrow::Cow;

use serde_json::Value;

/// The deepest nesting of arrays and objects that [`parse`] reads.
pub const MAX_DEPTH: usize = 127;

/// Reads strict JSON, or gives `None`. The last duplicate key wins.
pub fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

/// Like [`parse`], but skips the byte order mark that a saved file may start with.
pub fn parse_document(text: &str) -> Option<Value> {
    parse(without_bom(text))
}

/// [`String::from_utf8_lossy`], but several times faster on text that needs no replacing.
#[doc(hidden)]
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
