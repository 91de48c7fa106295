//! The fuzz targets. The core's tests include this module too, and replay its inputs.

mod aauth;
mod credentials;
mod email;
mod frames;
mod placeholders;
mod server;
mod signatures;
mod smtp;
mod tokens;
mod values;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub struct Target {
    pub name: &'static str,
    /// Panics on an input that the product gets wrong.
    pub run: fn(&[u8]),
    pub seeds: fn() -> Vec<String>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        &[$(Target { name: stringify!($name), run: $name::run, seeds: $name::seeds }),*]
    };
}

pub const TARGETS: &[Target] =
    targets![credentials, frames, signatures, placeholders, values, email, smtp, tokens, aauth];

/// Several texts from one input, which a NUL separates. Missing ones are empty.
fn fields<const N: usize>(input: &[u8]) -> [String; N] {
    let mut parts = input.splitn(N, |byte| *byte == 0);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned())
}

/// Lines of `name: value`.
fn headers(text: &str) -> webhooks_cc::StringMap {
    let pairs = text.split('\n').filter_map(|line| line.split_once(": "));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn header_lines(headers: &webhooks_cc::StringMap) -> String {
    headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect()
}

fn owned(seeds: &[&str]) -> Vec<String> {
    seeds.iter().map(|seed| (*seed).to_owned()).collect()
}

fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
    RUNTIME.block_on(future.into_future())
}
