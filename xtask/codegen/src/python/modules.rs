//! One module of the table as a Python module: its constants, functions and classes.

use anyhow::{Context, Result};
use heck::{ToSnakeCase, ToUpperCamelCase};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use super::{
    docstring,
    functions::{Function, name_of},
    handwritten::Additions,
    models::Models,
    types::{Direction, Flavor, Types, literal},
};
use crate::model::{self, Api, Operation, Role, Type};

#[derive(Serialize)]
pub struct Module {
    /// The name of its file in `_handwritten`.
    source: String,
    doc: String,
    is_twin: bool,
    constants: Vec<Constant>,
    functions: Vec<Function>,
    classes: Vec<Class>,
    /// What to import from `_handwritten`.
    handwritten: Vec<String>,
    /// What it may mention of other modules: `(module, name)` of each class, and the models.
    other_classes: Vec<(String, String)>,
    models: Vec<String>,
    pub exports: Vec<String>,
}

#[derive(Serialize)]
struct Constant {
    name: String,
    annotation: String,
    value: String,
    doc: String,
}

#[derive(Serialize)]
struct Class {
    name: String,
    bases: Vec<String>,
    doc: String,
    /// The properties that `repr` shows.
    shown: Vec<String>,
    /// `(attribute, class)` of each group of methods.
    namespaces: Vec<(String, String)>,
    methods: Vec<Function>,
    is_iterator: bool,
    can_close: bool,
}

fn rows(api: &Api) -> impl Iterator<Item = &Operation> {
    api.operations.iter().filter(|row| row.overrides.is_in("python"))
}

/// The module of a function or constant.
fn home(row: &Operation) -> Option<&str> {
    let moved = row.overrides.get("python").and_then(|name| name.split_once('.'));
    let is_free = matches!(row.role, Role::Function | Role::Constant);
    is_free.then(|| moved.map_or(&*row.owner, |(module, _)| module))
}

fn classes(api: &Api) -> impl Iterator<Item = &model::Class> {
    api.classes.iter().filter(|class| class.overrides.is_in("python"))
}

pub fn names(api: &Api) -> IndexSet<&str> {
    classes(api).map(|class| &*class.module).chain(rows(api).filter_map(home)).collect()
}

impl Module {
    pub fn new(api: &Api, models: &Models, name: &str, flavor: Flavor) -> Result<Self> {
        let types = Types { api, flavor, hides_list: false };
        let is_twin = flavor == Flavor::Awaited;
        let source = if is_twin { format!("aio_{name}") } else { name.to_owned() };
        let additions = Additions::to(&source);
        let (mut constants, mut functions) = (Vec::new(), Vec::new());
        for row in rows(api).filter(|row| home(row) == Some(name) && (row.is_async || !is_twin)) {
            let place = || format!("in the row {}", row.path);
            match &row.value {
                Some(value) => {
                    constants.push(Constant::new(types, row, value).with_context(place)?)
                }
                None => functions.push(Function::new(types, row).with_context(place)?),
            }
        }
        let (mut own_classes, mut other_classes) = (Vec::new(), Vec::new());
        for class in classes(api) {
            let has_twin = is_twin && types.has_twin(&class.name);
            if class.module == name && has_twin == is_twin {
                Class::add(types, &additions, class, &[], &mut own_classes)?;
            } else {
                let module = format!("{}{}", if has_twin { "aio." } else { "" }, class.module);
                other_classes.push((module, types.class_name(&class.name)));
            }
        }

        let mut handwritten = additions.exports();
        let exports = (constants.iter().map(|one| &one.name))
            .chain(functions.iter().map(|one| &one.name))
            .chain(own_classes.iter().map(|one| &one.name))
            .chain(&handwritten);
        let exports = exports.filter(|name| !name.starts_with('_')).cloned().collect();
        let bases = own_classes.iter().flat_map(|class| &class.bases);
        handwritten.extend(bases.filter(|base| base.ends_with("Mixin")).cloned());
        let doc = match additions.doc() {
            _ if is_twin => format!("The awaited twin of `webhooks_cc.{name}`."),
            Some(doc) => doc.to_owned(),
            None => format!("The `{name}` part of the webhooks.cc SDK."),
        };
        Ok(Self {
            source,
            doc: docstring(&doc, 0),
            is_twin,
            constants,
            functions,
            classes: own_classes,
            models: models
                .exports
                .iter()
                .filter(|name| !handwritten.contains(name))
                .cloned()
                .collect(),
            handwritten,
            other_classes,
            exports,
        })
    }

