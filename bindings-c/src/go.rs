//! The bridge itself, for the Go package, whose calls must not block a thread.
//!
//! It is no part of the C API. Its header is `bindings-go/internal/native/bridge.h`.

use std::mem::MaybeUninit;

use bytes::Bytes;
use serde_json::json;
use webhooks_cc::{Error, Host, Result};
use webhooks_cc_bridge::{
    AnyHandle, Call, Event, Input, Operation, Output, Question, guarded, operation, verify_packed,
};

use crate::pointers::Array;

/// Something that Go holds until it calls `whk_go_release`.
pub enum whk_go_held {
    Text { _kept: Bytes },
    Handle(AnyHandle),
    Question(Question),
    Call(Call),
}

/// What an event is.
#[repr(C)]
pub enum whk_go_kind {
    /// The call ended with JSON.
    WHK_GO_JSON,
    /// The call ended with an object, which is `held`.
    WHK_GO_HANDLE,
    /// The call ended with an error record.
    WHK_GO_FAILURE,
    /// The call wants the function `callback` run, and an answer to `held`.
    WHK_GO_QUESTION,
}

/// What a call reports. `data` lives as long as `held`.
#[repr(C)]
pub struct whk_go_event {
    kind: whk_go_kind,
    data: *const u8,
    len: usize,
    callback: u64,
    held: Box<whk_go_held>,
}

impl whk_go_event {
    fn text(kind: whk_go_kind, text: Bytes) -> Self {
        let (data, len) = (text.as_ptr(), text.len());
        Self { kind, data, len, callback: 0, held: Box::new(whk_go_held::Text { _kept: text }) }
    }

    /// The last event of a call.
    pub(crate) fn done(result: Result<Output>) -> Self {
        match result {
            Ok(Output::Json(json)) => Self::text(whk_go_kind::WHK_GO_JSON, json),
            Ok(Output::Handle(handle)) => Self {
                held: Box::new(whk_go_held::Handle(handle)),
                ..Self::text(whk_go_kind::WHK_GO_HANDLE, Bytes::new())
            },
            Err(error) => Self::text(whk_go_kind::WHK_GO_FAILURE, json!(error).to_string().into()),
        }
    }

    fn question(question: Question) -> Self {
        let (data, len) = (question.argument.as_ptr(), question.argument.len());
        let (callback, held) = (question.callback, Box::new(whk_go_held::Question(question)));
        Self { kind: whk_go_kind::WHK_GO_QUESTION, data, len, callback, held }
    }
}

type Handles<'a> = Array<Option<&'a whk_go_held>>;

fn prepare(
    path: &[u8],
    handles: &[Option<&whk_go_held>],
    json: &[u8],
) -> Result<(&'static Operation, Input)> {
    let handle = |held: &Option<&whk_go_held>| match held {
        Some(whk_go_held::Handle(handle)) => Ok(handle.clone()),
        _ => Err(Error::invalid_input("The object is nil, or did not come from its constructor")),
    };
    let handles = handles.iter().map(handle).collect::<Result<_>>()?;
    Ok((operation(&String::from_utf8_lossy(path))?, Input { handles, json: json.into() }))
}

/// Says that the host is Go.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_load() {
    Host::Go.install();
}

/// Runs a row that does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_run(
    path: Array<u8>,
    path_len: usize,
    handles: Handles,
    handles_len: usize,
    json: Array<u8>,
    json_len: usize,
) -> whk_go_event {
    whk_go_event::done(guarded(|| {
        let (path, json) = (path.first(path_len, "path")?, json.first(json_len, "json")?);
        let (operation, input) = prepare(path, handles.first(handles_len, "handles")?, json)?;
        operation.run(input)
    }))
}

/// Starts a row. `sink` gets its events on any thread, the last exactly once.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_start(
    path: Array<u8>,
    path_len: usize,
    handles: Handles,
    handles_len: usize,
    json: Array<u8>,
    json_len: usize,
    sink: extern "C" fn(key: usize, event: whk_go_event),
    key: usize,
) -> Option<Box<whk_go_held>> {
    let started = guarded(|| {
        let (path, json) = (path.first(path_len, "path")?, json.first(json_len, "json")?);
        let (operation, input) = prepare(path, handles.first(handles_len, "handles")?, json)?;
        Ok(operation.start(input, move |event| match event {
            Event::Ask(question) => sink(key, whk_go_event::question(question)),
            Event::Done(result) => sink(key, whk_go_event::done(result)),
        }))
    });
    let call = started.map_err(|error| sink(key, whk_go_event::done(Err(error))));
    call.ok().map(|call| Box::new(whk_go_held::Call(call)))
}

/// `report` is set unless a request is valid and nothing more needs saying.
#[repr(C)]
pub struct whk_go_verdict {
    has_report: bool,
    report: MaybeUninit<whk_go_event>,
}

/// Judges a request that is packed as `sdk-bridge/src/packed.rs` describes.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_verify(
    keys: Option<&whk_go_held>,
    packed: Array<u8>,
    packed_len: usize,
    body: Array<u8>,
    body_len: usize,
) -> whk_go_verdict {
    let keys = if let Some(whk_go_held::Handle(keys)) = keys { Some(keys) } else { None };
    let judge = || {
        verify_packed(
            packed.first(packed_len, "packed")?,
            Some(body.first(body_len, "body")?),
            keys,
        )
    };
    let report = judge()
        .transpose()
        .map(|json| whk_go_event::done(json.map(|json| Output::Json(json.into()))));
    whk_go_verdict {
        has_report: report.is_some(),
        report: report.map_or(MaybeUninit::zeroed(), MaybeUninit::new),
    }
}

/// Stops a call.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_cancel(call: Option<&whk_go_held>) {
    if let Some(whk_go_held::Call(call)) = call {
        call.cancel();
    }
}

/// Answers a question with JSON, or with the text of a failure, and releases it.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_answer(
    question: Box<whk_go_held>,
    has_failed: bool,
    text: Array<u8>,
    text_len: usize,
) {
    if let (whk_go_held::Question(question), Ok(text)) = (*question, text.first(text_len, "text")) {
        let cause = || String::from_utf8_lossy(text).into_owned();
        question.answer(if has_failed { Err(cause()) } else { Ok(text.into()) });
    }
}

/// Lets go of anything held.
#[unsafe(no_mangle)]
pub extern "C" fn whk_go_release(held: Option<Box<whk_go_held>>) {
    let _ = guarded(|| {
        drop(held);
        Ok(())
    });
}
