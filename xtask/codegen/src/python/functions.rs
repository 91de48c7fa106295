//! One row as a Python function, method or property.

use anyhow::Result;
use serde::Serialize;

use super::{
    docstring,
    types::{Direction, Flavor, Types, identifier, literal, or_none},
};
use crate::model::{Field, Operation, Role, Type};

#[derive(Serialize)]
pub struct Function {
    pub name: String,
    decorator: Option<&'static str>,
    is_async: bool,
    parameters: Vec<String>,
    returns: String,
    doc: String,
    body: Vec<String>,
}

/// The last part of a row's name in Python.
pub fn name_of(row: &Operation) -> String {
    match row.overrides.get("python") {
        Some(name) => name.rsplit('.').next().unwrap_or(name).to_owned(),
        None if row.role == Role::Constant => row.name.clone(),
        None => identifier(&row.name),
    }
}

fn is_listed(row: &Operation, attribute: &str, name: &str) -> bool {
    row.overrides.get(attribute).is_some_and(|names| names.split(' ').any(|one| one == name))
}

impl Function {
    pub fn new(types: Types<'_>, row: &Operation) -> Result<Self> {
        let is_twin = types.flavor == Flavor::Awaited;
        let is_next = row.name == "next" && types.api.item_of(&row.owner).is_some();
        // `async for item in start_it()` needs no `await`.
        let started = match &row.result {
            Type::Handle(class) if is_twin && row.is_async => types.api.item_of(class),
            _ => None,
        };
        let is_awaited =
            is_twin && row.is_async && row.role != Role::Constructor && started.is_none();
        let signature = Signature::new(types, row)?;

        let mut arguments = vec![format!("{:?}", row.path)];
        arguments.extend(signature.sent);
        if !types.is_plain(&row.result)? {
            arguments.push(format!("into={}", types.kind(&row.result)?));
        }
        let runner = match (row.is_async, is_awaited) {
            (false, _) => "run",
            (true, true) => "await call",
            (true, false) if started.is_some() => "Starting",
            (true, false) if is_twin => "_bridge.call",
            (true, false) => "call",
        };
        let call = format!("{runner}({})", arguments.join(", "));

        let mut name = name_of(row);
        let mut returns = types.annotation(&row.result, Direction::Result)?;
        let mut body = signature.checks;
        if row.role == Role::Constructor {
            (name, returns) = ("__init__".into(), "None".into());
            body.push(format!("self._become({call})"));
        } else if is_next {
            name = if is_twin { "__anext__" } else { "__next__" }.into();
            returns = types.annotation(row.result.present(), Direction::Result)?;
            let stop = if is_twin { "StopAsyncIteration" } else { "StopIteration" };
            body.extend([format!("item = {call}"), "if item is None:".into()]);
            body.extend([format!("    raise {stop}"), "return item".into()]);
        } else if let Some(item) = started {
            returns = format!("Starting[{}]", types.annotation(item, Direction::Result)?);
            body.push(format!("return {call}"));
        } else if row.role == Role::Method && row.result == Type::Handle(row.owner.clone()) {
            body.extend([format!("self._become({call})"), "return self".into()]);
        } else {
            body.push(if row.result == Type::Unit { call } else { format!("return {call}") });
        }
        let indent = if row.role == Role::Function { 4 } else { 8 };
        Ok(Self {
            decorator: match row.role {
                Role::Static => Some("staticmethod"),
                Role::Property => Some("property"),
                _ => None,
            },
            // `async with` awaits it, whether or not it has to wait.
            is_async: is_awaited || (is_twin && (is_next || name == "close")),
            name,
            parameters: signature.parameters,
            returns,
            doc: docstring(&(row.doc.clone() + &signature.doc), indent),
            body,
        })
    }
}

/// A row's parameters and options, as Python declares them and as it sends them.
#[derive(Default)]
struct Signature {
    parameters: Vec<String>,
    sent: Vec<String>,
    checks: Vec<String>,
    doc: String,
}

