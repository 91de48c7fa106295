//! Functions, methods and constants, and the types that hold methods.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::{
    comments,
    models::Member,
    names,
    package::{Package, class},
    types,
};
use crate::model::{Api, Class, Operation, Parameter, Role, Type};

#[derive(Serialize)]
pub struct Function {
    /// `Name` or `Type.Name`.
    pub key: String,
    comment: String,
    signature: String,
    body: String,
}

/// A class, or a namespace of one.
#[derive(Serialize)]
pub struct Holder {
    name: String,
    comment: String,
    /// The fields that are namespaces.
    groups: Vec<(String, Holder)>,
    /// Whether some operation takes it as a parameter, where it may be nil.
    is_argument: bool,
    /// Whether some operation returns it or an error.
    is_result: bool,
}

impl Holder {
    pub fn read(package: &Package, class: &Class, namespace: &[String]) -> Self {
        let mut groups: Vec<(String, Self)> = Vec::new();
        for row in package.operations().filter(|row| row.owner == class.name) {
            let Some([group, ..]) = row.namespace.strip_prefix(namespace) else { continue };
            let field = names::exported(group);
            if row.role == Role::Method && groups.iter().all(|(known, _)| *known != field) {
                let inner = &row.namespace[..=namespace.len()];
                groups.push((field, Self::read(package, class, inner)));
            }
        }
        let name = holder_name(package.api, &class.name, namespace);
        let comment = if namespace.is_empty() {
            comments::noun(&name, &class.doc)
        } else {
            let fields: Vec<_> = namespace.iter().map(|group| names::exported(group)).collect();
            let owner = types::of_class(package.api, &class.name);
            comments::plain(&format!("{name} has the methods of {owner}.{}.", fields.join(".")))
        };
        let mut parameters = package.operations().flat_map(|row| &row.parameters);
        let is_argument = parameters.any(|one| one.kind == Type::Handle(class.name.clone()));
        let is_result = package.operations().any(|row| {
            *row.result.present() == Type::Handle(class.name.clone())
                && !row.is_step()
                && !cannot_fail(row)
        });
        Self { name, comment, groups, is_argument, is_result }
    }
}

fn holder_name(api: &Api, class: &str, namespace: &[String]) -> String {
    let class = types::of_class(api, class);
    let groups = names::exported(&namespace.join("_"));
    match class.as_str() {
        _ if namespace.is_empty() => class,
        "Client" => format!("{groups}Service"),
        _ => format!("{class}{groups}Service"),
    }
}

/// What a class yields, if it does nothing else. Go shows such a class as an `iter.Seq2`.
pub fn sequence_item<'a>(api: &'a Api, class: &str) -> Option<&'a Type> {
    let mut rows = api.operations.iter().filter(|row| row.owner == class);
    api.item_of(class).filter(|_| rows.all(|row| row.name == "next" || row.name == "close"))
}

pub fn name(api: &Api, row: &Operation) -> String {
    match (row.overrides.get("go").or(names::operation(row.path)), row.role) {
        (Some(name), _) => name.to_owned(),
        (_, Role::Constructor) => format!("New{}", types::of_class(api, &row.owner)),
        (_, Role::Static) if row.owner != "WebhooksCC" => {
            types::of_class(api, &row.owner) + &names::exported(&row.name)
        }
        _ => names::exported(&row.name),
    }
}

/// A constant, if Go can have one of this value. The others are functions.
pub fn constant(api: &Api, row: &Operation) -> Option<Member> {
    let rest = match (row.value.as_ref()?, &row.result) {
        (value, Type::Duration) => format!("= {value} * time.Millisecond"),
        (value, Type::Seconds) => format!("= {value} * time.Second"),
        (Value::Array(_) | Value::Object(_) | Value::Null, _) => return None,
        (value, _) => format!("= {value}"),
    };
    let name = name(api, row);
    Some(Member { comment: comments::noun(&name, &row.doc), name, rest })
}

