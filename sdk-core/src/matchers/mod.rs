//! Tests on a capture, as data, so that they run in the core and can say why they failed.

mod body;
mod check;
mod email;
mod mismatch;

use std::{cell::RefCell, fmt, sync::Arc};

pub use email::{EmailCriteria, TextCriterion, TextPattern, is_email_request};
pub use mismatch::Mismatch;
pub(crate) use mismatch::{show_text, show_value};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Request, rules::pattern::compile_glob};

/// A test on a capture. Build one with [`match_method`] and its siblings, or [`Matcher::from_fn`].
///
/// In JSON it is an object such as `{"type": "header", "name": "x-event", "value": "push"}`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Matcher(Arc<Kind>);

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Matcher {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Matcher".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "A test on a capture.", "x-native": true })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Kind {
    Method {
        method: String,
    },
    Header {
        name: String,
        value: Option<String>,
    },
    QueryParam {
        key: String,
        value: Option<String>,
    },
    Path {
        pattern: Glob,
    },
    BodyPath {
        path: String,
        value: Value,
    },
    JsonField {
        field: String,
        value: Value,
    },
    BodySubset {
        subset: Value,
    },
    ContentType {
        content_type: String,
    },
    Verified,
    Unverified,
    Email(EmailCriteria),
    All {
        matchers: Vec<Matcher>,
    },
    Any {
        matchers: Vec<Matcher>,
    },
    #[serde(skip)]
    Function(Box<dyn Fn(&Request) -> bool + Send + Sync>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
struct Glob {
    source: String,
    /// Absent for a pattern of so many thousand wildcards that it cannot be compiled.
    regex: Option<Arc<Regex>>,
}

impl From<String> for Glob {
    fn from(source: String) -> Self {
        const KEPT: usize = 8;
        thread_local! {
            // A binding passes its matcher anew for each capture that it tests.
            static RECENT: RefCell<Vec<Glob>> = const { RefCell::new(Vec::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            recent.iter().find(|glob| glob.source == source).cloned().unwrap_or_else(|| {
                let glob = Self { regex: compile_glob(&source).ok().map(Arc::new), source };
                recent.truncate(KEPT - 1);
                recent.insert(0, glob.clone());
                glob
            })
        })
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.source
    }
}

impl Matcher {
    /// Any function as a matcher. It cannot be serialized, nor explain a miss.
    pub fn from_fn(test: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        Kind::Function(Box::new(test)).into()
    }

    /// Whether the capture passes.
    pub fn matches(&self, request: &Request) -> bool {
        self.mismatch(request).is_none()
    }

    /// Why the capture does not pass, or `None` when it does. A function is called at most once.
    pub fn mismatch(&self, request: &Request) -> Option<Mismatch> {
        self.check(request).err()
    }

    /// Whether a built-in part looks at the signature verdict, which arrives after the capture.
    pub fn needs_verdict(&self) -> bool {
        self.has_part(|kind| matches!(kind, Kind::Verified | Kind::Unverified))
    }

    /// Whether a part is a function, which may look at any field.
    pub fn has_function(&self) -> bool {
        self.has_part(|kind| matches!(kind, Kind::Function(_)))
    }

    fn has_part(&self, test: fn(&Kind) -> bool) -> bool {
        match &*self.0 {
            Kind::All { matchers } | Kind::Any { matchers } => {
                matchers.iter().any(|part| part.has_part(test))
            }
            kind => test(kind),
        }
    }
}

impl From<Kind> for Matcher {
    fn from(kind: Kind) -> Self {
        Self(Arc::new(kind))
    }
}

impl fmt::Debug for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matcher({self})")
    }
}

/// The method, in any case.
pub fn match_method(method: impl Into<String>) -> Matcher {
    Kind::Method { method: method.into() }.into()
}

/// A header with this name in any case and, unless `value` is `None`, exactly this value.
pub fn match_header<'a>(name: impl Into<String>, value: impl Into<Option<&'a str>>) -> Matcher {
    Kind::Header { name: name.into(), value: value.into().map(str::to_owned) }.into()
}

/// A query parameter with exactly this key and, unless `value` is `None`, this value.
pub fn match_query_param<'a>(key: impl Into<String>, value: impl Into<Option<&'a str>>) -> Matcher {
    Kind::QueryParam { key: key.into(), value: value.into().map(str::to_owned) }.into()
}

/// The whole path, against a glob with `*`, `**` and `?`.
pub fn match_path(pattern: impl Into<String>) -> Matcher {
    Kind::Path { pattern: pattern.into().into() }.into()
}

/// A string, number, boolean or null at a dotted path in the JSON body. Types are strict.
pub fn match_body_path(path: impl Into<String>, value: impl Into<Value>) -> Matcher {
    Kind::BodyPath { path: path.into(), value: value.into() }.into()
}

/// Like [`match_body_path`] for one top-level key, which may hold dots.
pub fn match_json_field(field: impl Into<String>, value: impl Into<Value>) -> Matcher {
    Kind::JsonField { field: field.into(), value: value.into() }.into()
}

/// A JSON body that holds `subset`: its objects may have more keys and its arrays more items.
pub fn match_body_subset(subset: impl Into<Value>) -> Matcher {
    Kind::BodySubset { subset: subset.into() }.into()
}

/// The content type, in any case and with any parameters after it.
pub fn match_content_type(content_type: impl Into<String>) -> Matcher {
    Kind::ContentType { content_type: content_type.into() }.into()
}

/// A capture whose signature the server found valid.
pub fn match_verified() -> Matcher {
    Kind::Verified.into()
}

/// A capture whose signature the server found invalid. An unchecked one does not match.
pub fn match_unverified() -> Matcher {
    Kind::Unverified.into()
}

/// A mail that meets every criterion given.
pub fn match_email(criteria: EmailCriteria) -> Matcher {
    Kind::Email(criteria).into()
}

/// Every one of `matchers`. A function runs only if those before it matched.
pub fn match_all(matchers: impl IntoIterator<Item = Matcher>) -> Matcher {
    Kind::All { matchers: matchers.into_iter().collect() }.into()
}

/// At least one of `matchers`.
pub fn match_any(matchers: impl IntoIterator<Item = Matcher>) -> Matcher {
    Kind::Any { matchers: matchers.into_iter().collect() }.into()
}
