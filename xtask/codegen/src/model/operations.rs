//! Classes and operations, read from the rows of the table.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use webhooks_cc_bridge::{
    Input, Output,
    signature::{Attributes, ClassRow, Row},
};

use super::{Definition, Shape, Type, plain_doc};

const LANGUAGES: [&str; 4] = ["python", "node", "go", "c"];

/// A stateful object that hosts hold by a handle.
#[derive(Debug, Serialize)]
pub struct Class {
    pub name: String,
    /// Where users find it, such as `sandbox`. Each language maps this to its own layout.
    pub module: String,
    pub doc: String,
    pub overrides: Overrides,
}

/// One row of the table.
#[derive(Debug, Serialize)]
pub struct Operation {
    /// The name by which the bridge finds it.
    pub path: &'static str,
    /// The class, or for a function or a constant the module.
    pub owner: String,
    /// What lies between the owner and the name, such as `["teams", "invites"]`.
    pub namespace: Vec<String>,
    /// The last part of the path, in camelCase; a constant's is in upper case.
    pub name: String,
    pub role: Role,
    /// Whether it must be started on the runtime.
    pub is_async: bool,
    pub doc: String,
    /// The positional parameters, without `this` and `options`.
    pub parameters: Vec<Parameter>,
    /// The name of the options struct, which is the last argument.
    pub options: Option<String>,
    pub result: Type,
    /// Whether the result is the server's own JSON: unchecked, and possibly large.
    pub is_verbatim: bool,
    /// The value of a constant.
    pub value: Option<Value>,
    pub overrides: Overrides,
}

/// How users reach an operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// `Class.new`.
    Constructor,
    /// On a class, without `this`.
    Static,
    /// On a class, with `this`.
    Method,
    /// A `get` row.
    Property,
    /// In a module.
    Function,
    /// A `const` row.
    Constant,
}

/// A positional parameter.
#[derive(Debug, Serialize)]
pub struct Parameter {
    /// In snake_case.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
}

/// The attributes of a row: `internal`, `<language>` and `<language>_<anything>`.
#[derive(Debug, Serialize)]
pub struct Overrides(IndexMap<&'static str, &'static str>);

impl Overrides {
    fn read(attributes: Attributes) -> Result<Self> {
        let overrides: IndexMap<_, _> =
            attributes.iter().copied().filter(|(key, _)| *key != "doc").collect();
        for key in overrides.keys() {
            let language = key.split_once('_').map_or(*key, |(language, _)| language);
            ensure!(*key == "internal" || LANGUAGES.contains(&language), "unknown attribute {key}");
        }
        Ok(Self(overrides))
    }

    /// The value of an attribute. That of a bare language is the name to use in it.
    pub fn get(&self, key: &str) -> Option<&'static str> {
        self.0.get(key).copied()
    }

    /// Whether `language` renders the row: it is neither internal nor named `-` there.
    pub fn is_in(&self, language: &str) -> bool {
        self.get(language).map_or(self.get("internal").is_none(), |name| name != "-")
    }
}

fn doc(attributes: Attributes) -> Result<String> {
    let lines = attributes.iter().filter(|(key, _)| *key == "doc");
    let lines: Vec<_> = lines.map(|(_, line)| line.strip_prefix(' ').unwrap_or(line)).collect();
    ensure!(!lines.is_empty(), "it has no doc comment");
    Ok(plain_doc(&lines.join("\n")))
}

impl Class {
    pub(super) fn read(row: &ClassRow) -> Result<Self> {
        let place = || format!("in the class {}", row.path);
        let (module, name) = row.path.split_once('.').context("no module").with_context(place)?;
        Ok(Self {
            name: name.to_owned(),
            module: module.to_owned(),
            doc: doc(row.attributes).with_context(place)?,
            overrides: Overrides::read(row.attributes).with_context(place)?,
        })
    }
}

impl Operation {
    /// Whether it is a step of a builder: it changes its object at once, and returns it.
    pub fn is_step(&self) -> bool {
        self.role == Role::Method
            && !self.is_async
            && self.result == Type::Handle(self.owner.clone())
    }

    pub(super) fn read(
        row: &Row,
        classes: &[Class],
        definitions: &IndexMap<String, Definition>,
    ) -> Result<Self> {
        let path: Vec<String> = row.path.split('.').map(str::to_owned).collect();
        let [owner, namespace @ .., name] = &path[..] else { bail!("it has no class or module") };
        let is_class = classes.iter().any(|class| class.name == *owner);
        ensure!(is_class || owner.starts_with(char::is_lowercase), "no class {owner} is declared");

        let mut parameters = Vec::new();
        for (name, schema) in &row.parameters {
            let kind = Type::read(schema.as_value()).with_context(|| format!("in {name}"))?;
            parameters.push(Parameter { name: (*name).to_owned(), kind });
        }
        let has_this = parameters.first().is_some_and(|first| first.name == "this");
        if has_this {
            let this = parameters.remove(0);
            ensure!(this.kind == Type::Handle(owner.clone()), "`this` must be a Handle<{owner}>");
        }
        let options = match parameters.pop_if(|last| last.name == "options").map(|last| last.kind) {
            None => None,
            Some(Type::Named(name)) if matches!(definitions[&name].shape, Shape::Struct(_)) => {
                Some(name)
            }
            Some(_) => bail!("`options` must be a struct"),
        };

        let takes_nothing = parameters.is_empty() && options.is_none();
        let kind = if row.kind == "eager fn" { "async fn" } else { row.kind };
        let role = match (kind, is_class, has_this) {
            ("const", false, _) if takes_nothing => Role::Constant,
            ("get", true, true) if takes_nothing => Role::Property,
            ("fn" | "async fn", false, _) => Role::Function,
            ("fn" | "async fn", true, true) => Role::Method,
            ("fn" | "async fn", true, false) if name == "new" => Role::Constructor,
            ("fn" | "async fn", true, false) => Role::Static,
            _ => bail!("`{}` does not fit this path and these parameters", row.kind),
        };
        let verbatim = row.result.get("x-verbatim");
        Ok(Self {
            path: row.path,
            owner: owner.clone(),
            namespace: namespace.to_vec(),
            name: name.clone(),
            role,
            is_async: kind == "async fn",
            doc: doc(row.attributes)?,
            parameters,
            options,
            result: Type::read(verbatim.unwrap_or(row.result.as_value()))?,
            is_verbatim: verbatim.is_some(),
            value: (role == Role::Constant).then(|| constant(row.path)).transpose()?,
            overrides: Overrides::read(row.attributes)?,
        })
    }
}

fn constant(path: &str) -> Result<Value> {
    match webhooks_cc_bridge::operation(path)?.run(Input::json("[]"))? {
        Output::Json(json) => Ok(serde_json::from_slice(&json)?),
        Output::Handle(_) => bail!("a constant cannot be a handle"),
    }
}
