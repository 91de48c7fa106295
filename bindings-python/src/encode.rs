//! Python values as JSON, without importing `json`.

use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
    types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple},
};
use serde::Serialize;

use crate::model::Json;

/// The core's parser goes no deeper, and a value that contains itself must end somewhere.
const MAX_DEPTH: usize = 120;

/// Writes `value` as compact JSON. `convert` is given each value of another type, and replaces it.
#[pyfunction]
pub fn dumps<'py>(
    value: &Bound<'py, PyAny>,
    convert: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut writer = Writer { json: Vec::with_capacity(256), convert };
    writer.value(value, 0)?;
    Ok(PyBytes::new(value.py(), &writer.json))
}

pub fn refused(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

struct Writer<'py> {
    json: Vec<u8>,
    convert: Bound<'py, PyAny>,
}

impl<'py> Writer<'py> {
    fn value(&mut self, value: &Bound<'py, PyAny>, depth: usize) -> PyResult<()> {
        if depth > MAX_DEPTH {
            let message = format!("A value is nested over {MAX_DEPTH} deep, or contains itself");
            Err(PyValueError::new_err(message))
        } else if let Ok(text) = value.cast::<PyString>() {
            self.scalar(text.to_str()?)
        } else if value.is_none() {
            self.scalar(())
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.scalar(flag.is_true())
        } else if value.is_instance_of::<PyInt>() {
            match value.extract::<i64>() {
                Ok(number) => self.scalar(number),
                Err(_) => self.verbatim(value.str()?.to_str()?),
            }
        } else if let Ok(number) = value.cast::<PyFloat>() {
            match number.value() {
                number if number.is_finite() => self.scalar(number),
                number => Err(PyValueError::new_err(format!("{number} is not a finite number"))),
            }
        } else if let Ok(members) = value.cast::<PyDict>() {
            self.object(members, depth + 1)
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            self.json.push(b'[');
            for (index, item) in value.try_iter()?.enumerate() {
                self.separate(index);
                self.value(&item?, depth + 1)?;
            }
            self.verbatim("]")
        } else if let Ok(json) = value.cast::<Json>() {
            self.verbatim(json.get().text())
        } else {
            self.value(&self.convert.call1((value,))?, depth + 1)
        }
    }

    fn object(&mut self, members: &Bound<'py, PyDict>, depth: usize) -> PyResult<()> {
        self.json.push(b'{');
        // A copy, because `convert` may run code that changes the dict.
        for (index, (key, value)) in members.copy()?.iter().enumerate() {
            self.separate(index);
            if let Ok(key) = key.cast::<PyString>() {
                self.scalar(key.to_str()?)?;
            } else if key.is_exact_instance_of::<PyInt>() {
                self.scalar(key.str()?.to_str()?)?;
            } else {
                let message = format!("Keys must be str, not {}", key.get_type().name()?);
                return Err(PyTypeError::new_err(message));
            }
            self.json.push(b':');
            self.value(&value, depth)?;
        }
        self.verbatim("}")
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.json.push(b',');
        }
    }

    fn scalar(&mut self, value: impl Serialize) -> PyResult<()> {
        serde_json::to_writer(&mut self.json, &value).map_err(refused)
    }

    fn verbatim(&mut self, json: &str) -> PyResult<()> {
        self.json.extend(json.as_bytes());
        Ok(())
    }
}
