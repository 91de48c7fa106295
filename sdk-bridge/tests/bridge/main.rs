//! The contract that every binding relies on.

mod arguments;

use std::sync::mpsc::{self, Receiver};

use webhooks_cc_bridge::{
    CALLBACK_FAILED, Call, Error, ErrorKind, Event, Input, Output, operation,
};

fn start(path: &str, json: &str) -> (Call, Receiver<Event>) {
    let (sender, events) = mpsc::channel();
    let sink = move |event| sender.send(event).unwrap();
    (operation(path).unwrap().start(Input::json(json), sink), events)
}

/// The call's result, having checked that nothing follows it.
fn result(events: Receiver<Event>) -> Result<Output, Error> {
    match <[Event; 1]>::try_from(Vec::from_iter(events)) {
        Ok([Event::Done(result)]) => result,
        other => panic!("expected one Done, got {other:?}"),
    }
}

#[test]
fn a_panic_becomes_an_error() {
    let now = operation("diagnostics.panic").unwrap().run(Input::json("[]"));
    for error in [now.unwrap_err(), result(start("diagnostics.panicLater", "[]").1).unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().contains("asked to panic"));
    }
}

#[test]
fn a_cancelled_call_ends_exactly_once_whether_or_not_it_began() {
    for _ in 0..200 {
        let (call, events) = start("diagnostics.hang", "[]");
        call.cancel();
        call.cancel();
        assert_eq!(result(events).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn a_call_asks_its_host_and_goes_on_with_the_answer() {
    let (_call, events) = start("diagnostics.ask", r#"[7, {"a": 1}]"#);
    let Ok(Event::Ask(question)) = events.recv() else { panic!("no question") };
    assert_eq!((question.callback, question.argument.as_str()), (7, r#"{"a":1}"#));
    question.answer(Ok(b"[true]".into()));
    assert!(matches!(result(events), Ok(Output::Json(json)) if json == "[true]"));
}

#[test]
fn an_unanswered_question_fails_the_call() {
    let (_call, events) = start("diagnostics.ask", "[7]");
    drop(events.recv());
    assert!(result(events).unwrap_err().has_code(CALLBACK_FAILED));
}

#[test]
fn a_bad_argument_is_named_but_not_quoted() {
    let error = result(start("diagnostics.ask", r#"["whcc_secret"]"#).1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert_eq!(
        error.message(),
        "Invalid function: expected a whole number of 0 or more, but got text"
    );
}
