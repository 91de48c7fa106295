//! JSON as plain Python values, built straight from the text.

use std::fmt;

use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{PyDict, PyList, PyString},
};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use webhooks_cc_bridge::{Error, ErrorKind};

use crate::raise;

pub fn parse<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    let mut text = serde_json::Deserializer::from_str(json);
    let value = Plain(py).deserialize(&mut text).and_then(|value| text.end().map(|()| value));
    value.map_err(|_| unreadable(py))
}

/// Like [`parse`] for a string with its quotes. An unknown escape stands for itself.
///
/// Serde starts a new search after each escape, and a JSON body has one in every few bytes.
pub fn string<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    let inner = &json[1..json.len() - 1];
    if !inner.contains('\\') {
        return Ok(PyString::new(py, inner).into_any());
    }
    let (mut text, mut length, mut is_escaped) = (vec![0; inner.len()], 0, false);
    let mut needs_serde = false;
    for byte in inner.bytes() {
        text[length] = MEANINGS[usize::from(is_escaped)][usize::from(byte)];
        needs_serde |= is_escaped & (byte == b'u');
        is_escaped = !is_escaped & (byte == b'\\');
        length += usize::from(!is_escaped);
    }
    if needs_serde {
        parse(py, json)
    } else {
        Ok(PyString::from_bytes(py, &text[..length])?.into_any())
    }
}

/// What each byte stands for by itself, and after a backslash. A table leaves nothing to mispredict.
static MEANINGS: [[u8; 256]; 2] = {
    let (mut meanings, mut byte) = ([[0; 256]; 2], 0);
    while byte < 256 {
        meanings[0][byte] = byte as u8;
        meanings[1][byte] = match byte as u8 {
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            itself => itself,
        };
        byte += 1;
    }
    meanings
};

/// The error for a server's answer that the core passed on unread.
pub fn unreadable(py: Python<'_>) -> PyErr {
    let message = "Unexpected answer from the server: not the JSON that this call returns";
    let error = Error::new(ErrorKind::InvalidResponse, message)
        .with_code("invalid_response")
        .with_hint("Check that the base URL names a webhooks.cc server");
    raise(py, &error)
}

#[derive(Clone, Copy)]
struct Plain<'py>(Python<'py>);

impl<'py> Plain<'py> {
    fn make<E: de::Error>(self, value: impl IntoPyObject<'py>) -> Result<Bound<'py, PyAny>, E> {
        value.into_bound_py_any(self.0).map_err(E::custom)
    }
}

impl<'de, 'py> DeserializeSeed<'de> for Plain<'py> {
    type Value = Bound<'py, PyAny>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, 'py> Visitor<'de> for Plain<'py> {
    type Value = Bound<'py, PyAny>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        self.make(self.0.None())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        self.make(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        self.make(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        self.make(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        self.make(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Self::Value, E> {
        self.make(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let list = PyList::empty(self.0);
        while let Some(item) = items.next_element_seed(self)? {
            list.append(item).map_err(de::Error::custom)?;
        }
        Ok(list.into_any())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let dict = PyDict::new(self.0);
        while let Some((key, value)) = members.next_entry_seed(self, self)? {
            dict.set_item(key, value).map_err(de::Error::custom)?;
        }
        Ok(dict.into_any())
    }
}
