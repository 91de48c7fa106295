//! Running a row of the table, and waiting for one without the GIL.

use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use pyo3::{IntoPyObjectExt, prelude::*, types::PyBytes};
use webhooks_cc::Host;
use webhooks_cc_bridge::{self as bridge, AnyHandle, Begun, Event, Input, Output, operation};

use crate::{mailbox::Mailbox, model::Json, raise};

/// The longest that Ctrl-C goes unnoticed.
const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// The longest that a stopped call may hold up the exception that stopped it.
const CLEANUP: Duration = Duration::from_secs(5);

/// Arguments of this size may take long enough that other threads should run meanwhile.
const LARGE_INPUT: usize = 16 * 1024;

/// An object that lives in Rust.
#[pyclass(frozen, module = "webhooks_cc._native")]
pub struct Handle(pub AnyHandle);

#[pymethods]
impl Handle {
    /// The module and name of its class.
    #[getter]
    fn path(&self) -> &'static str {
        self.0.path()
    }
}

/// A call's handles, its JSON, and the bodies that travel beside that.
type Arguments<'py> = (Vec<Bound<'py, Handle>>, Bound<'py, PyBytes>, Bound<'py, PyBytes>);

fn input((handles, json, attached): Arguments<'_>) -> Input {
    // Not at import, because `whk` is in this module too and names itself.
    Host::Python.install();
    let handles = handles.iter().map(|one| one.get().0.clone()).collect();
    Input { handles, json: json.as_bytes().into() }.with_attached(attached.as_bytes())
}

fn output(py: Python<'_>, result: bridge::Result<Output>) -> PyResult<Py<PyAny>> {
    match result.map_err(|error| raise(py, &error))? {
        Output::Handle(handle) => Handle(handle).into_py_any(py),
        Output::Json(json) => Json::new(py, json.into())?.into_py_any(py),
    }
}

/// Runs a row that is not asynchronous.
#[pyfunction]
pub fn run(py: Python, path: &str, arguments: Arguments) -> PyResult<Py<PyAny>> {
    let input = input(arguments);
    let is_small = input.json.len() < LARGE_INPUT;
    let run = || operation(path)?.run(input);
    output(py, if is_small { run() } else { py.detach(run) })
}

/// A started call. Its events are questions, and then its result.
#[pyclass(frozen, module = "webhooks_cc._native")]
pub struct Call {
    /// Absent if it had nothing to wait for.
    call: Option<bridge::Call>,
    events: Mutex<Receiver<Event>>,
}

#[pymethods]
impl Call {
    #[new]
    #[pyo3(signature = (path, arguments, mailbox = None, token = 0))]
    fn new(
        py: Python,
        path: &str,
        arguments: Arguments,
        mailbox: Option<&Mailbox>,
        token: u64,
    ) -> PyResult<Self> {
        let (sender, events) = mpsc::channel();
        let operation = operation(path).map_err(|error| raise(py, &error))?;
        let call = match operation.begin(input(arguments)) {
            Begun::Done(result) => {
                let _ = sender.send(Event::Done(result));
                None
            }
            Begun::Pending(work) => {
                let mailbox = mailbox.cloned();
                Some(work.start(move |event| {
                    if let (Ok(()), Some(mailbox)) = (sender.send(event), &mailbox) {
                        mailbox.post(token);
                    }
                }))
            }
        };
        Ok(Self { call, events: events.into() })
    }

    /// Blocks until the next event, and runs signal handlers meanwhile.
    fn wait(&self, py: Python) -> PyResult<Py<PyAny>> {
        loop {
            match py.detach(|| lock(&self.events).recv_timeout(SIGNAL_CHECK)) {
                Ok(event) => return convert(py, event),
                Err(_) => py.check_signals()?,
            }
        }
    }

    /// The next event, if there is one already.
    fn poll(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        let event = lock(&self.events).try_recv();
        event.ok().map(|event| convert(py, event)).transpose()
    }

    /// Stops the work, for a caller who will not read its result.
    fn cancel(&self) {
        self.call.iter().for_each(bridge::Call::discard);
    }

    /// Stops the work, and gives it a moment to clean up, such as deleting a temporary endpoint.
    fn stop(&self, py: Python) {
        self.cancel();
        py.detach(|| while let Ok(Event::Ask(_)) = lock(&self.events).recv_timeout(CLEANUP) {});
    }
}

fn convert(py: Python<'_>, event: Event) -> PyResult<Py<PyAny>> {
    match event {
        Event::Done(result) => output(py, result),
        Event::Ask(question) => Question {
            callback: question.callback,
            argument: Py::new(py, Json::new(py, question.argument.clone().into())?)?,
            unanswered: Some(question),
        }
        .into_py_any(py),
    }
}

/// A call's request that one of the user's functions be run.
#[pyclass(module = "webhooks_cc._native")]
pub struct Question {
    #[pyo3(get)]
    callback: u64,
    #[pyo3(get)]
    argument: Py<Json>,
    unanswered: Option<bridge::Question>,
}

#[pymethods]
impl Question {
    /// Resumes the call with the function's result.
    fn answer(&mut self, json: &[u8]) {
        self.reply(Ok(json.into()));
    }

    /// Tells the call why the function failed.
    fn fail(&mut self, cause: String) {
        self.reply(Err(cause));
    }
}

impl Question {
    fn reply(&mut self, answer: Result<Vec<u8>, String>) {
        if let Some(question) = self.unanswered.take() {
            question.answer(answer);
        }
    }
}

/// Nothing here can be left half-changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
