//! The result of a call, and how a row's value becomes one.

use std::{fmt, marker::PhantomData};

use bytes::Bytes;
use serde::Serialize;
use webhooks_cc::{Error, ErrorKind, Result, Unparsed};

use crate::{AnyHandle, Handle, MaybeHandle, handle::Class};

/// What a successful call gives.
pub enum Output {
    /// JSON text; `null` for no value. After a [`Verbatim`] row it is the server's own, unchecked.
    Json(Bytes),
    /// A new object.
    Handle(AnyHandle),
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The text may hold a token.
            Self::Json(json) => write!(f, "Json({} bytes)", json.len()),
            Self::Handle(handle) => handle.fmt(f),
        }
    }
}

/// A type that a row may declare as its result.
pub(crate) trait Returned {
    /// What the row's body gives.
    type Value;

    fn output(value: Self::Value) -> Result<Output>;
}

impl<T: Serialize> Returned for T {
    type Value = T;

    fn output(value: T) -> Result<Output> {
        Ok(Output::Json(to_json(&value)?.into()))
    }
}

impl<T: Class> Returned for Handle<T> {
    type Value = T;

    fn output(object: T) -> Result<Output> {
        Ok(Output::Handle(AnyHandle::new(object)))
    }
}

impl<T: Class> Returned for MaybeHandle<T> {
    type Value = Option<T>;

    fn output(object: Option<T>) -> Result<Output> {
        object.map_or(Ok(Output::Json(Bytes::from_static(b"null"))), Handle::<T>::output)
    }
}

/// In a row: a `T` passed on as the server's own JSON, so that only the host parses it. The body
/// gives an [`Unparsed<T>`].
pub struct Verbatim<T>(PhantomData<T>);

impl<T> Returned for Verbatim<T> {
    type Value = Unparsed<T>;

    fn output(value: Unparsed<T>) -> Result<Output> {
        Ok(Output::Json(value.into_bytes()))
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| {
        Error::new(ErrorKind::Internal, format!("A result cannot be written as JSON: {error}"))
    })
}
