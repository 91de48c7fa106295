//! From a C struct of options to the JSON that a row takes.

use serde_json::{Map, Value};
use webhooks_cc::Result;

use crate::{
    call::Call,
    callbacks::Function,
    matchers::{matcher_json, whk_matcher},
    pointers::{Array, Text, invalid},
};

/// `WHK_ON`, `WHK_OFF`, or 0 for the default.
pub type whk_switch = i8;
/// Turns a `whk_switch` on.
#[expect(dead_code, reason = "only C names it")]
pub const WHK_ON: whk_switch = 1;
/// Turns a `whk_switch` off.
pub const WHK_OFF: whk_switch = -1;

/// Any bytes. NULL `data` with no `len` means that there are none.
#[repr(C)]
pub struct whk_bytes {
    data: Array<u8>,
    len: usize,
}

/// The bytes of a string, without its NUL.
#[unsafe(no_mangle)]
pub extern "C" fn whk_bytes_of(text: Text) -> whk_bytes {
    text.bytes().map_or(whk_bytes::NONE, whk_bytes::lend)
}

impl whk_bytes {
    pub(crate) const NONE: Self = Self { data: Array::NULL, len: 0 };

    pub(crate) fn lend(bytes: &[u8]) -> Self {
        Self { data: Array::lend(bytes), len: bytes.len() }
    }

    pub(crate) fn read(&self, name: &str) -> Result<&[u8]> {
        self.data.first(self.len, name)
    }
}

/// A C struct of options.
pub(crate) trait Options {
    const KEYS: &[&str];

    fn write(&self, fields: &mut Fields) -> Result<()>;
}

/// The members of an options object. Each method leaves out a member that is zero.
pub(crate) struct Fields<'a> {
    members: Map<String, Value>,
    call: &'a mut Call,
}

impl Fields<'_> {
    pub(crate) fn of(options: Option<&impl Options>, call: &mut Call) -> Result<Value> {
        let Some(options) = options else { return Ok(Value::Null) };
        let mut fields = Fields { members: Map::new(), call };
        options.write(&mut fields)?;
        Ok(fields.members.into())
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let value = Some(value.into()).filter(|value| !value.is_null());
        self.members.extend(value.map(|value| (key.to_owned(), value)));
        Ok(())
    }

    pub(crate) fn text(&mut self, key: &str, text: &Text) -> Result<()> {
        self.set(key, text.optional(key)?)
    }

    pub(crate) fn path_or_none(&mut self, key: &str, path: &Text) -> Result<()> {
        match path.optional(key)? {
            Some("") => self.set(key, false),
            path => self.set(key, path),
        }
    }

    pub(crate) fn switch(&mut self, key: &str, switch: &whk_switch) -> Result<()> {
        self.set(key, (*switch != 0).then_some(*switch != WHK_OFF))
    }

    pub(crate) fn number<T>(&mut self, key: &str, number: &T) -> Result<()>
    where
        T: Copy + Default + PartialEq + Into<Value>,
    {
        self.set(key, (*number != T::default()).then_some(*number))
    }

    pub(crate) fn duration(&mut self, key: &str, duration: &i64) -> Result<()> {
        self.set(key, (*duration != 0).then_some(0.max(*duration)))
    }

    pub(crate) fn pairs(&mut self, key: &str, texts: &Array<Text>) -> Result<()> {
        let Some(texts) = texts.until_null(key)? else { return Ok(()) };
        let (pairs, []) = texts.as_chunks() else {
            return Err(invalid(key, "the last name has no value"));
        };
        self.set(
            key,
            Map::from_iter(pairs.iter().map(|&[name, value]| (name.into(), value.into()))),
        )
    }

    pub(crate) fn body(&mut self, key: &str, body: &whk_bytes) -> Result<()> {
        let bytes = body.read(key)?;
        let body = (!body.data.is_null()).then(|| self.call.attach(bytes));
        self.set(key, body)
    }

    pub(crate) fn matcher(&mut self, key: &str, matcher: &Option<&whk_matcher>) -> Result<()> {
        self.set(key, matcher_json(*matcher)?)
    }

    pub(crate) fn function(
        &mut self,
        key: &str,
        function: &(impl Into<Function> + Copy),
    ) -> Result<()> {
        let number = self.call.functions.add((*function).into());
        self.set(key, number)
    }

    pub(crate) fn nested(&mut self, key: &str, options: &Option<&impl Options>) -> Result<()> {
        let value = Fields::of(*options, self.call)?;
        self.set(key, value)
    }

    /// Adds the members of `more_json`. A name that the row would ignore is refused.
    pub(crate) fn more(&mut self, json: &Text, keys: &[&str]) -> Result<()> {
        let members = match json.json("more_json")? {
            Value::Null => Map::new(),
            Value::Object(members) => members,
            _ => return Err(invalid("more_json", "it is not a JSON object")),
        };
        if let Some(unknown) = members.keys().find(|key| !keys.contains(&key.as_str())) {
            return Err(invalid("more_json", &format!("there is no option {unknown:?}"))
                .with_hint(format!("The options are {}", keys.join(", "))));
        }
        self.members.extend(members);
        Ok(())
    }
}
