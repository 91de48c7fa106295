//! Ending a command that runs until it is told to stop.

use crate::failure::{Failure, Outcome};

/// Listens from now on, so that no signal is missed, and completes at Ctrl-C or a request to end.
pub fn stop_requested() -> Outcome<impl Future<Output = ()>> {
    #[cfg(unix)]
    let listeners = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let listeners = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_close());

    let failed = |cause| Failure::io("listen for signals", &cause);
    let (mut interrupt, mut terminate) =
        (listeners.0.map_err(failed)?, listeners.1.map_err(failed)?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
