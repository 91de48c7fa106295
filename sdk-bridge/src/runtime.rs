//! The threads on which calls run: started at first use, and again in a forked child.

use std::{mem, num::NonZero, process, sync::Arc, thread};

use arc_swap::ArcSwapOption;
use tokio::runtime::{Builder, Handle};
use webhooks_cc::{Error, ErrorKind, Host, Result};

/// Calls mostly wait on sockets; more workers than this would only cost start-up time.
const MAX_WORKERS: usize = 4;

struct Started {
    process: u32,
    handle: Handle,
}

/// Not a lock: a fork would copy it held, with no thread left to release it.
static STARTED: ArcSwapOption<Started> = ArcSwapOption::const_empty();

/// This process's runtime.
pub(crate) fn current() -> Result<Handle> {
    let process = process::id();
    loop {
        let seen = STARTED.load();
        if let Some(started) = seen.as_ref().filter(|started| started.process == process) {
            return Ok(started.handle.clone());
        }
        let runtime = Builder::new_multi_thread()
            .worker_threads(workers())
            .thread_name("webhooks-cc")
            .on_thread_start(block_sigpipe)
            .enable_all()
            .build()
            .map_err(|error| {
                Error::new(ErrorKind::Internal, format!("Cannot start the SDK's threads: {error}"))
                    .with_hint("Check this process's limits on threads and open files")
            })?;
        let started = Arc::new(Started { process, handle: runtime.handle().clone() });
        let previous = STARTED.compare_and_swap(&seen, Some(started));
        if previous.as_ref().map(Arc::as_ptr) == seen.as_ref().map(Arc::as_ptr) {
            // Never dropped: in a child, that would touch the poller it shares with its parent.
            mem::forget(runtime);
        } else {
            runtime.shutdown_background();
        }
    }
}

fn workers() -> usize {
    match Host::current() {
        // One worker keeps up with the GIL, and waking a second costs a fifth of a small call.
        Host::Python => 1,
        _ => thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS),
    }
}

/// A write to a closed socket must fail, not kill a C or Go host that leaves SIGPIPE fatal.
fn block_sigpipe() {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};
        // The only failure is an invalid argument.
        let _ = SigSet::from(Signal::SIGPIPE).thread_block();
    }
}
