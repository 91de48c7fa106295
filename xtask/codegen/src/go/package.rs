//! One Go package: what is written in it by hand, and which types belong to it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use anyhow::Result;

use super::names;
use crate::model::{Api, Class, Operation, Shape, Type};

pub struct Package<'a> {
    pub api: &'a Api,
    /// Its folder under `bindings-go`; empty for the root.
    pub folder: &'static str,
    by_hand: BTreeSet<String>,
}

impl<'a> Package<'a> {
    pub fn read(api: &'a Api, folder: &'static str) -> Result<Self> {
        let mut package = Self { api, folder, by_hand: BTreeSet::new() };
        for entry in fs::read_dir(package.path("")).into_iter().flatten() {
            let path = entry?.path();
            let name = path.to_string_lossy();
            if name.ends_with(".go") && !name.ends_with("_gen.go") && !name.ends_with("_test.go") {
                package.by_hand.extend(declarations(&fs::read_to_string(&path)?));
            }
        }
        Ok(package)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        ["bindings-go", self.folder, file].iter().collect()
    }

    pub fn name(&self) -> &'static str {
        if self.folder.is_empty() { "webhookscc" } else { self.folder }
    }

    /// Whether a hand-written file declares `Name` or `Type.Method`.
    pub fn has_by_hand(&self, name: &str) -> bool {
        self.by_hand.contains(name)
    }

    pub fn operations(&self) -> impl Iterator<Item = &'a Operation> {
        let is_here = |row: &&Operation| is_shown(row) && folder_of(self.api, row) == self.folder;
        self.api.operations.iter().filter(is_here)
    }
}

/// The exported names that Go source declares. It relies on gofmt's layout.
fn declarations(source: &str) -> Vec<String> {
    let name = |text: &str| text.split([' ', '(', '[', ')']).next().unwrap_or_default().to_owned();
    let mut is_in_group = false;
    let declared = |line: &str| match line.split_once(' ') {
        Some(("type" | "const" | "var", "(")) => {
            is_in_group = true;
            None
        }
        Some(("func", method)) if method.starts_with('(') => {
            let (receiver, rest) = method.split_once(") ")?;
            Some(format!("{}.{}", name(receiver.rsplit([' ', '*', '(']).next()?), name(rest)))
        }
        Some(("type" | "const" | "var" | "func", rest)) => Some(name(rest)),
        _ => {
            is_in_group &= line != ")";
            line.strip_prefix('\t').filter(|_| is_in_group).map(name)
        }
    };
    source.lines().filter_map(declared).collect()
}

fn is_shown(row: &Operation) -> bool {
    row.overrides.is_in("go")
}

pub fn class<'a>(api: &'a Api, name: &str) -> Option<&'a Class> {
    api.classes.iter().find(|class| class.name == name)
}

pub fn folder_of(api: &Api, row: &Operation) -> &'static str {
    let module = class(api, &row.owner).map_or(&row.owner, |class| &class.module);
    row.overrides
        .get("go_package")
        .or(names::package_of_row(row.path))
        .unwrap_or_else(|| names::package(module))
}

/// For each type that Go shows, the packages whose operations reach it. A type with one user lives
/// there; the others live in the root and have aliases.
pub fn users_of_types(api: &Api) -> BTreeMap<String, BTreeSet<&'static str>> {
    let mut users = BTreeMap::<String, BTreeSet<_>>::new();
    let mut mentioned = BTreeSet::new();
    for row in &api.operations {
        let mut reached = BTreeSet::new();
        let options = row.options.clone().map(Type::Named);
        let kinds = row.parameters.iter().map(|parameter| &parameter.kind);
        kinds.chain([&row.result]).chain(&options).for_each(|kind| reach(api, kind, &mut reached));
        for name in reached.iter().filter(|_| is_shown(row)) {
            users.entry(name.clone()).or_default().insert(folder_of(api, row));
        }
        mentioned.append(&mut reached);
    }
    // What no row mentions was exported on purpose.
    let mut exported = BTreeSet::new();
    for name in api.definitions.keys().filter(|name| !mentioned.contains(*name)) {
        reach(api, &Type::Named(name.clone()), &mut exported);
    }
    for name in exported {
        users.entry(name).or_default().insert("");
    }
    users
}

fn reach(api: &Api, kind: &Type, reached: &mut BTreeSet<String>) {
    let parts = match kind {
        Type::List(inner) | Type::Map(inner) | Type::Optional(inner) | Type::Clearable(inner) => {
            vec![&**inner]
        }
        Type::Union(choices) => choices.iter().collect(),
        Type::Callback { argument, result } => vec![&**argument, &**result],
        Type::Named(name) if reached.insert(name.clone()) => match &api.definitions[name].shape {
            Shape::Struct(fields) => fields.iter().map(|field| &field.kind).collect(),
            Shape::Alias(inner) => vec![inner],
            Shape::Enum(_) | Shape::Native => vec![],
        },
        _ => vec![],
    };
    parts.into_iter().for_each(|part| reach(api, part, reached));
}
