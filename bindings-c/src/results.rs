//! From what a call gave to what its `out` parameter gets.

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

pub(crate) fn parse(json: &[u8]) -> Result<Value> {
    serde_json::from_slice(json).map_err(|_| unexpected("not JSON"))
}

fn unexpected(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidResponse, format!("Unexpected answer from the server: {cause}"))
        .with_code("invalid_response")
        .with_hint("Check that the base URL names a webhooks.cc server")
}

fn value(output: Output) -> Result<Value> {
    if let Output::Json(json) = output { parse(&json) } else { Ok(Value::Null) }
}

impl Received for () {
    fn receive(_: Output, _: Functions) -> Result<Self> {
        Ok(())
    }
}

impl Received for bool {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(value(output)? == true)
    }
}

impl Received for i64 {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(Node::from(value(output)?).integer())
    }
}

impl Received for f64 {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        Ok(Node::from(value(output)?).number())
    }
}

impl Received for OwnedText {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        value(output)?.as_str().map_or(Ok(Self::default()), Self::new)
    }
}

/// A `char *` that holds JSON.
#[repr(transparent)]
#[derive(Default)]
pub struct OwnedJson(OwnedText);

impl Received for OwnedJson {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        OwnedText::new(value(output)?.to_string()).map(Self)
    }
}

impl<T: View> Received for Option<Box<T>> {
    fn receive(output: Output, _: Functions) -> Result<Self> {
        let node = Node::from(value(output)?);
        if node.is_present() && node.view::<T>().is_none() {
            return Err(unexpected("a value of the wrong type"));
        }
        Ok(node.is_present().then(|| Box::new(T::new(node))))
    }
}
