//! Reading headers in place, whatever holds them.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use indexmap::IndexMap;

/// Anything that can find a request header.
pub trait HeaderLookup {
    /// The first value of the header `name`, which is given in lower case and matches in any.
    fn header(&self, name: &str) -> Option<Cow<'_, str>>;
}

impl dyn HeaderLookup + '_ {
    /// Like [`HeaderLookup::header`], but an empty value counts as missing.
    pub(super) fn filled(&self, name: &str) -> Option<Cow<'_, str>> {
        self.header(name).filter(|value| !value.is_empty())
    }
}

impl HeaderLookup for http::HeaderMap {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name).map(|value| value_text(value.as_bytes()))
    }
}

/// The values of the headers that verification reads, in the order of their names. A binding picks
/// them on its own side, where that is cheap.
pub struct PickedHeaders<'a, V> {
    /// From [`super::Provider::headers_read`] or [`super::Forwarded::headers_read`].
    pub names: &'a [&'a str],
    /// Empty, or left off the end, for a header that the request lacks.
    pub values: &'a [V],
}

impl<V: AsRef<[u8]>> HeaderLookup for PickedHeaders<'_, V> {
    fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, value) = self.names.iter().zip(self.values).find(|(known, _)| **known == name)?;
        Some(value_text(value.as_ref()))
    }
}

/// `from_utf8` is several times faster than the lossy form on the ASCII that headers nearly always are.
fn value_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Implements the lookup for a collection that iterates over names and values.
macro_rules! lookup_by_scan {
    ($collection:ty $(, $($extra:tt)+)?) => {
        impl<K: AsRef<str>, V: AsRef<str> $(, $($extra)+)?> HeaderLookup for $collection {
            fn header(&self, name: &str) -> Option<Cow<'_, str>> {
                self.iter().find_map(|(key, value)| {
                    key.as_ref().eq_ignore_ascii_case(name).then(|| value.as_ref().into())
                })
            }
        }
    };
}

lookup_by_scan!(&[(K, V)]);
lookup_by_scan!([(K, V); N], const N: usize);
lookup_by_scan!(Vec<(K, V)>);
lookup_by_scan!(BTreeMap<K, V>);
lookup_by_scan!(HashMap<K, V, S>, S);
lookup_by_scan!(IndexMap<K, V, S>, S);
