//! One blocking call into the bridge.

use std::{
    mem::MaybeUninit,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use serde_json::{Value, json};
use webhooks_cc::{Error, ErrorKind, Host, Result};
use webhooks_cc_bridge::{AnyHandle, Event, Input, Output, operation};

use crate::{
    callbacks::{Function, Functions},
    cancel::{whk_cancel, whk_cancel_is_triggered},
    error::{attempt, whk_error},
    object::{Class, lock},
    options::{Fields, Options},
    pointers::required,
    results::Received,
};

/// A `whk_cancel` is only a flag, so that a signal handler can set it. This is how often it is read.
const CANCEL_CHECK: Duration = Duration::from_millis(10);

/// For a function that has no result.
pub(crate) const NO_RESULT: Option<&mut MaybeUninit<()>> = None;

/// The arguments of a call, as they are gathered.
#[derive(Default)]
pub(crate) struct Call {
    handles: Vec<AnyHandle>,
    values: Vec<Value>,
    attached: Vec<u8>,
    pub(crate) functions: Functions,
}

/// The body of a C function. `out` always gets a value, and may be NULL to discard the result.
pub(crate) fn call<T: Received>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&mut Call) -> Result<Output>,
) -> Option<Box<whk_error>> {
    Host::C.install();
    let mut result = T::default();
    let error = attempt(|| {
        let mut call = Call::default();
        result = T::receive(work(&mut call)?, call.functions)?;
        Ok(())
    });
    if let Some(out) = out {
        out.write(result);
    }
    error
}

impl Call {
    pub(crate) fn handle(&mut self, name: &str, this: Option<&impl Class>) -> Result<()> {
        let object = required(name, this)?.object();
        self.handles.push(object.handle.clone());
        self.functions.inherit(&lock(&object.functions));
        Ok(())
    }

    pub(crate) fn push(&mut self, value: impl Into<Value>) {
        self.values.push(value.into());
    }

    pub(crate) fn function(&mut self, function: impl Into<Function>) {
        self.values.push(self.functions.add(function.into()));
    }

    pub(crate) fn options(&mut self, options: Option<&impl Options>) -> Result<()> {
        let fields = Fields::of(options, self)?;
        self.values.push(fields);
        Ok(())
    }

    /// Has a body travel beside the JSON, and returns what stands for it there.
    pub(crate) fn attach(&mut self, body: &[u8]) -> Value {
        let form = if str::from_utf8(body).is_ok() { "textAt" } else { "bytesAt" };
        let start = self.attached.len();
        self.attached.extend_from_slice(body);
        json!({ form: [start, self.attached.len()] })
    }

    fn input(&mut self) -> Input {
        let json = Value::from(self.values.split_off(0)).to_string().into();
        Input { handles: self.handles.split_off(0), json }.with_attached(&self.attached)
    }

    /// Runs a row that does not wait.
    pub(crate) fn run(&mut self, path: &str) -> Result<Output> {
        operation(path)?.run(self.input())
    }

    /// Runs a row that changes a builder, which keeps the functions that it was given.
    pub(crate) fn step(&mut self, path: &str, builder: Option<&impl Class>) -> Result<Output> {
        lock(&required("builder", builder)?.object().functions).inherit(&self.functions);
        self.run(path)
    }

    /// Starts a row and waits for it, running the caller's functions on this thread meanwhile.
    pub(crate) fn wait(&mut self, path: &str, cancel: Option<&whk_cancel>) -> Result<Output> {
        if whk_cancel_is_triggered(cancel) {
            return Err(Error::new(ErrorKind::Cancelled, "The call was cancelled"));
        }
        let (sender, events) = mpsc::channel();
        let running = operation(path)?.start(self.input(), move |event| drop(sender.send(event)));
        loop {
            match events.recv_timeout(cancel.map_or(Duration::MAX, |_| CANCEL_CHECK)) {
                Ok(Event::Ask(question)) => self.functions.answer(question),
                Ok(Event::Done(result)) => return result,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("every call ends with Done"),
            }
            if whk_cancel_is_triggered(cancel) {
                running.cancel();
            }
        }
    }
}
