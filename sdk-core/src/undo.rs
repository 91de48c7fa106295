//! Giving back what a call took. In Rust, cancelling is dropping, which takes nothing; a binding's
//! caller can be cancelled after the call has ended, while its result is still on the way.

use std::sync::{Arc, Mutex};

use crate::process::lock;

tokio::task_local! {
    static CURRENT: Undo;
}

/// The way to give back the captures that one call took from a watch or a subscription.
#[derive(Clone, Default)]
pub struct Undo(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_wanted: bool,
    step: Option<Box<dyn FnOnce() + Send>>,
}

impl Undo {
    /// Makes this the undo of `call`.
    pub fn over<F: Future>(&self, call: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), call)
    }

    /// Gives back what the call has taken, or is about to take.
    pub fn run(&self) {
        let mut state = lock(&self.0);
        state.is_wanted = true;
        if let Some(step) = state.step.take() {
            step();
        }
    }

    /// Tells the running call's undo, if it has one, what to do. Only then is `prepare` run.
    pub(crate) fn offer<Step: FnOnce() + Send + 'static>(prepare: impl FnOnce() -> Step) {
        let _ = CURRENT.try_with(|undo| {
            let (step, mut state) = (prepare(), lock(&undo.0));
            if state.is_wanted { step() } else { state.step = Some(Box::new(step)) }
        });
    }
}

impl std::fmt::Debug for Undo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Undo").finish_non_exhaustive()
    }
}
