//! The Go type for each of the model's.

use anyhow::{Result, bail};

use super::{names, package::class};
use crate::model::{Api, Field, Shape, Type};

/// A type in a field or a parameter. Null is the zero value, except where that would lose it.
pub fn of(api: &Api, kind: &Type) -> Result<String> {
    Ok(match kind {
        Type::Unit => "native.Nothing".into(),
        Type::Bool => "bool".into(),
        Type::Integer => "int".into(),
        Type::Number => "float64".into(),
        Type::String | Type::Secret => "string".into(),
        Type::Bytes => "[]byte".into(),
        Type::Timestamp | Type::EpochSeconds | Type::IsoTime | Type::TimeBound => {
            "time.Time".into()
        }
        Type::Duration | Type::Seconds => "time.Duration".into(),
        Type::Literal(value) if value.is_string() => "string".into(),
        Type::Union(choices) if choices.iter().all(|one| is_text(api, one)) => "string".into(),
        Type::Json | Type::Literal(_) | Type::Union(_) => "any".into(),
        Type::List(item) => format!("[]{}", of(api, item)?),
        Type::Map(item) => format!("map[string]{}", of(api, item)?),
        Type::Optional(inner) if **inner == Type::Bool => "*bool".into(),
        Type::Optional(inner) => by_pointer(api, inner)?,
        Type::Clearable(inner) => format!("Field[{}]", of(api, inner)?),
        Type::Named(name) if name == "Error" => "error".into(),
        Type::Named(name) if name == "Body" => "any".into(),
        Type::Named(name) if name == "RequestHeaders" => "http.Header".into(),
        Type::Named(name) if keeps_source(api, name) => format!("*{}", names::of_type(name)),
        Type::Named(name) => names::of_type(name),
        Type::Handle(name) => format!("*{}", of_class(api, name)),
        Type::Callback { argument, result } => {
            let argument = (**argument != Type::Unit).then(|| of(api, argument)).transpose()?;
            let result = (**result != Type::Unit).then(|| of(api, result)).transpose()?;
            match (argument, result) {
                (argument, None) => format!("func({})", argument.unwrap_or_default()),
                (None, Some(result)) => format!("func(context.Context) ({result}, error)"),
                (Some(argument), Some(result)) => {
                    format!("func(context.Context, {argument}) ({result}, error)")
                }
            }
        }
    })
}

/// A type in a result, where every struct comes by pointer.
pub fn of_result(api: &Api, kind: &Type) -> Result<String> {
    match kind {
        Type::Seconds => bail!("only a property may return seconds; return `Millis`"),
        Type::List(item) => Ok(format!("[]{}", by_pointer(api, item)?)),
        Type::Optional(inner) if **inner != Type::Bool => of_result(api, inner),
        kind => by_pointer(api, kind),
    }
}

fn by_pointer(api: &Api, kind: &Type) -> Result<String> {
    let text = of(api, kind)?;
    let is_struct = match kind {
        Type::Named(name) => match api.definitions[name].shape {
            Shape::Struct(_) => true,
            Shape::Native => ["Response", "BuiltRequest"].contains(&name.as_str()),
            Shape::Enum(_) | Shape::Alias(_) => false,
        },
        _ => false,
    };
    Ok(if is_struct && !text.starts_with('*') { format!("*{text}") } else { text })
}

pub fn of_class(api: &Api, name: &str) -> String {
    let renamed = class(api, name).and_then(|class| class.overrides.get("go"));
    renamed.map_or_else(|| names::of_type(name), str::to_owned)
}

fn is_text(api: &Api, kind: &Type) -> bool {
    match kind {
        Type::Literal(value) => value.is_string(),
        Type::Named(name) => matches!(api.definitions[name].shape, Shape::Enum(_)),
        kind => *kind == Type::String,
    }
}

pub fn is_secret(field: &Field) -> bool {
    *field.kind.present() == Type::Secret
}

/// Whether a model has `Raw`: it is a record that the account API returns, and holds no secret.
pub fn keeps_source(api: &Api, name: &str) -> bool {
    let Shape::Struct(fields) = &api.definitions[name].shape else { return false };
    let named = Type::Named(name.to_owned());
    let is_returned = api.operations.iter().any(|row| {
        let result = row.result.present();
        let is_it = *result == named || matches!(result, Type::List(item) if **item == named);
        is_it && row.is_async && ["WebhooksCC", "SandboxClient"].contains(&row.owner.as_str())
    });
    let is_record = name == "UsageInfo" || fields.iter().any(|field| field.name == "id");
    is_returned && is_record && !fields.iter().any(is_secret)
}
