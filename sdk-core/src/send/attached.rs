//! A body that a binding passes beside its JSON, which spares escaping and base64.

use std::{cell::RefCell, ops::Range};

use bytes::Bytes;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Body, response::base64_bytes};
use crate::{Error, Result};

thread_local! {
    static ATTACHED: RefCell<Bytes> = const { RefCell::new(Bytes::new()) };
}

/// The ways to write a [`Body`] in JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Written {
    Text(String),
    #[serde(with = "base64_bytes")]
    Bytes(Bytes),
    Json(Box<RawValue>),
    TextAt(Range<usize>),
    BytesAt(Range<usize>),
}

impl Body {
    /// While `read` runs, `{"textAt": [start, end]}` and `bytesAt` mean that part of `attached`.
    #[doc(hidden)]
    pub fn with_attached<T>(attached: &Bytes, read: impl FnOnce() -> T) -> T {
        ATTACHED.set(attached.clone());
        let value = read();
        ATTACHED.take();
        value
    }
}

impl TryFrom<Written> for Body {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        let part = |range: Range<usize>| {
            let part = ATTACHED.with_borrow(|all| Some(all.slice_ref(all.get(range)?)));
            part.ok_or_else(|| Error::invalid_input("the body is not attached"))
        };
        match written {
            Written::Text(text) => Ok(Self::Text(text)),
            Written::Bytes(bytes) => Ok(Self::Bytes(bytes)),
            Written::Json(json) => Self::parse_json(json.get()),
            Written::BytesAt(range) => part(range).map(Self::Bytes),
            Written::TextAt(range) => String::from_utf8(part(range)?.into())
                .map(Self::Text)
                .map_err(|_| Error::invalid_input("the text is not UTF-8")),
        }
    }
}
