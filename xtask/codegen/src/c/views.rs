//! Result types and their accessors.

use heck::ToSnakeCase;
use serde::Serialize;

use super::names;
use crate::model::{Api, Shape, Type};

#[derive(Serialize)]
pub struct View {
    pub name: String,
    pub doc: String,
    /// The name of its list type, if anything is such a list.
    pub list: Option<String>,
    accessors: Vec<Accessor>,
}

#[derive(Serialize)]
struct Accessor {
    name: String,
    doc: String,
    key: String,
    #[serde(flatten)]
    reader: Reader,
}

/// How a `Node` becomes a C value.
#[derive(Serialize)]
pub struct Reader {
    /// What the function's name ends in.
    pub suffix: &'static str,
    pub result: String,
    pub method: &'static str,
}

/// The C type of a result that has accessors.
pub fn name_of(kind: &Type) -> Option<String> {
    let is_view = |name: &str| names::VIEWS.contains(&name) || names::NATIVE_VIEWS.contains(&name);
    match kind.present() {
        Type::Named(name) if is_view(name) => Some(format!("whk_{}", names::stem(name))),
        Type::List(item) if **item == Type::String => Some("whk_string_list".into()),
        Type::Map(item) if *item.present() == Type::String => Some("whk_string_map".into()),
        Type::List(item) if matches!(**item, Type::Named(_)) => Some(name_of(item)? + "_list"),
        _ => None,
    }
}

pub fn is_text(api: &Api, kind: &Type) -> bool {
    match kind.present() {
        Type::String | Type::Secret => true,
        Type::Named(name) => matches!(api.definitions[name].shape, Shape::Enum(_)),
        _ => false,
    }
}

impl Reader {
    /// For a scalar, or else for JSON text.
    pub fn of(api: &Api, kind: &Type) -> Self {
        let (suffix, result, method) = match kind.present() {
            _ if is_text(api, kind) => ("", "Text", "text"),
            Type::Bool => ("", "bool", "flag"),
            Type::Integer => ("", "i64", "integer"),
            Type::Number => ("", "f64", "number"),
            Type::Timestamp | Type::Duration => ("_ms", "i64", "integer"),
            Type::Seconds => ("_ms", "i64", "seconds_as_millis"),
            Type::IsoTime => ("_ms", "i64", "iso_as_millis"),
            _ => ("_json", "Text", "json"),
        };
        Self { suffix, result: result.into(), method }
    }
}

pub fn read(api: &Api) -> Vec<View> {
    let known = names::VIEWS.iter().filter_map(|name| api.definitions.get(*name));
    let views = known.map(|definition| {
        let name = format!("whk_{}", names::stem(&definition.name));
        let list = Type::List(Box::new(Type::Named(definition.name.clone())));
        let is_listed = api.operations.iter().any(|row| *row.result.present() == list);
        let fields = if let Shape::Struct(fields) = &definition.shape { &fields[..] } else { &[] };
        let mut accessors = Vec::new();
        for field in fields {
            let (key, part) = (field.name.clone(), field.name.to_snake_case());
            let reader = match name_of(&field.kind) {
                Some(view) => {
                    Reader { suffix: "", result: format!("Option<&{view}>"), method: "view" }
                }
                None => Reader::of(api, &field.kind),
            };
            let doc = field.doc.clone();
            accessors.push(Accessor {
                name: format!("{name}_{part}"),
                doc,
                key: key.clone(),
                reader,
            });
            if field.kind == Type::Optional(Box::new(Type::Bool)) {
                accessors.push(Accessor {
                    name: format!("{name}_has_{part}"),
                    doc: format!("Whether `{name}_{part}` is known at all."),
                    key,
                    reader: Reader { suffix: "", result: "bool".into(), method: "is_present" },
                });
            }
        }
        let list = is_listed.then(|| format!("{name}_list"));
        View { name, doc: definition.doc.clone(), list, accessors }
    });
    views.collect()
}
