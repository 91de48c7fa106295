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
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{
    decode::{parse, string, unreadable},
    page,
};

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
    whole: Arc<String>,
    range: Range<u32>,
    members: OnceLock<Vec<Member>>,
}

/// Narrow offsets keep it small, and a page of captures has tens of thousands.
struct Member {
    /// With its quotes.
    key: Range<u32>,
    value: Range<u32>,
    read: OnceLock<Py<PyAny>>,
}

#[pymethods]
impl Json {
    #[new]
    fn from_bytes(py: Python, json: &[u8]) -> PyResult<Self> {
        Self::new(py, json.into())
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
    pub fn new(py: Python<'_>, json: Vec<u8>) -> PyResult<Self> {
        let whole = String::from_utf8(json).ok().filter(|text| u32::try_from(text.len()).is_ok());
        let whole = Arc::new(whole.ok_or_else(|| unreadable(py))?);
        Ok(Self { range: range_in(&whole, whole.trim()), whole, members: OnceLock::new() })
    }

    pub fn text(&self) -> &str {
        self.at(&self.range)
    }

    fn at(&self, range: &Range<u32>) -> &str {
        &self.whole[range.start as usize..range.end as usize]
    }

    fn index<'a>(&self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Member> {
        let member = |(key, value)| Member {
            key: range_in(&self.whole, key),
            value: range_in(&self.whole, value),
            read: OnceLock::new(),
        };
        pairs.into_iter().map(member).collect()
    }

    fn members(&self, py: Python<'_>) -> PyResult<&[Member]> {
        if let Some(members) = self.members.get() {
            return Ok(members);
        }
        let Pairs(pairs) = split(py, self.text())?;
        let members = self.index(pairs.iter().map(|(key, value)| (key.get(), value.get())));
        Ok(self.members.get_or_init(|| members))
    }

    /// The objects of an array, indexed in the one pass that finds them, if it has the usual form.
    fn objects(&self, array: &str) -> Option<Vec<Self>> {
        let object = |(text, pairs)| Self {
            whole: self.whole.clone(),
            range: range_in(&self.whole, text),
            members: self.index(pairs).into(),
        };
        Some(page::objects(array)?.into_iter().map(object).collect())
    }

    fn into_model<'py>(self, class: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        let model = class.call_method1(intern!(class.py(), "__new__"), (class,))?;
        model.setattr(intern!(class.py(), "_source"), self)?;
        Ok(model)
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
            // Only a part of a larger value is known to end at its last quote.
            (Kind::Plain(b"\""), b'"') if part.len() < self.text().len() => string(py, part)?,
            (Kind::Plain(starts), first) if starts.contains(&first) => parse(py, part)?,
            (Kind::Converted(convert), first) if first != b'n' => {
                convert.bind(py).call1((parse(py, part)?,))?
            }
            (Kind::Model(class), b'{') => {
                let (whole, range) = (self.whole.clone(), range_in(&self.whole, part));
                Self { whole, range, members: OnceLock::new() }.into_model(class.bind(py))?
            }
            (Kind::List(kind), b'[')
                if let Kind::Model(class) = &**kind
                    && let Some(objects) = self.objects(part) =>
            {
                let models = objects.into_iter().map(|object| object.into_model(class.bind(py)));
                PyList::new(py, models.collect::<PyResult<Vec<_>>>()?)?.into_any()
            }
            (Kind::List(kind), b'[') => {
                let items: Vec<&RawValue> = split(py, part)?;
                let items = items.iter().map(|item| self.convert(py, item.get(), kind).transpose());
                PyList::new(py, items.flatten().collect::<PyResult<Vec<_>>>()?)?.into_any()
            }
            (Kind::Map(kind), b'{') => {
                let map = PyDict::new(py);
                for (key, value) in split::<Pairs<'_>>(py, part)?.0 {
                    map.set_item(parse(py, key.get())?, self.convert(py, value.get(), kind)?)?;
                }
                map.into_any()
            }
            _ => return Ok(None),
        }))
    }

    /// The value of a field. It is converted once, so that each read gives the same object.
    fn member<'py>(&self, py: Python<'py>, field: &Field) -> PyResult<Option<Bound<'py, PyAny>>> {
        let is_field = |Member { key, .. }: &&Member| {
            key.len() == field.key.len() + 2 && self.at(&(key.start + 1..key.end - 1)) == field.key
        };
        let Some(member) = self.members(py)?.iter().rfind(is_field) else { return Ok(None) };
        if let Some(value) = member.read.get() {
            return Ok(Some(value.bind(py).clone()));
        }
        let value = self.convert(py, self.at(&member.value), &field.kind)?;
        Ok(value.map(|value| member.read.get_or_init(|| value.unbind()).bind(py).clone()))
    }
}

fn range_in(whole: &str, part: &str) -> Range<u32> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start as u32..(start + part.len()) as u32
}

fn split<'a, T: Deserialize<'a>>(py: Python<'_>, json: &'a str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|_| unreadable(py))
}

/// The keys and values of an object, unparsed.
struct Pairs<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Pairs<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self(Vec::with_capacity(20)))
    }
}

impl<'de> Visitor<'de> for Pairs<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(pair) = members.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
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
