//! The C library. `include/webhookscc.h` is made from this source and states the rules.
//!
//! Parameters have Rust types with the layout of a C pointer: `Option<&T>` is borrowed,
//! `Option<Box<T>>` changes owner, and [`pointers::Text`] is a string. So a caller who keeps the
//! header's rules is safe, and only `pointers.rs` and `view.rs` read raw memory.

#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(non_camel_case_types, reason = "types have their C names")]

mod call;
mod callbacks;
mod cancel;
mod captures;
/// cbindgen:ignore
mod diagnostics;
mod error;
mod generated;
/// cbindgen:ignore
mod go;
mod matchers;
mod object;
mod options;
mod pointers;
mod prelude;
mod results;
mod verify;
mod view;
