//! Memory that the caller owns, and text that it comes to own.

use std::{
    ffi::{CStr, CString, c_char},
    ptr, slice,
};

use serde_json::Value;
use webhooks_cc::{Error, Result};

/// A `const char *`: NULL, or NUL-terminated text that outlives its use.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    pub(crate) const NULL: Self = Self(ptr::null());

    /// Lends text that ends in NUL to the caller.
    pub(crate) fn lend(terminated: &str) -> Self {
        debug_assert!(terminated.ends_with('\0'));
        Self(terminated.as_ptr().cast())
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: by the header's rules it is NUL-terminated and lives through the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn optional(&self, name: &str) -> Result<Option<&str>> {
        self.bytes().map(str::from_utf8).transpose().map_err(|_| invalid(name, "it is not UTF-8"))
    }

    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        required(name, self.optional(name)?)
    }

    /// The value of JSON text; NULL is `null`.
    pub(crate) fn json(&self, name: &str) -> Result<Value> {
        serde_json::from_str(self.optional(name)?.unwrap_or("null"))
            .map_err(|error| invalid(name, &format!("it is not JSON: {error}")))
    }
}

/// The start of a C array, which outlives its use.
#[repr(transparent)]
pub struct Array<T>(*const T);

impl<T> Array<T> {
    pub(crate) const NULL: Self = Self(ptr::null());

    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn lend(items: &[T]) -> Self {
        Self(items.as_ptr())
    }

    pub(crate) fn first(&self, len: usize, name: &str) -> Result<&[T]> {
        match len {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(invalid(name, "it is NULL")),
            // SAFETY: by the header's rules the caller gave this length with the pointer.
            _ => Ok(unsafe { slice::from_raw_parts(self.0, len) }),
        }
    }
}

impl Array<Text> {
    /// The strings before the first NULL; none if the array itself is NULL.
    pub(crate) fn until_null(&self, name: &str) -> Result<Option<Vec<&str>>> {
        let items = self.before_null().map(|item| item.required(name));
        (!self.0.is_null()).then(|| items.collect()).transpose()
    }

    pub(crate) fn before_null(&self) -> impl Iterator<Item = &Text> {
        let indexes = if self.0.is_null() { 0..0 } else { 0..usize::MAX };
        // SAFETY: by the header's rules the array ends in NULL, and nothing after that is read.
        indexes.map(|index| unsafe { &*self.0.add(index) }).take_while(|item| !item.0.is_null())
    }
}

/// A `char *` that the caller frees with `whk_string_free`.
#[repr(transparent)]
pub struct OwnedText(*mut c_char);

impl OwnedText {
    pub(crate) fn new(text: impl Into<Vec<u8>>) -> Result<Self> {
        let text = CString::new(text);
        let text =
            text.map_err(|_| invalid("result", "it holds a NUL, which a C string cannot"))?;
        Ok(Self(text.into_raw()))
    }
}

impl Default for OwnedText {
    fn default() -> Self {
        Self(ptr::null_mut())
    }
}

impl Drop for OwnedText {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: it came from `CString::into_raw`, and the header allows one free.
            drop(unsafe { CString::from_raw(self.0) });
        }
    }
}

/// Frees text that a function gave through a `char **`.
#[unsafe(no_mangle)]
pub extern "C" fn whk_string_free(text: OwnedText) {
    drop(text);
}

pub(crate) fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| invalid(name, "it is NULL"))
}

pub(crate) fn invalid(name: &str, cause: &str) -> Error {
    Error::invalid_input(format!("Invalid {name}: {cause}"))
}
