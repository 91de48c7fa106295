//! Calling the rows of the bridge's table.

use napi::{
    Result,
    bindgen_prelude::{Either, External, Function, Unknown},
    threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking,
};
use napi_derive::napi;
use webhooks_cc::{Error, ErrorKind, Variables};
use webhooks_cc_bridge::{AnyHandle, Begun, Call, Event, Input, Output, Question, operation};

use crate::{Code, record, throw};

/// JSON text, or an object that stays in Rust.
type Value = Either<String, External<AnyHandle>>;

/// Runs a row that is not `async`.
#[napi(catch_unwind)]
pub fn run(
    path: String,
    handles: Vec<&External<AnyHandle>>,
    json: String,
    attached: Option<&[u8]>,
    variables: Vec<Option<String>>,
) -> Result<Value, Code> {
    let run = || operation(&path)?.run(input(&handles, json, attached));
    Variables(variables).during(run).map(value).map_err(throw)
}

/// Starts a row. The event loop stays alive until `listener` has had the last notice. A row that
/// had nothing to wait for returns that notice instead.
#[napi(catch_unwind)]
pub fn start(
    path: String,
    handles: Vec<&External<AnyHandle>>,
    json: String,
    attached: Option<&[u8]>,
    variables: Vec<Option<String>>,
    listener: Function<Unknown<'static>, ()>,
) -> Result<Either<External<Option<Running>>, Notice>, Code> {
    let (row, variables) = (operation(&path).map_err(throw)?, Variables(variables));
    let work = match variables.clone().during(|| row.begin(input(&handles, json, attached))) {
        Begun::Done(result) => return Ok(Either::B(Event::Done(result).into())),
        Begun::Pending(work) => work.with_variables(variables),
    };
    let listener = listener
        .build_threadsafe_function::<Event>()
        .build_callback(|context| Ok(Notice::from(context.value)))
        .map_err(|error| throw(Error::new(ErrorKind::Internal, error.to_string())))?;
    let call = work.start(move |event| {
        // This fails only once the worker that made the call has ended.
        listener.call(event, NonBlocking);
    });
    Ok(Either::A(External::new(Some(Running(call)))))
}

/// Stops a call whose result nobody will read.
#[napi(catch_unwind)]
pub fn discard(call: &mut External<Option<Running>>) {
    if let Some(running) = call.take() {
        running.0.discard();
    }
}

/// Frees a finished call, which may hold a copy of a capture, ahead of the garbage collector.
#[napi(catch_unwind)]
pub fn release(call: &mut External<Option<Running>>) {
    call.take();
}

/// Resumes a call with a function's result as JSON, or with the text of its failure.
#[napi(catch_unwind)]
pub fn answer(question: &mut External<Option<Question>>, succeeded: bool, text: String) {
    if let Some(question) = question.take() {
        question.answer(if succeeded { Ok(text.into_bytes()) } else { Err(text) });
    }
}

/// A call in flight. Node drops it when a worker is terminated, which stops the work.
pub struct Running(Call);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// One event of a call. Exactly one member is set.
#[derive(Default)]
#[napi(object, object_from_js = false)]
pub struct Notice {
    /// The call succeeded.
    pub value: Option<Either<String, External<AnyHandle>>>,
    /// The call failed with this error record.
    pub failure: Option<String>,
    /// The call needs a function run.
    pub ask: Option<Ask>,
}

/// A request to run one of the user's functions.
#[napi(object, object_from_js = false)]
pub struct Ask {
    /// The number that stands for the function.
    pub callback: f64,
    /// Its argument as JSON.
    pub argument: String,
    /// What to pass to [`answer`].
    pub question: External<Option<Question>>,
}

impl From<Event> for Notice {
    fn from(event: Event) -> Self {
        match event {
            Event::Done(Ok(output)) => Self { value: Some(value(output)), ..Self::default() },
            Event::Done(Err(error)) => Self { failure: Some(record(&error)), ..Self::default() },
            Event::Ask(mut question) => {
                let ask = Ask {
                    callback: question.callback as f64,
                    argument: std::mem::take(&mut question.argument),
                    question: External::new(Some(question)),
                };
                Self { ask: Some(ask), ..Self::default() }
            }
        }
    }
}

fn input(handles: &[&External<AnyHandle>], json: String, attached: Option<&[u8]>) -> Input {
    let handles = handles.iter().map(|handle| AnyHandle::clone(handle)).collect();
    Input { handles, json: json.into_bytes() }.with_attached(attached.unwrap_or_default())
}

fn value(output: Output) -> Value {
    match output {
        Output::Json(json) => Either::A(webhooks_cc::json::lossy(&json).into_owned()),
        Output::Handle(handle) => Either::B(External::new(handle)),
    }
}
