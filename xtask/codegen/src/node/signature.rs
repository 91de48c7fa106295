//! One row as a function: its parameters, its result and its body.

use anyhow::{Context, Result, ensure};
use heck::ToLowerCamelCase;
use serde::Serialize;

use super::{
    definitions::{has_hidden_fields, has_signal},
    members::{is_cursor, starts_service},
    scope::{Scope, Side},
};
use crate::model::{Api, Operation, Role, Type};

const CALL: &str = "../bridge/call";
const RESOURCE: &str = "../bridge/resource";

/// The parts that methods, functions and arrow functions share.
#[derive(Serialize)]
pub struct Function {
    is_async: bool,
    parameters: String,
    result: String,
    /// One expression.
    body: String,
}

/// The parameters as users write them, and as the bridge takes them.
#[derive(Default)]
struct Arguments {
    declared: Vec<Declared>,
    handles: Vec<String>,
    values: Vec<String>,
    /// An expression for the `AbortSignal`, if the function takes one.
    signal: Option<String>,
}

struct Declared {
    name: String,
    kind: String,
    is_optional: bool,
}

impl Function {
    pub fn of(scope: &mut Scope, row: &Operation) -> Result<Self> {
        if let Some(glue) = row.overrides.get("node_glue") {
            return Self::by_hand(scope, row, glue);
        }
        let cursor = match &row.result {
            Type::Handle(class) if is_cursor(scope.api, class) => Some(class),
            _ => None,
        };
        let arguments = Arguments::of(scope, row, row.is_async || cursor.is_some())?;
        let parameters = arguments.declaration();
        let result = match row.overrides.get("node_result") {
            Some(result) => {
                let name = result.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(result);
                scope.type_name("../aliases", name);
                result.to_owned()
            }
            None => scope.spell(&row.result, Side::Read)?,
        };
        let Arguments { handles, values, signal, .. } = arguments;
        let input = format!("{:?}, [{}], [{}]", row.path, handles.join(", "), values.join(", "));
        let signal = signal.unwrap_or_default();

        if let Some(class) = cursor {
            let body = open_cursor(scope, row, class, &input, &signal)?;
            return Ok(Self { is_async: false, parameters, result, body });
        }
        let mut body = match row.is_async {
            true => format!("await {}({input}, {signal})", scope.value(CALL, "call")),
            false => format!("{}({input})", scope.value(CALL, "run")),
        };
        body = match row.result.present() {
            _ if row.role == Role::Constructor && !row.is_async => body,
            Type::Handle(class) if *class == row.owner && chains(scope.api, class) => {
                format!("{}(this, {body})", scope.value(RESOURCE, "chain"))
            }
            Type::Handle(class) => {
                let (file, name) = scope.class(class);
                let adopt = scope.value(RESOURCE, "adopt");
                format!("{adopt}({}, {body})", scope.value(&file, name))
            }
            kind => scope.converted(&body, kind, Side::Read)?,
        };
        if let Some(promise) = body.strip_prefix("await ").filter(|_| row.result != Type::Unit) {
            body = promise.to_owned();
        }
        if starts_service(row) {
            body = format!("{}({body})", scope.value(RESOURCE, "retain"));
        }
        let is_async = row.is_async || row.overrides.get("node_promise").is_some();
        let result = if is_async { format!("Promise<{result}>") } else { result };
        Ok(Self { is_async, parameters, result, body })
    }

    fn by_hand(scope: &mut Scope, row: &Operation, glue: &str) -> Result<Self> {
        ensure!(row.role == Role::Method, "only a method takes node_glue; leave this row out");
        let (file, name) = glue.rsplit_once('.').context("node_glue is not `file.function`")?;
        let name = scope.value(&format!("../{file}"), name);
        let rest = scope.type_name(RESOURCE, "AfterThis");
        Ok(Self {
            is_async: false,
            parameters: format!("...args: {rest}<typeof {name}>"),
            result: format!("ReturnType<typeof {name}>"),
            body: format!("{name}(this, ...args)"),
        })
    }
}

fn chains(api: &Api, class: &str) -> bool {
    api.classes.iter().any(|it| it.name == class && it.overrides.get("node_chains").is_some())
}

