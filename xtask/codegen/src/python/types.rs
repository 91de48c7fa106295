//! How each type is annotated, sent and read in Python.

use anyhow::{Context, Result};
use heck::ToSnakeCase;
use serde_json::Value;

use crate::model::{Api, Shape, Type};

/// Structs that the official package passes as plain dicts in the server's spelling.
const DICTS: &[&str] = &["MockResponse", "ResponseRule", "Condition"];

/// A type that is written by hand, in a module that every generated one imports.
struct Native {
    name: &'static str,
    /// The annotations of an argument and of a result.
    accepts: &'static str,
    gives: &'static str,
    /// The function that prepares an argument, if it needs one.
    send: Option<&'static str>,
    /// Its kind in the notation of `_model.py`.
    kind: &'static str,
}

const NATIVE: &[Native] = &[
    Native {
        name: "TextCriterion",
        accepts: "str | Pattern[str]",
        gives: "str",
        send: Some("to_criterion"),
        kind: "str",
    },
    Native {
        name: "Body",
        accepts: "Any",
        gives: "str | bytes",
        send: Some("to_body"),
        kind: "from_body",
    },
    Native {
        name: "RequestHeaders",
        accepts: "Any",
        gives: "dict[str, str]",
        send: Some("to_headers"),
        kind: "dict",
    },
    Native {
        name: "Response",
        accepts: "Response",
        gives: "Response",
        send: None,
        kind: "from_response",
    },
    Native {
        name: "Error",
        accepts: "Exception",
        gives: "Exception",
        send: None,
        kind: "_from_record",
    },
    Native {
        name: "Matcher",
        accepts: "Matcher",
        gives: "Matcher",
        send: Some("to_builtin"),
        kind: "from_builtin",
    },
];

/// A callback gets its two members as two arguments.
const INBOX: &str = "Inbox";

/// Which of the two twin APIs is being written.
#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Blocking,
    Awaited,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Argument,
    Result,
}

#[derive(Clone, Copy)]
pub struct Types<'a> {
    pub api: &'a Api,
    pub flavor: Flavor,
    /// Whether a method named `list` hides the builtin.
    pub hides_list: bool,
}

