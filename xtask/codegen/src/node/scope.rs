//! Spelling types and conversions in one file, and noting what that file must import.
//!
//! A hand-written type `SomeName` is the file `values/some-name.ts`. It exports the type, and
//! `readSomeName` or `writeSomeName` for the directions in which it travels.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use heck::ToKebabCase;
use serde::Serialize;

use super::{definitions::adjustment, members::is_cursor};
use crate::model::{Api, Shape, Type};

/// Which way a value travels.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// From the user to the core.
    Write,
    /// From the core to the user.
    Read,
}

impl Side {
    pub fn verb(self) -> &'static str {
        if self == Self::Write { "write" } else { "read" }
    }

    fn opposite(self) -> Self {
        if self == Self::Write { Self::Read } else { Self::Write }
    }
}

/// One `import` statement.
#[derive(Serialize)]
pub struct Import {
    from: String,
    names: Vec<String>,
    is_types: bool,
}

/// One generated file.
pub struct Scope<'a> {
    pub api: &'a Api,
    file: String,
    /// By file and name: whether it is used as a value, and not only as a type.
    imports: BTreeMap<String, BTreeMap<String, bool>>,
}

impl<'a> Scope<'a> {
    pub fn new(api: &'a Api, name: &str) -> Self {
        Self { api, file: format!("./{}", name.to_kebab_case()), imports: BTreeMap::new() }
    }

    pub fn imports(self) -> Vec<Import> {
        let others = self.imports.into_iter().filter(|(from, _)| *from != self.file);
        let statement = |(from, names): (String, BTreeMap<String, bool>)| {
            let is_types = names.values().all(|is_value| !is_value);
            let spell = |(name, is_value)| match is_value || is_types {
                true => name,
                false => format!("type {name}"),
            };
            Import { from, names: names.into_iter().map(spell).collect(), is_types }
        };
        others.map(statement).collect()
    }

    /// Imports a value, and returns its name.
    pub fn value(&mut self, from: &str, name: &str) -> String {
        self.imports.entry(from.to_owned()).or_default().insert(name.to_owned(), true);
        name.to_owned()
    }

    /// Imports a type, and returns its name.
    pub fn type_name(&mut self, from: &str, name: &str) -> String {
        self.imports.entry(from.to_owned()).or_default().entry(name.to_owned()).or_default();
        name.to_owned()
    }

    /// The file that defines a class, and the class's name in TypeScript.
    pub fn class(&self, name: &str) -> (String, &'a str) {
        let class = self.api.classes.iter().find(|class| class.name == name);
        let class = class.expect("the model has checked every handle");
        let name = class.overrides.get("node").unwrap_or(&class.name);
        (format!("./{}", class.module.to_kebab_case()), name)
    }

    pub fn spell(&mut self, kind: &Type, side: Side) -> Result<String> {
        let is_input = side == Side::Write;
        Ok(match kind {
            Type::Unit => "void".into(),
            Type::Bool => "boolean".into(),
            Type::Duration if is_input => "number | string".into(),
            Type::Timestamp if is_input => "number | Date".into(),
            Type::EpochSeconds => "number | Date".into(),
            Type::TimeBound => "number | string | Date".into(),
            Type::Integer | Type::Number | Type::Duration | Type::Seconds | Type::Timestamp => {
                "number".into()
            }
            Type::String | Type::Secret => "string".into(),
            Type::Bytes if is_input => "Uint8Array | string".into(),
            Type::Bytes => "Uint8Array".into(),
            Type::IsoTime => "Date".into(),
            Type::Json => "unknown".into(),
            Type::Literal(value) => value.to_string(),
            // The formatter drops the brackets that are not needed.
            Type::List(item) if is_input => format!("readonly ({})[]", self.spell(item, side)?),
            Type::List(item) => format!("({})[]", self.spell(item, side)?),
            Type::Map(item) => format!("Record<string, {}>", self.spell(item, side)?),
            Type::Optional(inner) | Type::Clearable(inner) if **inner == Type::Json => {
                "unknown".into()
            }
            Type::Optional(inner) | Type::Clearable(inner) => {
                format!("({}) | null", self.spell(inner, side)?)
            }
            Type::Union(choices) => {
                let choices = choices.iter().map(|choice| self.spell(choice, side));
                choices.collect::<Result<Vec<_>>>()?.join(" | ")
            }
            Type::Named(name) if self.is_native(name) => self.type_name(&value_file(name)?, name),
            Type::Named(name) => self.type_name("./types", name),
            Type::Handle(class) => match self.api.item_of(class) {
                Some(item) if is_cursor(self.api, class) => {
                    let cursor = self.type_name("../bridge/cursor", "Cursor");
                    format!("{cursor}<{}>", self.spell(item, Side::Read)?)
                }
                _ => {
                    let (file, name) = self.class(class);
                    self.type_name(&file, name)
                }
            },
            Type::Callback { argument, result } => {
                let parameter = match &**argument {
                    Type::Unit => String::new(),
                    argument => format!("value: {}", self.spell(argument, Side::Read)?),
                };
                let result = match &**result {
                    Type::Unit | Type::Json => "unknown".to_owned(),
                    result => format!("{0} | Promise<{0}>", self.spell(result, Side::Write)?),
                };
                format!("({parameter}) => {result}")
            }
        })
    }

