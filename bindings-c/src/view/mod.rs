//! A result as a tree whose text C can borrow.

mod read;

use std::{ptr, sync::OnceLock};

use serde::Deserialize;
use serde_json::{Map, Number, Value};
use webhooks_cc::IsoTime;

use crate::pointers::Text;

/// One JSON value. Every result type is a `Node` under another name.
#[derive(Default)]
pub(crate) struct Node {
    content: Content,
    made: OnceLock<Box<Made>>,
}

/// What few nodes are asked for. Boxed, as a page has tens of thousands of nodes.
#[derive(Default)]
struct Made {
    json: OnceLock<String>,
    bytes: OnceLock<Vec<u8>>,
}

/// Text and keys end in NUL.
#[derive(Default)]
enum Content {
    #[default]
    Null,
    Flag(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

static MISSING: Node = Node { content: Content::Null, made: OnceLock::new() };

/// A name for a [`Node`] that C sees as a type of its own.
///
/// # Safety
///
/// The type is `repr(transparent)` over `Node`.
pub(crate) unsafe trait View: Sized {
    const IS_LIST: bool;

    fn new(node: Node) -> Self;
}

/// Declares result types. It is a macro so that cbindgen does not see their layout.
macro_rules! views {
    ($($name:ident: $is_list:literal),* $(,)?) => {$(
        #[repr(transparent)]
        pub struct $name($crate::view::Node);

        // SAFETY: declared transparent just above.
        unsafe impl $crate::view::View for $name {
            const IS_LIST: bool = $is_list;

            fn new(node: $crate::view::Node) -> Self {
                Self(node)
            }
        }
    )*};
}
pub(crate) use views;

/// The node behind a view. NULL reads as a value with nothing in it.
pub(crate) fn node<T: View>(view: Option<&T>) -> &Node {
    // SAFETY: a `View` has the layout of a `Node`.
    view.map_or(&MISSING, |view| unsafe { &*ptr::from_ref(view).cast() })
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self::deserialize(value).unwrap_or_default()
    }
}

fn bare(terminated: &str) -> &str {
    &terminated[..terminated.len() - 1]
}

impl Node {
    pub(crate) fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Flag(flag) => (*flag).into(),
            Content::Number(number) => number.clone().into(),
            Content::Text(text) => bare(text).into(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Object(members) => {
                let member = |(key, node): &(String, Self)| (bare(key).to_owned(), node.to_value());
                members.iter().map(member).collect::<Map<_, _>>().into()
            }
        }
    }

    /// This node as a `T`, if it has the shape of one.
    pub(crate) fn view<T: View>(&self) -> Option<&T> {
        let fits = match self.content {
            Content::List(_) => T::IS_LIST,
            Content::Object(_) => !T::IS_LIST,
            _ => false,
        };
        // SAFETY: a `View` has the layout of a `Node`.
        fits.then(|| unsafe { &*ptr::from_ref(self).cast() })
    }

    fn members(&self) -> &[(String, Self)] {
        if let Content::Object(members) = &self.content { members } else { &[] }
    }

    pub(crate) fn find(&self, is_wanted: impl Fn(&str) -> bool) -> &Self {
        let found = self.members().iter().find(|(key, _)| is_wanted(bare(key)));
        found.map_or(&MISSING, |(_, node)| node)
    }

    pub(crate) fn member(&self, name: &str) -> &Self {
        self.find(|key| key == name)
    }

    pub(crate) fn len(&self) -> usize {
        if let Content::List(items) = &self.content { items.len() } else { self.members().len() }
    }

    pub(crate) fn item(&self, index: usize) -> &Self {
        let item = match &self.content {
            Content::List(items) => items.get(index),
            _ => self.members().get(index).map(|(_, node)| node),
        };
        item.unwrap_or(&MISSING)
    }

    pub(crate) fn key(&self, index: usize) -> Text {
        self.members().get(index).map_or(Text::NULL, |(key, _)| Text::lend(key))
    }

    pub(crate) fn is_present(&self) -> bool {
        !matches!(self.content, Content::Null)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(bare(text)) } else { None }
    }

    pub(crate) fn text(&self) -> Text {
        if let Content::Text(text) = &self.content { Text::lend(text) } else { Text::NULL }
    }

    pub(crate) fn flag(&self) -> bool {
        matches!(self.content, Content::Flag(true))
    }

    pub(crate) fn number(&self) -> f64 {
        if let Content::Number(value) = &self.content { value.as_f64().unwrap_or(0.0) } else { 0.0 }
    }

    pub(crate) fn integer(&self) -> i64 {
        self.number() as i64
    }

    pub(crate) fn seconds_as_millis(&self) -> i64 {
        (self.number() * 1000.0) as i64
    }

    pub(crate) fn iso_as_millis(&self) -> i64 {
        let time = self.as_str().and_then(|text| text.parse::<IsoTime>().ok());
        time.map_or(0, |time| time.0.as_millis())
    }

    pub(crate) fn json(&self) -> Text {
        if !self.is_present() {
            return Text::NULL;
        }
        Text::lend(
            self.made
                .get_or_init(Box::default)
                .json
                .get_or_init(|| format!("{}\0", self.to_value())),
        )
    }

    /// Bytes that are made once and then live as long as the node. A NUL follows them.
    pub(crate) fn bytes(&self, make: impl FnOnce() -> Vec<u8>) -> &[u8] {
        let terminated =
            self.made.get_or_init(Box::default).bytes.get_or_init(|| [make(), vec![0]].concat());
        &terminated[..terminated.len() - 1]
    }
}
