//! A call in flight: its events, its cancellation and its panics.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::Arc,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::task::AbortHandle;
use webhooks_cc::{Error, ErrorKind, Result, Undo, Variables};

use crate::{Output, Question, runtime};

/// What a started call tells its host.
#[derive(Debug)]
pub enum Event {
    /// The call needs one of the host's functions run, on the host's own thread.
    Ask(Question),
    /// The call is over. This is the last event, and it comes exactly once, even after a cancel.
    Done(Result<Output>),
}

pub(crate) type Sink = Arc<dyn Fn(Event) + Send + Sync>;

tokio::task_local! {
    /// Where the running call's events go.
    pub(crate) static HOST: Sink;
}

/// A started call. Dropping it lets the call run on.
#[derive(Debug, Clone)]
pub struct Call {
    task: Option<AbortHandle>,
    process: u32,
    undo: Undo,
}

/// What is left of a call.
pub struct Work(pub(crate) BoxFuture<'static, Result<Output>>);

impl Work {
    /// Has it read the host's variables in place of the process's.
    #[must_use]
    pub fn with_variables(self, variables: Variables) -> Self {
        Self(Box::pin(variables.over(self.0)))
    }

    /// Hands it to the runtime. `sink` is as for [`Operation::start`](crate::Operation::start).
    pub fn start(self, sink: impl Fn(Event) + Send + Sync + 'static) -> Call {
        let (Self(work), sink): (_, Sink) = (self, Arc::new(sink));
        let undo = Undo::default();
        let work = undo.over(work);
        // Made outside the task, so that it reports even when the task is never polled.
        let mut ending = Ending { sink: sink.clone(), result: None };
        let task = match runtime::current() {
            Ok(runtime) => {
                let task = runtime.spawn(async move {
                    let outcome = AssertUnwindSafe(HOST.scope(sink, work)).catch_unwind().await;
                    ending.record(outcome.unwrap_or_else(|panic| Err(panicked(&*panic))));
                });
                Some(task.abort_handle())
            }
            Err(error) => {
                ending.record(Err(error));
                None
            }
        };
        Call { task, process: process::id(), undo }
    }
}

impl Call {
    pub(crate) fn ended() -> Self {
        Self { task: None, process: 0, undo: Undo::default() }
    }

    /// Stops the work. Unless it has already finished, it ends with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        // A forked child has none of the parent's workers, and must not wake them.
        if let Some(task) = self.task.as_ref().filter(|_| self.process == process::id()) {
            task.abort();
        }
    }

    /// Cancels it for a host that will not read its result, even if it has finished. What it took
    /// from a watch or a subscription goes back.
    pub fn discard(&self) {
        self.cancel();
        if self.process == process::id() {
            self.undo.run();
        }
    }
}

/// Sends [`Event::Done`] when dropped, which covers completion and cancellation alike.
struct Ending {
    sink: Sink,
    result: Option<Result<Output>>,
}

impl Ending {
    fn record(&mut self, result: Result<Output>) {
        self.result = Some(result);
    }
}

impl Drop for Ending {
    fn drop(&mut self) {
        let cancelled = || Err(Error::new(ErrorKind::Cancelled, "The call was cancelled"));
        (self.sink)(Event::Done(self.result.take().unwrap_or_else(cancelled)));
    }
}

/// Runs `work` and turns a panic into an error. For a binding's direct calls into the core.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panicked(&*panic)))
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    let literal = panic.downcast_ref::<&str>().copied();
    let cause = literal.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Error::new(ErrorKind::Internal, format!("Internal error: {}", cause.unwrap_or("a panic")))
        .with_code("panic")
        .with_hint("This is a bug in the SDK; please report it")
}