    /// The function that converts a value of this type, if it needs one.
    pub fn converter(&mut self, kind: &Type, side: Side) -> Result<Option<String>> {
        if !self.needs_conversion(kind, side, &mut BTreeSet::new()) {
            return Ok(None);
        }
        let verb = side.verb();
        let values = "../bridge/values";
        Ok(Some(match kind.present() {
            Type::Bytes => self.value(values, &format!("{verb}Bytes")),
            Type::IsoTime => self.value(values, "readDate"),
            Type::Timestamp | Type::TimeBound => self.value(values, "writeMoment"),
            Type::List(item) => {
                let each = self.value(values, "each");
                format!("{each}({})", self.converter(item, side)?.unwrap_or_default())
            }
            Type::Map(item) => match self.converter(item, side)? {
                Some(item) => format!("{}({item})", self.value(values, "eachValue")),
                None => self.value(values, "writeMap"),
            },
            Type::Union(choices) if matches!(choices[..], [Type::String, _]) => {
                let change = self.converter(&choices[1], side)?.unwrap_or_default();
                format!("{}({change})", self.value(values, "unlessText"))
            }
            Type::Named(name) if self.is_native(name) => {
                self.value(&value_file(name)?, &format!("{verb}{name}"))
            }
            Type::Named(name) => self.value("./conversions", &format!("{verb}{name}")),
            Type::Callback { argument, result } => {
                let read = self.converter(argument, side.opposite())?;
                let write = match **result {
                    Type::Unit => Some(self.value(values, "ignore")),
                    Type::Bool => Some(self.value(values, "passes")),
                    _ => self.converter(result, side)?,
                };
                let changes = [("read", read), ("write", write)].into_iter();
                let changes =
                    changes.filter_map(|(key, change)| Some(format!("{key}: {}", change?)));
                let changes = changes.collect::<Vec<_>>().join(", ");
                format!("{}({{ {changes} }})", self.value(values, "writeFunction"))
            }
            other => bail!("cannot convert {other:?}; make it a hand-written type"),
        }))
    }

    /// An expression that converts `value`.
    pub fn converted(&mut self, value: &str, kind: &Type, side: Side) -> Result<String> {
        Ok(match self.converter(kind, side)? {
            Some(change) => {
                format!("{}({value}, {change})", self.value("../bridge/values", "convert"))
            }
            None => value.to_owned(),
        })
    }

    fn needs_conversion(&self, kind: &Type, side: Side, seen: &mut BTreeSet<String>) -> bool {
        match kind.present() {
            Type::Bytes | Type::Callback { .. } => true,
            Type::IsoTime => side == Side::Read,
            Type::Timestamp | Type::TimeBound => side == Side::Write,
            Type::Map(_) if side == Side::Write => true,
            Type::List(item) | Type::Map(item) => self.needs_conversion(item, side, seen),
            Type::Union(choices) => choices.iter().any(|it| self.needs_conversion(it, side, seen)),
            Type::Named(name) if seen.insert(name.clone()) => {
                match &self.api.definitions[name].shape {
                    Shape::Native => true,
                    Shape::Enum(_) => false,
                    Shape::Alias(kind) => self.needs_conversion(kind, side, seen),
                    Shape::Struct(fields) => {
                        adjustment(name).is_some_and(|it| it.side == side)
                            || (side == Side::Read
                                && fields.iter().any(|it| *it.kind.present() == Type::Secret))
                            || fields.iter().any(|it| self.needs_conversion(&it.kind, side, seen))
                    }
                }
            }
            _ => false,
        }
    }

    fn is_native(&self, name: &str) -> bool {
        matches!(self.api.definitions[name].shape, Shape::Native)
    }
}

/// The hand-written file of a type, as generated files import it.
pub fn value_file(name: &str) -> Result<String> {
    let file = format!("values/{}", name.to_kebab_case());
    let path = format!("bindings-node/src/{file}.ts");
    ensure!(Path::new(&path).exists(), "{name} is written by hand; add {path}, like its siblings");
    Ok(format!("../{file}"))
}