    pub fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }
}

impl Constant {
    fn new(types: Types<'_>, row: &Operation, value: &Value) -> Result<Self> {
        let mut annotation = types.annotation(&row.result, Direction::Result)?;
        let mut value = literal(value);
        if !types.is_plain(&row.result)? {
            value = format!("read({value}, {})", types.kind(&row.result)?);
        }
        if let Type::List(item) = &row.result {
            annotation = format!("tuple[{}, ...]", types.annotation(item, Direction::Result)?);
            value = match value.strip_prefix('[').and_then(|items| items.strip_suffix(']')) {
                Some(items) if items.contains(", ") => format!("({items})"),
                _ => format!("tuple({value})"),
            };
        }
        Ok(Self { name: name_of(row), annotation, value, doc: docstring(&row.doc, 0) })
    }
}

impl Class {
    /// Adds the class, or one of its namespaces, and then the namespaces inside it.
    fn add(
        types: Types<'_>,
        additions: &Additions,
        class: &model::Class,
        namespace: &[String],
        all: &mut Vec<Self>,
    ) -> Result<()> {
        let within = rows(types.api).filter(|row| row.owner == class.name);
        let within = within.filter(|row| row.namespace.starts_with(namespace));
        let (own, nested): (Vec<_>, Vec<_>) = within.partition(|row| row.namespace == namespace);
        let children: IndexSet<_> =
            nested.iter().map(|row| &row.namespace[..=namespace.len()]).collect();
        let types = Types { hides_list: own.iter().any(|row| name_of(row) == "list"), ..types };

        let name = class_name(types, class, namespace);
        let (base, doc) = match namespace {
            [] => ("Object", class.doc.clone()),
            _ => {
                let (path, owner) =
                    (namespace.join(".").to_snake_case(), class_name(types, class, &[]));
                ("Namespace", format!("The `{path}` methods of `{owner}`."))
            }
        };
        let is_shown = |row: &&&Operation| {
            let kind = row.result.present();
            row.role == Role::Property && matches!(kind, Type::String | Type::IsoTime)
        };
        let method = |row: &&Operation| {
            Function::new(types, row).with_context(|| format!("in the row {}", row.path))
        };
        let child = |path: &&[String]| {
            (path[namespace.len()].to_snake_case(), class_name(types, class, path))
        };
        all.push(Self {
            bases: additions.mixin(&name).into_iter().chain([base.to_owned()]).collect(),
            name,
            doc: docstring(&doc, 4),
            shown: own.iter().filter(is_shown).map(|row| name_of(row)).collect(),
            namespaces: children.iter().map(child).collect(),
            methods: own.iter().map(method).collect::<Result<_>>()?,
            is_iterator: namespace.is_empty() && types.api.item_of(&class.name).is_some(),
            can_close: own.iter().any(|row| row.name == "close"),
        });
        children.iter().try_for_each(|path| Self::add(types, additions, class, path, all))
    }
}

/// `WebhooksCC.endpoints` is an `Endpoints`, and `SandboxClient.endpoints` a `SandboxEndpoints`.
fn class_name(types: Types<'_>, class: &model::Class, namespace: &[String]) -> String {
    let name = types.class_name(&class.name);
    match namespace {
        [] => name,
        _ => {
            let prefix = name.trim_end_matches("WebhooksCC").trim_end_matches("Client");
            prefix.to_owned() + &namespace.join("_").to_upper_camel_case()
        }
    }
}
