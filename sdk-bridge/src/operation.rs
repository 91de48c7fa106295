//! Finding a row of the table and calling it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use webhooks_cc::{Error, ErrorKind, Result};

use crate::{Call, Event, Input, Output, guarded, table::AREAS};

/// One row of the table.
pub struct Operation {
    pub(crate) path: &'static str,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Sync(fn(Input) -> Result<Output>),
    Async(fn(Input) -> BoxFuture<'static, Result<Output>>),
}

/// The row with this path, such as `SandboxClient.endpoints.create`.
pub fn operation(path: &str) -> Result<&'static Operation> {
    // A scan costs less than a call's JSON does, and needs no state that a fork could tear.
    let mut all = AREAS.iter().flat_map(|area| area.operations);
    all.find(|operation| operation.path == path).ok_or_else(|| {
        Error::new(ErrorKind::Internal, format!("The native library has no operation {path}"))
            .with_hint("It is from another release than this package; reinstall or rebuild it")
    })
}

impl Operation {
    /// Runs a row that is not `async` on this thread. No runtime starts.
    pub fn run(&self, input: Input) -> Result<Output> {
        match self.body {
            Body::Sync(body) => guarded(|| body(input)),
            Body::Async(_) => {
                Err(Error::new(ErrorKind::Internal, format!("{} must be started", self.path)))
            }
        }
    }

    /// Starts any row on the runtime and returns at once.
    ///
    /// `sink` gets the call's events in order. It runs on any thread, possibly before `start`
    /// returns, so it should only queue the event and wake the host.
    pub fn start(
        &'static self,
        input: Input,
        sink: impl Fn(Event) + Send + Sync + 'static,
    ) -> Call {
        let work = async move {
            match self.body {
                Body::Sync(body) => body(input),
                Body::Async(body) => body(input).await,
            }
        };
        Call::spawn(work, Arc::new(sink))
    }
}
