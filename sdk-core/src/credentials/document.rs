use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::{AgentSlot, SlotName};
use crate::Timestamp;

type Object = Map<String, Value>;

/// The contents of a version 1 file, unknown keys included.
pub(super) struct Document {
    top_level: Object,
    issuers: Object,
    /// Where a file that is not blank stops being JSON.
    pub(super) syntax_error_line: Option<usize>,
}

impl Document {
    /// Reads a file's bytes. Nothing comes back for a file that must be left alone.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let parsed = serde_json::from_slice(bytes);
        let error = parsed.as_ref().err().filter(|_| !bytes.trim_ascii().is_empty());
        let syntax_error_line = error.map(serde_json::Error::line);
        let mut top_level = match parsed {
            Ok(Value::Object(object)) if object.contains_key("version") => object,
            // JSON that another tool can hold and this one cannot, such as very deep nesting.
            Err(_) if serde_json::from_slice::<IgnoredAny>(bytes).is_ok() => return None,
            _ => Object::from_iter([("version".to_owned(), json!(1))]),
        };
        let issuers = match top_level.shift_remove("issuers") {
            Some(Value::Object(issuers)) => issuers,
            _ => Object::new(),
        };
        (top_level["version"].as_f64() == Some(1.0)).then_some(Self {
            top_level,
            issuers,
            syntax_error_line,
        })
    }

    /// A well-formed slot, live or not.
    pub(super) fn slot(&self, issuer: &str, name: SlotName) -> Option<AgentSlot> {
        AgentSlot::read(self.issuers.get(issuer)?.get(name.as_str())?)
    }

    pub(super) fn put(&mut self, issuer: &str, name: SlotName, slot: Option<AgentSlot>) {
        let mut slots = match self.issuers.get_mut(issuer).map(Value::take) {
            Some(Value::Object(slots)) => slots,
            _ => Object::new(),
        };
        match slot {
            Some(slot) => slots.insert(name.as_str().to_owned(), json!(slot)),
            None => slots.shift_remove(name.as_str()),
        };
        self.issuers.insert(issuer.to_owned(), slots.into());
    }

    /// The text to write after dropping what has expired, or nothing if no issuer is left.
    pub(super) fn into_text(mut self, now: Timestamp) -> Option<String> {
        self.issuers.retain(|_, slots| {
            let Some(slots) = slots.as_object_mut() else { return false };
            slots.retain(|key, value| {
                let is_slot = SlotName::ALL.iter().any(|name| name.as_str() == key);
                !is_slot || AgentSlot::read(value).is_some_and(|slot| slot.is_live(now))
            });
            !slots.is_empty()
        });
        if self.issuers.is_empty() {
            return None;
        }
        self.top_level.insert("issuers".to_owned(), self.issuers.into());
        Some(format!("{:#}\n", Value::from(self.top_level)))
    }
}