/// An iterator is returned at once, while the row that opens it runs.
fn open_cursor(
    scope: &mut Scope,
    row: &Operation,
    class: &str,
    input: &str,
    signal: &str,
) -> Result<String> {
    let open = match row.is_async {
        true => format!("(signal) => {}({input}, signal)", scope.value(CALL, "call")),
        false => format!("() => {}({input})", scope.value(CALL, "run")),
    };
    let mut members = cursor_rows(scope, class)?;
    members.extend([format!("open: {open}"), format!("signal: {signal}")]);
    members.extend(row.overrides.get("node_ends_on_abort").map(|_| "endsOnAbort: true".into()));
    Ok(format!("new {}({{ {} }})", scope.value("../bridge/cursor", "Cursor"), members.join(", ")))
}

/// The members of a `CursorSource` that depend on the class alone.
pub fn cursor_rows(scope: &mut Scope, class: &str) -> Result<Vec<String>> {
    let api = scope.api;
    let mut members = vec![format!("next: \"{class}.next\"")];
    if api.operations.iter().any(|row| row.path == format!("{class}.close")) {
        members.push(format!("close: \"{class}.close\""));
    }
    let item = api.item_of(class).context("not an iterator")?;
    members.extend(scope.converter(item, Side::Read)?.map(|read| format!("read: {read}")));
    Ok(members)
}

impl Arguments {
    fn of(scope: &mut Scope, row: &Operation, takes_signal: bool) -> Result<Self> {
        let mut arguments = Self::default();
        let starts_owner = |it: &Operation| it.owner == row.owner && starts_service(it);
        if row.name == "close" && scope.api.operations.iter().any(starts_owner) {
            arguments.handles.push(format!("{}(this)", scope.value(RESOURCE, "release")));
        } else if matches!(row.role, Role::Method | Role::Property) {
            arguments.handles.push("this".into());
        }
        let moved: Vec<_> = row.overrides.get("node_in_options").unwrap_or("").split(' ').collect();
        let mut members = Vec::new();
        for parameter in &row.parameters {
            let name = parameter.name.to_lower_camel_case();
            let kind = scope.spell(&parameter.kind, Side::Write)?;
            let is_optional = parameter.kind != *parameter.kind.present();
            let declared = Declared { name: name.clone(), kind, is_optional };
            let value = if moved.contains(&parameter.name.as_str()) {
                members.push(declared);
                format!("options?.{name}")
            } else {
                arguments.declared.push(declared);
                name
            };
            match &parameter.kind {
                Type::Handle(_) => arguments.handles.push(value),
                kind => arguments.values.push(scope.converted(&value, kind, Side::Write)?),
            }
        }
        arguments.add_options(scope, row, &members, takes_signal)?;
        Ok(arguments)
    }

    fn add_options(
        &mut self,
        scope: &mut Scope,
        row: &Operation,
        members: &[Declared],
        takes_signal: bool,
    ) -> Result<()> {
        let mut parts = Vec::new();
        if !members.is_empty() {
            let members: Vec<_> = members.iter().map(|it| it.spell(it.is_optional)).collect();
            parts.push(format!("{{ {} }}", members.join("; ")));
        }
        if let Some(name) = &row.options {
            let kind = Type::Named(name.clone());
            parts.push(scope.spell(&kind, Side::Write)?);
            // An adjustment may fill in a hidden field, even when the user gives no options.
            let options = if has_hidden_fields(name) { "options ?? {}" } else { "options" };
            self.values.push(scope.converted(options, &kind, Side::Write)?);
        }
        if takes_signal {
            if !row.options.as_ref().is_some_and(|name| has_signal(scope.api, name)) {
                parts.push(scope.type_name(CALL, "CallOptions"));
            }
            self.signal = Some(format!("{}(options)", scope.value(CALL, "signalOf")));
        }
        if !parts.is_empty() {
            let is_optional = members.iter().all(|member| member.is_optional)
                && !scope.api.option_fields(row).iter().any(|field| field.is_required);
            let kind = parts.join(" & ");
            self.declared.push(Declared { name: "options".into(), kind, is_optional });
        }
        Ok(())
    }

    fn declaration(&self) -> String {
        let required = self.declared.iter().rposition(|it| !it.is_optional);
        let spell = |(index, it): (usize, &Declared)| it.spell(Some(index) > required);
        self.declared.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }
}

impl Declared {
    fn spell(&self, may_be_left_out: bool) -> String {
        format!("{}{}: {}", self.name, if may_be_left_out { "?" } else { "" }, self.kind)
    }
}