impl Function {
    pub fn read(package: &Package, row: &Operation) -> Result<Self> {
        let (api, name) = (package.api, name(package.api, row));
        let mut receiver = None;
        let mut parameters = Vec::new();
        let mut arguments = vec![format!("{:?}", row.path)];
        if matches!(row.role, Role::Method | Role::Property) {
            let holder = holder_name(api, &row.owner, &row.namespace);
            let this =
                if row.namespace.is_empty() { holder[..1].to_lowercase() } else { "s".into() };
            arguments.push(format!("{this}.handle"));
            receiver = Some((format!("({this} *{holder}) "), holder));
        }
        for parameter in &row.parameters {
            let kind = types::of(api, &parameter.kind)?;
            parameters.push((names::local(&parameter.name), kind));
            arguments.push(argument(package, parameter)?);
        }
        match row.options.as_deref() {
            Some("ClientOptions") => {
                parameters.push(("opts".into(), "...Option".into()));
                arguments.push("settingsOf(opts)".into());
            }
            Some("AgentOptions") => {
                receiver = Some(("(c Client) ".into(), "Client".into()));
                arguments.push("c.options()".into());
            }
            Some(options) if !names::HIDDEN.contains(&options) => {
                parameters.push(("opts".into(), names::of_type(options)));
                arguments.push("opts".into());
            }
            _ => {}
        }
        let (results, body) = if row.is_step() {
            let this = arguments[1].trim_end_matches(".handle");
            let body = format!("native.Step({})\nreturn {this}", arguments.join(", "));
            (types::of(api, &row.result)?, body)
        } else {
            let (results, value) = outcome(package, row, &arguments.join(", "))?;
            (results, format!("return {value}"))
        };
        if row.is_async || results.starts_with("iter.") {
            parameters.insert(0, ("ctx".into(), "context.Context".into()));
        }
        let mut doc = row.doc.clone();
        if matches!(row.result, Type::Optional(_)) && results.starts_with("(*") {
            doc += " The result is nil when there is none.";
        } else if matches!(row.result, Type::Optional(_)) && results.starts_with("(string") {
            doc += " The result is \"\" when there is none, which is no error.";
        }
        let (receiver, holder) = receiver.unzip();
        let (receiver, parameters) = (receiver.unwrap_or_default(), list(&parameters));
        Ok(Self {
            comment: comments::function(&name, &doc),
            signature: format!("{receiver}{name}({parameters}) {results}"),
            key: holder.map_or(name.clone(), |holder| format!("{holder}.{name}")),
            body,
        })
    }
}

/// Parameters, with the type said once for neighbours that share it.
fn list(parameters: &[(String, String)]) -> String {
    let runs = parameters.chunk_by(|(_, left), (_, right)| left == right).map(|run| {
        let names: Vec<_> = run.iter().map(|(name, _)| name.as_str()).collect();
        format!("{} {}", names.join(", "), run[0].1)
    });
    runs.collect::<Vec<_>>().join(", ")
}

fn argument(package: &Package, parameter: &Parameter) -> Result<String> {
    let name = names::local(&parameter.name);
    Ok(match (&parameter.kind, parameter.kind.present()) {
        (_, Type::Handle(class)) => {
            ensure_class_is_here(package, class)?;
            format!("{name}.object()")
        }
        (_, Type::Named(body)) if body == "Body" => format!("wire.Body{{Value: {name}}}"),
        _ if types::of(package.api, &parameter.kind)? == "any" => {
            format!("wire.Plain{{Value: {name}}}")
        }
        (Type::Seconds, _) => format!("{name}.Seconds()"),
        (_, Type::Seconds) => format!("wire.OrNull({name}.Seconds())"),
        (Type::IsoTime, _) => format!("{name}.Format(time.RFC3339Nano)"),
        (Type::Optional(_), _) => format!("wire.OrNull({name})"),
        _ => name,
    })
}

fn ensure_class_is_here(package: &Package, name: &str) -> Result<()> {
    let home = names::package(&class(package.api, name).context("no such class")?.module);
    ensure!(home == package.folder, "{name} is in another package; set #[go_package = {home:?}]");
    Ok(())
}

fn cannot_fail(row: &Operation) -> bool {
    matches!(row.role, Role::Property | Role::Constant)
        || row.overrides.get("go_errors") == Some("none")
        || names::CANNOT_FAIL.contains(&row.path)
}

/// A function's results, and the expression that gives them.
fn outcome(package: &Package, row: &Operation, arguments: &str) -> Result<(String, String)> {
    let api = package.api;
    let call = |result: &str| match row.is_async {
        true => format!("native.Call[{result}](ctx, {arguments})"),
        false => format!("native.Run[{result}]({arguments})"),
    };
    let cannot_fail = cannot_fail(row);
    Ok(match row.result.present() {
        Type::Unit => ("error".into(), format!("native.Err({})", call("native.Nothing"))),
        Type::Handle(class) => {
            let handle = call("*native.Handle");
            if let Some(item) = sequence_item(api, class) {
                let item = types::of_result(api, item)?;
                let close = format!("{class}.close");
                let can_close = api.operations.iter().any(|row| row.path == close);
                let items = format!("native.Items[{item}](ctx, {class:?}, {can_close})({handle})");
                return Ok((format!("iter.Seq2[{item}, error]"), items));
            }
            ensure_class_is_here(package, class)?;
            let name = types::of_class(api, class);
            if cannot_fail {
                return Ok((
                    format!("*{name}"),
                    format!("&{name}{{native.Value[*native.Handle]({arguments})}}"),
                ));
            }
            (format!("(*{name}, error)"), format!("as{name}({handle})"))
        }
        Type::Seconds if cannot_fail => {
            let seconds = format!("native.Value[float64]({arguments})");
            ("time.Duration".into(), format!("time.Duration({seconds} * float64(time.Second))"))
        }
        _ => {
            let result = types::of_result(api, &row.result)?;
            if cannot_fail {
                (result.clone(), format!("native.Value[{result}]({arguments})"))
            } else {
                (format!("({result}, error)"), call(&result))
            }
        }
    })
}
