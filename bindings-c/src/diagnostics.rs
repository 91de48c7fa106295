//! For the library's own tests. It is not in the header.

use crate::{
    call::{NO_RESULT, call},
    error::whk_error,
};

/// Panics, and so returns an error.
#[unsafe(no_mangle)]
pub extern "C" fn whk_test_panic(is_on_another_thread: bool) -> Option<Box<whk_error>> {
    call(NO_RESULT, |call| match is_on_another_thread {
        true => call.wait("diagnostics.panicLater", None),
        false => call.run("diagnostics.panic"),
    })
}
