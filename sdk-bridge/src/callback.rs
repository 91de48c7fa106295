//! How a call asks its host to run a function, without a runtime thread entering the host.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, value::UnitDeserializer},
};
use tokio::sync::oneshot;
use webhooks_cc::{Error, ErrorKind, Result};

use crate::{Event, call::HOST, output::to_json};

/// The code of the error that a failed host function becomes.
///
/// When a call ends with it, the host raises the function's own exception instead.
pub const CALLBACK_FAILED: &str = "callback_failed";

type Answer = Result<Vec<u8>, String>;

/// A request to run one of the host's functions. Dropping it unanswered counts as a failure.
pub struct Question {
    /// The number that the host passed in place of the function.
    pub callback: u64,
    /// The function's one argument, as JSON; `null` when it takes none.
    pub argument: String,
    reply: oneshot::Sender<Answer>,
}

impl Question {
    /// Resumes the call with the function's result as JSON, or with the text of its failure.
    pub fn answer(self, answer: Answer) {
        // Nobody listens after a cancel.
        let _ = self.reply.send(answer);
    }
}

impl fmt::Debug for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Question").field("callback", &self.callback).finish_non_exhaustive()
    }
}

/// A host function from `A` to `R`. In JSON it is a number of the host's choice.
///
/// It may outlive the call that brought it, inside a handle. The question always goes to the call
/// that is running when it is asked, so it must be asked from that call's own task.
pub struct Callback<A, R = ()> {
    key: u64,
    signature: PhantomData<fn(A) -> R>,
}

impl<A: Serialize, R: DeserializeOwned> Callback<A, R> {
    fn send(self, argument: &A) -> Result<oneshot::Receiver<Answer>> {
        let (reply, answer) = oneshot::channel();
        let question = Question { callback: self.key, argument: to_json(argument)?, reply };
        HOST.try_with(|host| host(Event::Ask(question)))
            .map_err(|_| failed("it was needed outside an asynchronous call"))?;
        Ok(answer)
    }

    /// Has the host run the function, and waits for its result.
    pub fn ask(self, argument: &A) -> impl Future<Output = Result<R>> + Send + use<A, R> {
        let answer = self.send(argument);
        async move {
            let json = answer?.await.map_err(|_| failed("it gave no answer"))?;
            // Serde's message would quote the value, which may be a token.
            serde_json::from_slice(&json.map_err(|cause| failed(&cause))?)
                // A function whose result is `()` may return anything.
                .or_else(|_| R::deserialize(UnitDeserializer::<serde_json::Error>::new()))
                .map_err(|_| failed("it returned a value of the wrong type"))
        }
    }
}

impl<A, R> From<Callback<A, R>> for webhooks_cc::Callback<A, R>
where
    A: Serialize + 'static,
    R: DeserializeOwned + Send + 'static,
{
    fn from(callback: Callback<A, R>) -> Self {
        Self::new(move |argument| callback.ask(&argument))
    }
}

fn failed(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidInput, format!("A callback failed: {cause}"))
        .with_code(CALLBACK_FAILED)
}

impl<A, R> Clone for Callback<A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Callback<A, R> {}

impl<'de, A, R> Deserialize<'de> for Callback<A, R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(|key| Self { key, signature: PhantomData })
    }
}
