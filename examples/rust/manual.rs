//! The manual's pages, so that `cargo test` runs their Rust samples.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
