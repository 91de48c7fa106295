//! Where each row goes, and the file of one module: its classes, functions and constants.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{
    doc_comment,
    scope::{Scope, Side},
    signature::{Function, cursor_rows},
};
use crate::model::{Api, Class, Operation, Role, Shape, Type};

/// A row at one of its places.
pub struct Placed<'a> {
    row: &'a Operation,
    /// The class or module, any namespaces, and the name.
    path: Vec<&'a str>,
}

impl<'a> Placed<'a> {
    pub fn owner(&self) -> &'a str {
        self.path[0]
    }
}

pub fn place(api: &Api) -> Vec<Placed<'_>> {
    let mut placed = Vec::new();
    for row in api.operations.iter().filter(|row| row.overrides.is_in("node")) {
        let usual = if starts_service(row) { "start" } else { &row.name };
        let first = row.overrides.get("node").unwrap_or(usual);
        let more = row.overrides.get("node_also").into_iter().flat_map(|names| names.split(' '));
        for (index, name) in [first].into_iter().chain(more).enumerate() {
            let mut path: Vec<_> = name.split('.').collect();
            if path.len() == 1 {
                path.splice(..0, row.path.split('.').take(1 + row.namespace.len()));
            }
            if index == 0 && path[0] == "agent" && row.role == Role::Function {
                path.insert(0, "WebhooksCC");
            }
            placed.push(Placed { row, path });
        }
    }
    placed
}

/// Whether a row is an async constructor. It becomes the static method `start`, and its object
/// runs until it is closed, whether or not the program still refers to it.
pub fn starts_service(row: &Operation) -> bool {
    row.role == Role::Constructor && row.is_async
}

/// Whether a class is nothing but an iterator. Users then get a `Cursor` in its place.
pub fn is_cursor(api: &Api, class: &str) -> bool {
    let mut rows =
        api.operations.iter().filter(|it| it.owner == class && it.overrides.is_in("node"));
    api.item_of(class).is_some() && rows.all(|row| ["next", "close"].contains(&&*row.name))
}

pub fn classes(api: &Api) -> impl Iterator<Item = &Class> {
    api.classes.iter().filter(|class| class.overrides.is_in("node") && !is_cursor(api, &class.name))
}

pub fn module(api: &Api, placed: &[Placed], module: &str) -> Result<Value> {
    let mut scope = Scope::new(api, module);
    let owned_by = |owner: &str| placed.iter().filter(|it| it.owner() == owner).collect::<Vec<_>>();
    let mut rendered = Vec::new();
    for class in classes(api).filter(|class| class.module == module) {
        rendered.push(self::class(&mut scope, class, &owned_by(&class.name))?);
    }
    let members = members(&mut scope, &owned_by(module), 1)?;
    Ok(json!({ "classes": rendered, "members": members, "imports": scope.imports() }))
}

fn class(scope: &mut Scope, class: &Class, rows: &[&Placed]) -> Result<Value> {
    let api = scope.api;
    let own = || rows.iter().filter(|placed| placed.path.len() == 2);
    let mut cursor = None;
    let mut rows = rows.to_vec();
    if let Some(item) = api.item_of(&class.name) {
        scope.value("../bridge/cursor", "Cursor");
        let item = scope.spell(item, Side::Read)?;
        cursor = Some(json!({ "item": item, "rows": cursor_rows(scope, &class.name)? }));
        rows.retain(|placed| placed.path[1..] != ["next"]);
    }
    let shown = own().filter(|it| it.row.role == Role::Property && !is_secret(api, &it.row.result));
    Ok(json!({
        "name": scope.class(&class.name).1,
        "base": scope.value("../bridge/resource", "Resource"),
        "doc": doc_comment(&class.doc),
        "members": members(scope, &rows, 1)?,
        "shown": shown.map(|placed| placed.path[1]).collect::<Vec<_>>(),
        "close": own().find(|it| it.path[1] == "close").map(|it| json!({ "is_async": it.row.is_async })),
        "cursor": cursor,
    }))
}

/// The rows and namespaces at one depth of their paths.
fn members(scope: &mut Scope, rows: &[&Placed], depth: usize) -> Result<Vec<Value>> {
    let mut groups = IndexMap::<_, Vec<&Placed>>::new();
    for placed in rows {
        let is_static = !matches!(placed.row.role, Role::Method | Role::Property);
        groups.entry((placed.path[depth], is_static)).or_default().push(placed);
    }
    let mut all = Vec::new();
    for ((name, is_static), group) in groups {
        let mut member = match group[..] {
            [Placed { row, path }] if path.len() == depth + 1 => {
                leaf(scope, row).with_context(|| format!("in the row {}", row.path))?
            }
            _ => {
                let is_namespace = group.iter().all(|placed| placed.path.len() > depth + 1);
                ensure!(is_namespace, "two rows are named {}", group[0].path.join("."));
                json!({ "role": "namespace", "members": members(scope, &group, depth + 1)? })
            }
        };
        member["name"] = json!(name);
        member["is_static"] = json!(is_static);
        all.push(member);
    }
    Ok(all)
}

fn leaf(scope: &mut Scope, row: &Operation) -> Result<Value> {
    let mut member = match &row.value {
        Some(value) => {
            // A list of names keeps its literal type, so that users can derive a union from it.
            let is_names = value.as_array().is_some_and(|all| all.iter().all(Value::is_string));
            let kind = match is_names || !(value.is_array() || value.is_object()) {
                true => None,
                false => Some(scope.spell(&row.result, Side::Read)?),
            };
            json!({ "value": value.to_string(), "type": kind, "is_names": is_names })
        }
        None => serde_json::to_value(Function::of(scope, row)?)?,
    };
    member["role"] = json!(if starts_service(row) { Role::Static } else { row.role });
    member["doc"] = json!(doc_comment(&row.doc));
    Ok(member)
}

/// Whether printing a value of this type could show a secret.
fn is_secret(api: &Api, kind: &Type) -> bool {
    match kind.present() {
        Type::Secret | Type::Handle(_) => true,
        Type::List(item) | Type::Map(item) => is_secret(api, item),
        Type::Named(name) => match &api.definitions[name].shape {
            Shape::Struct(fields) => fields.iter().any(|field| is_secret(api, &field.kind)),
            _ => false,
        },
        _ => false,
    }
}
