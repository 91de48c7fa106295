//! Lazy models: each keeps its JSON text, and a field becomes a Python value when it is read.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use pyo3::{
    intern,
    prelude::*,
    types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyType},
};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::decode::{parse, unreadable};

/// What a value should become, read from the notation of `_model.py`.
enum Kind {
    /// `None`: whatever it is.
    Any,
    /// `str`, `bool`, `list` or `dict`: a plain value whose text starts with one of these bytes.
    Plain(&'static [u8]),
    /// `int` or `float`.
    Number,
    Model(Py<PyType>),
    /// `[kind]`.
    List(Box<Kind>),
    /// `{str: kind}`.
    Map(Box<Kind>),
    /// A function of the plain value.
    Converted(Py<PyAny>),
}

impl Kind {
    fn read(kind: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = kind.py();
        Ok(if kind.is_none() {
            Self::Any
        } else if let Ok(list) = kind.cast::<PyList>() {
            Self::List(Box::new(Self::read(&list.get_item(0)?)?))
        } else if let Ok(map) = kind.cast::<PyDict>() {
            Self::Map(Box::new(Self::read(&map.values().get_item(0)?)?))
        } else if let Ok(class) = kind.cast::<PyType>() {
            match class {
                _ if class.is(py.get_type::<PyString>()) => Self::Plain(b"\""),
                _ if class.is(py.get_type::<PyBool>()) => Self::Plain(b"tf"),
                _ if class.is(py.get_type::<PyList>()) => Self::Plain(b"["),
                _ if class.is(py.get_type::<PyDict>()) => Self::Plain(b"{"),
                _ if class.is(py.get_type::<PyInt>()) => Self::Number,
                _ if class.is(py.get_type::<PyFloat>()) => Self::Number,
                _ => Self::Model(class.clone().unbind()),
            }
        } else {
            Self::Converted(kind.clone().unbind())
        })
    }
}

/// One JSON value, as a stretch of a text that its siblings share.
#[pyclass(frozen, module = "webhooks_cc._native")]
pub struct Json {
    whole: Arc<str>,
    range: Range<usize>,
    members: OnceLock<Vec<Member>>,
}

struct Member {
    /// With its quotes.
    key: Range<usize>,
    value: Range<usize>,
    read: OnceLock<Py<PyAny>>,
}

#[pymethods]
impl Json {
    #[new]
    pub fn new(py: Python, json: &[u8]) -> PyResult<Self> {
        let whole: Arc<str> = str::from_utf8(json).map_err(|_| unreadable(py))?.trim().into();
        Ok(Self { range: 0..whole.len(), whole, members: OnceLock::new() })
    }

    /// The value as `kind`; `None` for `null`.
    fn read<'py>(&self, kind: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, kind) = (kind.py(), Kind::read(kind)?);
        if self.text() == "null" {
            return Ok(None);
        }
        if let Kind::Model(_) = kind {
            // A broken answer must fail the call, not the first read of a field.
            self.members(py)?;
        }
        self.convert(py, self.text(), &kind)?.ok_or_else(|| unreadable(py)).map(Some)
    }
}

impl Json {
    pub fn text(&self) -> &str {
        &self.whole[self.range.clone()]
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.whole.as_ptr().addr();
        start..start + part.len()
    }

    fn members(&self, py: Python<'_>) -> PyResult<&[Member]> {
        if let Some(members) = self.members.get() {
            return Ok(members);
        }
        let member = |(key, value): (&RawValue, &RawValue)| Member {
            key: self.range_of(key.get()),
            value: self.range_of(value.get()),
            read: OnceLock::new(),
        };
        let members = split_object(py, self.text())?.into_iter().map(member).collect();
        Ok(self.members.get_or_init(|| members))
    }

