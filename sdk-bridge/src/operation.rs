//! Finding a row of the table and calling it.

use futures_util::{FutureExt, future::BoxFuture};
use webhooks_cc::{Error, ErrorKind, Result};

use crate::{Call, Event, Input, Output, Work, guarded, runtime, table::AREAS};

/// One row of the table.
pub struct Operation {
    pub(crate) path: &'static str,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Sync(fn(Input) -> Result<Output>),
    Async(fn(Input) -> BoxFuture<'static, Result<Output>>),
    /// Asynchronous, but it seldom waits, and a change of thread would cost as much as its work.
    Eager(fn(Input) -> BoxFuture<'static, Result<Output>>),
}

/// An eager row with larger arguments would hold up the host's thread.
const MAX_EAGER_BYTES: usize = 256 * 1024;

/// A call after its first step.
pub enum Begun {
    /// It had nothing to wait for.
    Done(Result<Output>),
    /// The rest is for the runtime.
    Pending(Work),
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
            Body::Async(_) | Body::Eager(_) => {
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
        match self.begin(input) {
            Begun::Pending(work) => work.start(sink),
            Begun::Done(result) => {
                sink(Event::Done(result));
                Call::ended()
            }
        }
    }

    /// The first half of [`start`](Self::start), for a host in which making a sink has a cost.
    pub fn begin(&'static self, input: Input) -> Begun {
        Begun::Pending(Work(match self.body {
            Body::Eager(body) if input.json.len() <= MAX_EAGER_BYTES => {
                let mut work = body(input);
                let first_step = guarded(|| {
                    let runtime = runtime::current()?;
                    let _inside = runtime.enter();
                    (&mut work).now_or_never().transpose()
                });
                match first_step.transpose() {
                    Some(result) => return Begun::Done(result),
                    None => work,
                }
            }
            Body::Async(body) | Body::Eager(body) => body(input),
            Body::Sync(body) => Box::pin(async move { body(input) }),
        }))
    }
}