impl Signature {
    fn new(types: Types<'_>, row: &Operation) -> Result<Self> {
        let (mut this, mut keywords) = (Self::default(), Vec::new());
        if !matches!(row.role, Role::Static | Role::Function) {
            this.parameters.push("self".into());
            this.sent.extend((row.role != Role::Constructor).then(|| "self".into()));
        }
        let is_optional = |kind: &Type| matches!(kind, Type::Optional(_));
        for (index, parameter) in row.parameters.iter().enumerate() {
            let name = identifier(&parameter.name);
            let annotation = accepts(types, row, &name, &parameter.kind)?;
            let has_default = row.parameters[index..].iter().all(|later| is_optional(&later.kind));
            let list = match is_listed(row, "python_keywords", &name) {
                true => &mut keywords,
                false => &mut this.parameters,
            };
            list.push(format!("{name}: {annotation}{}", if has_default { " = None" } else { "" }));
            this.sent.push(types.send(&parameter.kind, &name)?);
        }

        let mut options = Vec::new();
        for field in types.api.option_fields(row) {
            let name = option_name(field);
            match (&*name, types.flavor) {
                ("called_at", Flavor::Awaited) => {
                    options.push("\"calledAt\": time() * 1000".into())
                }
                // A plain function given as `match` travels as the predicate.
                ("predicate", _) => options.push("\"predicate\": to_predicate(match)".into()),
                _ => {}
            }
            if matches!(&*name, "called_at" | "predicate") || is_listed(row, "python_omit", &name) {
                continue;
            }
            let list = match is_listed(row, "python_positional", &name) {
                true => &mut this.parameters,
                false => &mut keywords,
            };
            list.push(declare(&name, accepts(types, row, &name, &field.kind)?, field));
            options.push(format!("{:?}: {}", field.name, types.send(&field.kind, &name)?));
            this.document(&name, &field.doc);
        }
        // The official package takes an httpx client wherever it takes network settings.
        if keywords.iter().any(|keyword| keyword.starts_with("ca_file:")) {
            keywords.push("http_client: None = None".into());
            this.checks.push("refuse_http_client(http_client)".into());
            this.document("http_client", "Refused; use `proxy` and `ca_file`.");
        }
        if !options.is_empty() {
            this.checks.push(format!("options = {{{}}}", options.join(", ")));
            this.sent.push("given(options)".into());
        }
        if !keywords.is_empty() {
            this.parameters.push("*".into());
            this.parameters.append(&mut keywords);
        }
        Ok(this)
    }

    fn document(&mut self, name: &str, doc: &str) {
        if self.doc.is_empty() {
            self.doc.push_str("\n\nArgs:");
        }
        self.doc +=
            &format!("\n    {name}: {}", doc.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

/// A Python duration may have any unit, so its name does not say milliseconds.
fn option_name(field: &Field) -> String {
    let bare = field.name.strip_suffix("Ms").filter(|_| *field.kind.present() == Type::Duration);
    identifier(bare.unwrap_or(&field.name))
}

fn accepts(types: Types<'_>, row: &Operation, name: &str, kind: &Type) -> Result<String> {
    let annotation = types.annotation(kind, Direction::Argument)?;
    let is_path = name == "ca_file" || is_listed(row, "python_paths", name);
    Ok(if is_path { annotation.replacen("str", "str | PathLike[str]", 1) } else { annotation })
}

fn declare(name: &str, annotation: String, field: &Field) -> String {
    match (&field.kind, &field.default) {
        _ if field.is_required => format!("{name}: {annotation}"),
        (Type::Clearable(_), _) => format!("{name}: {annotation} = UNSET"),
        (_, Some(default)) if default.is_boolean() || default.is_number() => {
            format!("{name}: {annotation} = {}", literal(default))
        }
        _ => format!("{name}: {} = None", or_none(annotation)),
    }
}
