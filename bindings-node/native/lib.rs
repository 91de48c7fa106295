//! The native library of `@webhooks-cc/sdk`. `src/bridge/native.ts` declares what it exports.

// Public, because in a test build nothing registers the exports and they would count as unused.
pub mod call;
pub mod verify;

use napi_derive::napi;
use webhooks_cc::{Error, Host, Timestamp, Variables};

/// The `code` of a thrown error.
type Code = &'static str;

/// Tells the core that its host is Node, and gives the names of the variables that it reads.
#[napi(catch_unwind)]
pub fn install() -> Vec<&'static str> {
    Host::Node.install();
    Variables::NAMES.into()
}

/// Runs the `whk` command to its end, and returns its exit status.
#[napi(catch_unwind)]
pub fn whk(arguments: Vec<String>) -> u8 {
    ::whk::run(["whk".to_owned()].into_iter().chain(arguments))
}

/// Waits out the present millisecond and returns it, so that whatever the caller does next bears a
/// later timestamp than whatever it did before. A test's fake timers do not replace this clock.
#[napi(catch_unwind)]
pub fn finish_millisecond() -> f64 {
    let now = Timestamp::now();
    std::thread::sleep(std::time::Duration::from_millis(1));
    now.as_millis() as f64
}

/// The JSON from which TypeScript builds the right `Error` subclass.
fn record(error: &Error) -> String {
    serde_json::to_string(error).expect("an error record holds only JSON values")
}

/// What to throw so that `direct` in `src/bridge/call.ts` turns it into that subclass.
fn throw(error: Error) -> napi::Error<Code> {
    napi::Error::new("WHK_FAILURE", record(&error))
}
