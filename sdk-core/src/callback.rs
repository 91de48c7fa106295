//! Functions that the caller supplies.

use std::{fmt, future::ready, sync::Arc};

use futures_util::future::BoxFuture;

use crate::Result;

/// A function of the caller's. It always runs inside the call that needs it, never in a
/// background task, so that a binding can hand it to the thread that made the call.
pub struct Callback<In, Out = ()>(Arc<dyn Fn(In) -> BoxFuture<'static, Result<Out>> + Send + Sync>);

impl<In, Out: Send + 'static> Callback<In, Out> {
    /// Wraps an async function that may fail.
    pub fn new<F>(function: impl Fn(In) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Out>> + Send + 'static,
    {
        Self(Arc::new(move |input| Box::pin(function(input))))
    }

    /// Wraps a plain function.
    pub fn from_fn(function: impl Fn(In) -> Out + Send + Sync + 'static) -> Self {
        Self::new(move |input| ready(Ok(function(input))))
    }

    /// Runs the function.
    pub fn call(&self, input: In) -> BoxFuture<'static, Result<Out>> {
        (self.0)(input)
    }
}

/// Tells an optional observer. Its failure is its own and does not fail the call.
pub(crate) async fn notify<In>(observer: &Option<Callback<In>>, event: impl FnOnce() -> In) {
    if let Some(observer) = observer {
        let _ = observer.call(event()).await;
    }
}

impl<In, Out> Clone for Callback<In, Out> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<In, Out> fmt::Debug for Callback<In, Out> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}