impl Types<'_> {
    pub fn annotation(self, kind: &Type, direction: Direction) -> Result<String> {
        let of = |kind| self.annotation(kind, direction);
        let either = |argument: &str, result: &str| {
            if direction == Direction::Argument { argument } else { result }.to_owned()
        };
        Ok(match kind {
            Type::Unit => "None".into(),
            Type::Bool => "bool".into(),
            Type::Integer => "int".into(),
            Type::Number | Type::Seconds => "float".into(),
            Type::String | Type::Secret => "str".into(),
            Type::Bytes => "bytes".into(),
            Type::Timestamp | Type::EpochSeconds => either("float | datetime", "int"),
            Type::TimeBound => "float | str | datetime".into(),
            Type::IsoTime => "datetime".into(),
            Type::Duration => either("Duration", "float"),
            Type::Json => "Any".into(),
            Type::Literal(value) => format!("Literal[{}]", literal(value)),
            Type::List(item) => {
                let list = if self.hides_list { "builtins.list" } else { "list" };
                format!("{}[{}]", either("Sequence", list), of(item)?)
            }
            Type::Map(item) => format!("{}[str, {}]", either("Mapping", "dict"), of(item)?),
            Type::Optional(inner) | Type::Clearable(inner) => or_none(of(inner)?),
            Type::Union(choices) => choices.iter().map(of).collect::<Result<Vec<_>>>()?.join(" | "),
            Type::Handle(class) => self.class_name(class),
            Type::Callback { argument, result } => {
                let argument = match &**argument {
                    Type::Unit => String::new(),
                    Type::Named(name) if name == INBOX => "str, Endpoint".into(),
                    argument => self.annotation(argument, Direction::Result)?,
                };
                let result = match (&**result, self.annotation(result, Direction::Argument)?) {
                    (Type::Unit, _) => "object".into(),
                    (_, result) if self.flavor == Flavor::Blocking => result,
                    (_, result) => format!("{result} | Awaitable[{result}]"),
                };
                format!("Callable[[{argument}], {result}]")
            }
            Type::Named(name) => match &self.api.definitions[name].shape {
                _ if name == "CredentialsFile" => "bool | str | PathLike[str]".into(),
                _ if is_dict(name) => either("Mapping[str, Any]", "dict[str, Any]"),
                Shape::Struct(_) if direction == Direction::Argument && self.is_data(name) => {
                    format!("{name} | Mapping[str, Any]")
                }
                Shape::Struct(_) | Shape::Enum(_) => name.clone(),
                Shape::Alias(kind) => of(kind)?,
                Shape::Native => either(native(name)?.accepts, native(name)?.gives),
            },
        })
    }

    /// The type in the notation of `_model.py`.
    pub fn kind(self, kind: &Type) -> Result<String> {
        Ok(match kind.present() {
            Type::Bool => "bool".into(),
            Type::Integer | Type::Timestamp | Type::EpochSeconds => "int".into(),
            Type::Number | Type::Duration | Type::Seconds => "float".into(),
            Type::String | Type::Secret => "str".into(),
            Type::Bytes => "from_base64".into(),
            Type::IsoTime => "from_iso_time".into(),
            Type::List(item) if self.is_plain(item)? => "list".into(),
            Type::List(item) => format!("[{}]", self.kind(item)?),
            Type::Map(item) if self.is_plain(item)? => "dict".into(),
            Type::Map(item) => format!("{{str: {}}}", self.kind(item)?),
            Type::Named(name) => match &self.api.definitions[name].shape {
                _ if is_dict(name) => "dict".into(),
                Shape::Struct(_) => name.clone(),
                Shape::Enum(_) => "str".into(),
                Shape::Alias(kind) => self.kind(kind)?,
                Shape::Native => native(name)?.kind.into(),
            },
            _ => "None".into(),
        })
    }

    /// Whether its JSON, parsed, is already the Python value.
    pub fn is_plain(self, kind: &Type) -> Result<bool> {
        Ok(["None", "bool", "int", "float", "str", "list", "dict"].contains(&&*self.kind(kind)?))
    }

    /// The expression that sends `value`.
    pub fn send(self, kind: &Type, value: &str) -> Result<String> {
        let sent = match kind.present() {
            Type::IsoTime | Type::EpochSeconds => format!("to_iso_time({value})"),
            Type::Callback { argument, result } => {
                let wrap = if **result == Type::Unit { "observer" } else { "callback" };
                match &**argument {
                    Type::Unit => format!("{wrap}({value})"),
                    Type::Named(name) if name == INBOX => {
                        format!("{wrap}(lambda to: {value}(to.address, to.endpoint), {INBOX})")
                    }
                    _ => format!("{wrap}({value}, {})", self.kind(argument)?),
                }
            }
            Type::Named(name) if matches!(self.api.definitions[name].shape, Shape::Native) => {
                native(name)?.send.map_or(value.into(), |send| format!("{send}({value})"))
            }
            _ => value.into(),
        };
        Ok(if matches!(kind, Type::Clearable(_)) { format!("clearable({sent})") } else { sent })
    }

    /// Whether a struct can be written as a plain dict, which it cannot if it holds functions.
    fn is_data(self, name: &str) -> bool {
        let Shape::Struct(fields) = &self.api.definitions[name].shape else { return true };
        !fields.iter().any(|field| matches!(field.kind.present(), Type::Callback { .. }))
    }

    /// Whether the class has an awaited twin: it has a method that waits.
    pub fn has_twin(self, class: &str) -> bool {
        let mut rows = self.api.operations.iter().filter(|row| row.overrides.is_in("python"));
        rows.any(|row| row.owner == class && row.is_async)
    }

    pub fn class_name(self, class: &str) -> String {
        let is_twin = self.flavor == Flavor::Awaited && self.has_twin(class);
        format!("{}{class}", if is_twin { "Async" } else { "" })
    }
}

fn native(name: &str) -> Result<&'static Native> {
    let found = NATIVE.iter().find(|native| native.name == name);
    found.with_context(|| format!("{name} is written by hand: add it to NATIVE in python/types.rs"))
}

pub fn is_dict(name: &str) -> bool {
    DICTS.contains(&name)
}

pub fn or_none(annotation: String) -> String {
    match annotation == "Any" || annotation.ends_with(" | None") {
        true => annotation,
        false => annotation + " | None",
    }
}

/// A name in snake_case that is no keyword.
pub fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "and as assert async class continue def else for from global if import \
        in is lambda not or pass raise return try while with yield";
    let name = name.replace("24h", "_24h").to_snake_case();
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Number(_) | Value::String(_) => value.to_string(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| format!("{key:?}: {}", literal(value));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
    }
}
