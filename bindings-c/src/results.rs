//! From what a call gave to what its `out` parameter gets.

use serde::de::DeserializeOwned;
use serde_json::Value;
use webhooks_cc::{Error, ErrorKind, Result};
use webhooks_cc_bridge::Output;

use crate::{
    callbacks::Functions,
    pointers::OwnedText,
    view::{Node, View},
};

/// A type that an `out` parameter can point to. A failed call leaves its default there.
pub(crate) trait Received: Default {
    fn receive(output: Output, functions: Functions) -> Result<Self>;
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let parsed = str::from_utf8(json).ok().and_then(|text| serde_json::from_str(text).ok());
    parsed.ok_or_else(|| unexpected("not JSON"))
}

fn unexpected(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidResponse, format!("Unexpected answer from the server: {cause}"))
        .with_code("invalid_response")
        .with_hint("Check that the base URL names a webhooks.cc server")
}

fn read<T: DeserializeOwned + Default>(output: Output) -> Result<T> {
    if let Output::Json(json) = output { parse(&json) } else { Ok(T::default()) }
}

impl Received for () {
    fn receive(_: Output, _: Functions) -> Result<Self> {
        Ok(())
    }
}

impl Received for bool {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(read::<Value>(output)? == true)
    }
}

impl Received for i64 {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(read::<Node>(output)?.integer())
    }
}

impl Received for f64 {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(read::<Node>(output)?.number())
    }
}

impl Received for OwnedText {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        read::<Value>(output)?.as_str().map_or(Ok(Self::default()), Self::new)
    }
}

/// A `char *` that holds JSON.
#[repr(transparent)]
#[derive(Default)]
pub struct OwnedJson(OwnedText);

impl Received for OwnedJson {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        OwnedText::new(read::<Value>(output)?.to_string()).map(Self)
    }
}

impl<T: View> Received for Option<Box<T>> {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        let node = read::<Node>(output)?;
        if node.is_present() && node.view::<T>().is_none() {
            return Err(unexpected("a value of the wrong type"));
        }
        Ok(node.is_present().then(|| Box::new(T::new(node))))
    }
}