    /// A part of the text as `kind`, or nothing if it has another type.
    fn convert<'py>(
        &self,
        py: Python<'py>,
        part: &str,
        kind: &Kind,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(Some(match (kind, part.bytes().next().unwrap_or_default()) {
            (Kind::Any, _) | (Kind::Number, b'-' | b'0'..=b'9') => parse(py, part)?,
            (Kind::Plain(starts), first) if starts.contains(&first) => parse(py, part)?,
            (Kind::Converted(convert), first) if first != b'n' => {
                convert.bind(py).call1((parse(py, part)?,))?
            }
            (Kind::Model(class), b'{') => {
                let (whole, range) = (self.whole.clone(), self.range_of(part));
                let model = class.bind(py).call_method1(intern!(py, "__new__"), (class,))?;
                let source = Self { whole, range, members: OnceLock::new() };
                model.setattr(intern!(py, "_source"), source)?;
                model
            }
            (Kind::List(kind), b'[') => {
                let items: Vec<&RawValue> =
                    serde_json::from_str(part).map_err(|_| unreadable(py))?;
                let items = items.iter().map(|item| self.convert(py, item.get(), kind).transpose());
                PyList::new(py, items.flatten().collect::<PyResult<Vec<_>>>()?)?.into_any()
            }
            (Kind::Map(kind), b'{') => {
                let map = PyDict::new(py);
                for (key, value) in split_object(py, part)? {
                    map.set_item(parse(py, key.get())?, self.convert(py, value.get(), kind)?)?;
                }
                map.into_any()
            }
            _ => return Ok(None),
        }))
    }

    /// The value of a field. It is converted once, so that each read gives the same object.
    fn member<'py>(&self, py: Python<'py>, field: &Field) -> PyResult<Option<Bound<'py, PyAny>>> {
        let whole = self.whole.as_bytes();
        let is_field = |member: &&Member| {
            whole[member.key.start + 1..member.key.end - 1] == *field.key.as_bytes()
        };
        let Some(member) = self.members(py)?.iter().rfind(is_field) else { return Ok(None) };
        if let Some(value) = member.read.get() {
            return Ok(Some(value.bind(py).clone()));
        }
        let value = self.convert(py, &self.whole[member.value.clone()], &field.kind)?;
        Ok(value.map(|value| member.read.get_or_init(|| value.unbind()).bind(py).clone()))
    }
}

type Pairs<'a> = Vec<(&'a RawValue, &'a RawValue)>;

fn split_object<'a>(py: Python<'_>, json: &'a str) -> PyResult<Pairs<'a>> {
    struct Split;

    impl<'de> Visitor<'de> for Split {
        type Value = Pairs<'de>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Pairs<'de>, A::Error> {
            let mut pairs = Vec::with_capacity(24);
            while let Some(pair) = members.next_entry()? {
                pairs.push(pair);
            }
            Ok(pairs)
        }
    }

    serde_json::Deserializer::from_str(json).deserialize_map(Split).map_err(|_| unreadable(py))
}

/// The descriptor of one field of a model.
#[pyclass(frozen, module = "webhooks_cc._native")]
pub struct Field {
    #[pyo3(get)]
    key: String,
    kind: Kind,
    /// Gives the value from the model when the member is absent or has the wrong type.
    missing: Option<Py<PyAny>>,
    #[pyo3(get)]
    secret: bool,
}

#[pymethods]
impl Field {
    #[new]
    fn new(
        key: String,
        kind: &Bound<PyAny>,
        missing: Option<Py<PyAny>>,
        secret: bool,
    ) -> PyResult<Self> {
        Ok(Self { key, kind: Kind::read(kind)?, missing, secret })
    }

    fn __get__<'py>(
        this: Bound<'py, Self>,
        model: Option<&Bound<'py, PyAny>>,
        _class: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(model) = model else { return Ok(Some(this.into_any())) };
        let (py, field) = (this.py(), this.get());
        let source = model.getattr(intern!(py, "_source"))?;
        let value = match source.cast_exact::<Json>() {
            Ok(json) => json.get().member(py, field)?,
            // A model that was constructed keeps the values that it was given.
            Err(_) => source.cast::<PyDict>()?.get_item(&field.key)?,
        };
        match (value, &field.missing) {
            (None, Some(missing)) => missing.bind(py).call1((model,)).map(Some),
            (value, _) => Ok(value),
        }
    }
}
