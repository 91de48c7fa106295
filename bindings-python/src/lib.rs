//! `webhooks_cc._native`: calls into the bridge, and JSON to and from Python values.
//!
//! No runtime thread holds a Python object or enters the interpreter.

mod build;
mod call;
mod decode;
mod encode;
mod mailbox;
mod model;
mod page;
mod verify;

use pyo3::prelude::*;
use webhooks_cc_bridge::Error;

/// The package's own exception for an error of the core.
fn raise(py: Python<'_>, error: &Error) -> PyErr {
    let exception = || {
        let record = serde_json::to_string(error).map_err(encode::refused)?;
        let errors = py.import("webhooks_cc.errors")?;
        errors.call_method1("_from_record", (decode::parse(py, &record)?,))
    };
    exception().map_or_else(|failure| failure, PyErr::from_value)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        build::build,
        call::{Call, Handle, Question, run},
        encode::dumps,
        mailbox::Mailbox,
        model::{Field, Json},
        verify::{Keys, check, forwarded, paypal_message, verify},
    };

    /// Runs the `whk` command and returns its exit status.
    #[pyo3::pyfunction]
    fn whk(py: pyo3::Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| ::whk::run(arguments))
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
