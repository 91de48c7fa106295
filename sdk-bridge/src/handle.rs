//! Stateful objects, which stay in Rust while a host holds them.

use std::{any::Any, fmt, marker::PhantomData, mem, ops::Deref, process, sync::Arc};

use webhooks_cc::{Error, Result};

/// A type that the table declares as a class.
pub trait Class: Any + Send + Sync {
    /// The module and the name, such as `sandbox.SandboxClient`.
    const PATH: &str;
}

/// An object of any class. Clones share it, and the last one to be dropped frees it.
#[derive(Clone)]
pub struct AnyHandle {
    object: Arc<dyn Any + Send + Sync>,
    path: &'static str,
    process: u32,
}

impl AnyHandle {
    /// Wraps an object of a class that the table declares.
    pub fn new<T: Class>(object: T) -> Self {
        Self { object: Arc::new(object), path: T::PATH, process: process::id() }
    }

    /// The module and the name of its class.
    pub fn path(&self) -> &'static str {
        self.path
    }

    /// The object, for a binding's direct calls into the core.
    pub fn get<T: Class>(&self) -> Result<&T> {
        self.object.downcast_ref().ok_or_else(|| self.is_not(T::PATH))
    }

    pub(crate) fn typed<T: Class>(self) -> Result<Handle<T>> {
        let object = self.object.clone().downcast().map_err(|_| self.is_not(T::PATH))?;
        Ok(Handle { object, process: self.process })
    }

    fn is_not(&self, expected: &str) -> Error {
        Error::invalid_input(format!("Expected a {expected}, but got a {}", self.path))
    }
}

impl Drop for AnyHandle {
    fn drop(&mut self) {
        // An inherited object's sockets and files are the parent's too, so a child leaks it.
        if self.process != process::id() {
            mem::forget(self.object.clone());
        }
    }
}

impl fmt::Debug for AnyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path)
    }
}

/// In a row: an object of class `T`, as a parameter or as the result.
pub struct Handle<T> {
    object: Arc<T>,
    process: u32,
}

impl<T: Class> Handle<T> {
    /// The object, unless it came through a fork. For classes that hold a connection of their own.
    pub(crate) fn unless_inherited(&self) -> Result<&T> {
        if self.process == process::id() {
            return Ok(&self.object);
        }
        let name = T::PATH.rsplit('.').next().unwrap_or_default();
        Err(Error::invalid_input(format!("This {name} was opened before a fork, by the parent"))
            .with_hint("Open another in this process"))
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

/// In a row: a result that is an object of class `T` or nothing. The body gives an `Option<T>`.
pub struct MaybeHandle<T>(PhantomData<T>);
