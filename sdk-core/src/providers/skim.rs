//! Reading a few members of a JSON body without building the rest of it.

use std::ops::Range;

use serde_json::{Value, value::RawValue};

use crate::json;

/// The members of one object, each still as the text it was sent in. An array's first item is `0`.
#[derive(Default)]
pub(super) struct Skim<'a>(indexmap::IndexMap<String, &'a RawValue>);

impl<'a> Skim<'a> {
    /// Gives `None` unless `text` is a JSON object or array.
    pub fn new(text: &'a str) -> Option<Self> {
        if !text.trim_ascii_start().starts_with('[') {
            return serde_json::from_str(text).ok().map(Self);
        }
        let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        Some(Self(items.first().map(|first| ("0".to_owned(), *first)).into_iter().collect()))
    }

    /// The JSON text at a dot-separated path.
    pub fn raw(&self, path: &str) -> Option<&'a str> {
        match path.split_once('.') {
            Some((first, rest)) => Self::new(self.raw(first)?)?.raw(rest),
            None => self.0.get(path).map(|member| member.get()),
        }
    }

    pub fn value(&self, path: &str) -> Option<Value> {
        json::parse(self.raw(path)?)
    }

    pub fn string(&self, path: &str) -> Option<String> {
        serde_json::from_str(self.raw(path)?).ok()
    }

    /// Whether the value at `path` begins with one of `openers`, which tells its JSON type.
    pub fn opens_with(&self, path: &str, openers: &[char]) -> bool {
        self.raw(path).is_some_and(|raw| raw.starts_with(openers))
    }
}

/// Where in `text` the top-level member `name` has its value, so that it alone can be replaced.
pub(super) fn span_of(text: &str, name: &str) -> Option<Range<usize>> {
    let member = Skim::new(text)?.raw(name)?;
    let start = member.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + member.len())
}
