//! Clients, servers and the other objects that have state.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use webhooks_cc::Result;
use webhooks_cc_bridge::{AnyHandle, Input, Output, guarded, operation};

use crate::{callbacks::Functions, results::parse, view::Node};

/// What every handle type wraps.
pub(crate) struct Object {
    pub(crate) handle: AnyHandle,
    pub(crate) functions: Mutex<Functions>,
    /// Each value that a property has had, because C may still hold its text.
    properties: Mutex<Vec<(bytes::Bytes, Node)>>,
}

/// A handle type.
pub(crate) trait Class {
    fn new(object: Object) -> Self;
    fn object(&self) -> &Object;
}

/// Declares handle types. It is a macro so that cbindgen does not see inside them.
macro_rules! classes {
    ($($name:ident),* $(,)?) => {$(
        pub struct $name($crate::object::Object);

        impl $crate::object::Class for $name {
            fn new(object: $crate::object::Object) -> Self {
                Self(object)
            }

            fn object(&self) -> &$crate::object::Object {
                &self.0
            }
        }

        impl $crate::results::Received for Option<Box<$name>> {
            fn receive(
                output: webhooks_cc_bridge::Output,
                functions: $crate::callbacks::Functions,
            ) -> webhooks_cc::Result<Self> {
                Ok($crate::object::wrap(output, functions))
            }
        }
    )*};
}
pub(crate) use classes;

pub(crate) fn wrap<T: Class>(output: Output, functions: Functions) -> Option<Box<T>> {
    let Output::Handle(handle) = output else { return None };
    Some(Box::new(T::new(Object {
        handle,
        functions: functions.into(),
        properties: Mutex::default(),
    })))
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees an object. Stopping a server runs enough code to need a guard.
pub(crate) fn release(object: Option<Box<impl Class>>) {
    let _ = guarded(|| {
        drop(object);
        Ok(())
    });
}

/// Reads a property. Text that `read` lends lives as long as the object. NULL has only nulls.
pub(crate) fn property<T>(this: Option<&impl Class>, path: &str, read: fn(&Node) -> T) -> T {
    let value = this.and_then(|this| guarded(|| this.object().property(path, read)).ok());
    value.flatten().unwrap_or_else(|| read(&Node::default()))
}

impl Object {
    fn property<T>(&self, path: &str, read: fn(&Node) -> T) -> Result<Option<T>> {
        let input = Input { handles: vec![self.handle.clone()], json: b"[]".into() };
        let Output::Json(json) = operation(path)?.run(input)? else { return Ok(None) };
        let value: Value = parse(&json)?;
        if value.is_number() {
            // Nothing is lent, and a clock's readings would pile up.
            return Ok(Some(read(&value.into())));
        }
        let mut known = lock(&self.properties);
        if known.iter().all(|(seen, _)| *seen != json) {
            known.push((json.clone(), value.into()));
        }
        Ok(known.iter().find(|(seen, _)| *seen == json).map(|(_, node)| read(node)))
    }
}
