//! Ending a call from another thread or a signal handler.

use std::sync::atomic::{AtomicBool, Ordering};

/// Ends the calls that are given it. One may serve any number of calls.
#[derive(Default)]
pub struct whk_cancel(AtomicBool);

/// Makes a `whk_cancel` that is not triggered.
#[unsafe(no_mangle)]
pub extern "C" fn whk_cancel_new() -> Box<whk_cancel> {
    Box::default()
}

/// Ends its calls, running and future, with `WHK_CANCELLED`. A signal handler may call this.
#[unsafe(no_mangle)]
pub extern "C" fn whk_cancel_trigger(cancel: Option<&whk_cancel>) {
    if let Some(cancel) = cancel {
        cancel.0.store(true, Ordering::Release);
    }
}

/// Whether it has been triggered.
#[unsafe(no_mangle)]
pub extern "C" fn whk_cancel_is_triggered(cancel: Option<&whk_cancel>) -> bool {
    cancel.is_some_and(|cancel| cancel.0.load(Ordering::Acquire))
}

/// Frees it, once its calls have returned.
#[unsafe(no_mangle)]
pub extern "C" fn whk_cancel_free(cancel: Option<Box<whk_cancel>>) {
    drop(cancel);
}
