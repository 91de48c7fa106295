//! State that a forked child must not share with its parent.

use std::{
    process,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use arc_swap::ArcSwapOption;

/// A value made on first use in each process.
///
/// A fork copies locks and sockets but not the threads that serve them, so a child leaks the
/// inherited value untouched and makes its own.
pub(crate) struct PerProcess<T>(ArcSwapOption<(u32, Arc<T>)>);

impl<T> PerProcess<T> {
    pub(crate) const fn new() -> Self {
        Self(ArcSwapOption::const_empty())
    }

    /// Lets go of the value; the next use makes another.
    pub(crate) fn clear(&self) {
        std::mem::forget(self.0.swap(None).filter(|entry| entry.0 != process::id()));
    }
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Default> PerProcess<T> {
    pub(crate) fn get(&self) -> Arc<T> {
        let process_id = process::id();
        loop {
            let current = self.0.load();
            match current.as_deref() {
                Some((owner, value)) if *owner == process_id => return value.clone(),
                Some((_, inherited)) => std::mem::forget(inherited.clone()),
                None => {}
            }
            self.0.compare_and_swap(&current, Some(Arc::new((process_id, Arc::default()))));
        }
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Locks a mutex whose data stays valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
