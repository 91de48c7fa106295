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
        self.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()))
    }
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
