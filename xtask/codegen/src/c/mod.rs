//! The C library: Rust source with a function for each row, and then cbindgen's headers.
//!
//! Results have accessors if `names.rs` lists them, and are JSON text otherwise. A function of the
//! same name in `bindings-c/src/*.rs` replaces the generated one.

mod header;
mod inputs;
mod names;
mod views;

use std::{collections::BTreeMap, fs, process::Command};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

pub use self::header::generate as generate_headers;
use self::{inputs::Options, views::Reader};
use crate::{
    model::{Api, Operation, Role, Type},
    render::File,
};

#[derive(Serialize)]
struct Function {
    name: String,
    doc: String,
    path: &'static str,
    is_async: bool,
    is_step: bool,
    parameters: Vec<String>,
    statements: Vec<String>,
    /// What `out` points to.
    out: Option<String>,
    /// Set for a property, which returns its value and cannot fail.
    reader: Option<Reader>,
}

pub fn generate(api: &Api) -> Result<Vec<File>> {
    let by_hand = hand_written_source()?;
    let mut options = IndexMap::new();
    let mut areas = BTreeMap::<String, Vec<Function>>::new();
    for row in api.operations.iter().filter(|row| is_function(row)) {
        if !by_hand.contains(&format!("fn {}(", names::operation(api, row))) {
            let function = Function::read(api, row, &mut options);
            let advice = "C has no callback of that shape; add one, or set #[c = \"-\"]";
            let function = function.with_context(|| format!("in {}: {advice}", row.path))?;
            let is_class = api.classes.iter().any(|class| class.name == row.owner);
            let area = if is_class { names::stem(&row.owner) } else { "functions".into() };
            areas.entry(area).or_default().push(function);
        }
    }
    let classes = classes(api);
    let mut files = vec![
        render("mod", "mod", json!({ "areas": Vec::from_iter(areas.keys()), "classes": classes }))?,
        render("models", "models", json!({ "views": views::read(api) }))?,
        render("options", "options", json!({ "all": Vec::from_iter(options.values()) }))?,
    ];
    for (area, functions) in areas {
        files.push(render(&area, "functions", json!({ "functions": functions }))?);
    }
    Ok(files)
}

fn is_function(row: &Operation) -> bool {
    row.overrides.is_in("c") && row.role != Role::Constant
}

/// Each class's name and doc comment.
fn classes(api: &Api) -> Vec<(String, &str)> {
    let shown = api.classes.iter().filter(|class| class.overrides.is_in("c"));
    shown.map(|class| (format!("whk_{}", names::stem(&class.name)), &*class.doc)).collect()
}

fn hand_written_source() -> Result<String> {
    let mut source = String::new();
    for entry in fs::read_dir("bindings-c/src")? {
        let path = entry?.path();
        if path.is_file() {
            source += &fs::read_to_string(path)?;
        }
    }
    Ok(source)
}

fn render(name: &str, template: &str, context: impl Serialize) -> Result<File> {
    let path = format!("bindings-c/src/generated/{name}.rs");
    File::render(path, &format!("c/{template}.rs.jinja"), context)?
        .formatted(Command::new("rustfmt").args(["--edition", "2024"]))
}

impl Function {
    fn read(api: &Api, row: &Operation, options: &mut IndexMap<String, Options>) -> Option<Self> {
        let mut inputs = Vec::new();
        if matches!(row.role, Role::Method | Role::Property) {
            let stem = names::stem(&row.owner);
            let this = stem.rsplit('_').next()?;
            inputs.push(inputs::parameter(api, this, &Type::Handle(row.owner.clone()))?);
        }
        for parameter in &row.parameters {
            inputs.push(inputs::parameter(api, &parameter.name, &parameter.kind)?);
        }
        if let Some(name) = &row.options {
            let kind = inputs::add_options(api, name, options);
            inputs.push((format!("options: Option<&{kind}>"), "call.options(options)?;".into()));
        }
        let (parameters, statements) = inputs.into_iter().unzip();
        let out = out(api, &row.result).filter(|_| !row.is_step());
        let mut doc = row.doc.clone();
        if out.as_deref() == Some("OwnedJson") && row.role != Role::Property {
            doc += " The result is JSON.";
        }
        Some(Self {
            name: names::operation(api, row),
            doc,
            path: row.path,
            is_async: row.is_async,
            is_step: row.is_step(),
            parameters,
            statements,
            out,
            reader: (row.role == Role::Property).then(|| Reader::of(api, &row.result)),
        })
    }
}

fn out(api: &Api, result: &Type) -> Option<String> {
    Some(match (result, result.present()) {
        (Type::Unit, _) => return None,
        (_, Type::Handle(class)) => format!("Option<Box<whk_{}>>", names::stem(class)),
        (Type::Bool, _) => "bool".into(),
        (Type::Integer | Type::Timestamp | Type::Duration, _) => "i64".into(),
        (Type::Number, _) => "f64".into(),
        _ if views::is_text(api, result) => "OwnedText".into(),
        _ => {
            views::name_of(result).map_or("OwnedJson".into(), |view| format!("Option<Box<{view}>>"))
        }
    })
}
