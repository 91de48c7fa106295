//! Parameters and option structs.

use indexmap::IndexMap;
use serde::Serialize;

use super::{names, views};
use crate::model::{Api, Field, Shape, Type};

/// A struct of options.
#[derive(Serialize)]
pub struct Options {
    name: String,
    doc: String,
    members: Vec<Member>,
    /// The keys that `more_json` may have.
    keys: Vec<String>,
    /// Those of them that have no member.
    json_only: Vec<String>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    doc: String,
    key: String,
    kind: String,
    /// The method of `Fields` that sends it.
    method: &'static str,
}

/// Adds the struct for the type `name`, after those that it points to.
pub fn add_options(api: &Api, name: &str, all: &mut IndexMap<String, Options>) -> String {
    let c_name = format!("whk_{}", names::stem(name));
    let definition = &api.definitions[name];
    if let (Shape::Struct(fields), false) = (&definition.shape, all.contains_key(name)) {
        let mut options = Options {
            name: c_name.clone(),
            doc: definition.doc.clone(),
            members: Vec::new(),
            keys: Vec::new(),
            json_only: Vec::new(),
        };
        // The calls of C return only once a subscription has started.
        for field in fields.iter().filter(|field| field.name != "calledAt") {
            options.keys.push(field.name.clone());
            match member(api, field, all) {
                Some(member) => options.members.push(member),
                None => options.json_only.push(field.name.clone()),
            }
        }
        all.insert(name.to_owned(), options);
    }
    c_name
}

fn member(api: &Api, field: &Field, all: &mut IndexMap<String, Options>) -> Option<Member> {
    let is_function = |field: &Field| matches!(field.kind.present(), Type::Callback { .. });
    // A NULL member is left out, so it cannot stand for JSON's null.
    let mut doc = field.doc.replace(
        "Null asks for untagged mail.",
        r#"NULL takes any; `{"tag":null}` in `more_json` asks for untagged mail."#,
    );
    let (suffix, kind, method) = match field.kind.present() {
        kind if views::is_text(api, kind) => ("", "Text".to_owned(), "text"),
        Type::Bool => ("", "whk_switch".into(), "switch"),
        Type::Integer | Type::EpochSeconds => ("", "i64".into(), "number"),
        Type::Number => ("", "f64".into(), "number"),
        Type::Timestamp | Type::TimeBound => ("_ms", "i64".into(), "number"),
        Type::Duration => ("_ms", "i64".into(), "duration"),
        Type::Seconds => ("_seconds", "i64".into(), "duration"),
        kind if is_pairs(kind) => {
            doc += " Names and values in turn, and then NULL.";
            ("", "Array<Text>".into(), "pairs")
        }
        kind @ Type::Callback { .. } => ("", function(kind)?.into(), "function"),
        Type::Named(name) => match (name.as_str(), &api.definitions[name].shape) {
            ("Matcher", _) => ("", "Option<&'static whk_matcher>".into(), "matcher"),
            ("TextCriterion", _) => {
                let plain = doc.split(", or a pattern").next().unwrap_or_default();
                let (plain, key) = (plain.trim_end_matches('.'), &field.name);
                doc = format!(
                    r#"{plain}. A pattern goes in `more_json`: `{{"{key}":{{"regex":"a+"}}}}`."#
                );
                ("", "Text".into(), "text")
            }
            ("Body", _) => ("", "whk_bytes".into(), "body"),
            ("CredentialsFile", _) => {
                doc = doc.replace("false", "empty text");
                ("", "Text".into(), "path_or_none")
            }
            (_, Shape::Struct(fields))
                if names::NESTED_OPTIONS.contains(&&**name) || fields.iter().any(is_function) =>
            {
                ("", format!("Option<&'static {}>", add_options(api, name, all)), "nested")
            }
            _ => return None,
        },
        _ => return None,
    };
    let name = names::local(&field.name);
    let name = if name.ends_with(suffix) { name } else { name + suffix };
    Some(Member { name, doc, key: field.name.clone(), kind, method })
}

fn is_pairs(kind: &Type) -> bool {
    match kind {
        Type::Map(item) => **item == Type::String,
        kind => *kind == Type::Named("RequestHeaders".into()),
    }
}

/// The C type of a callback, if C has one of that shape.
fn function(kind: &Type) -> Option<&'static str> {
    let Type::Callback { argument, result } = kind else { return None };
    match &**result {
        Type::Unit if **argument == Type::Named("Endpoint".into()) => Some("whk_action"),
        Type::Unit => Some("whk_listener"),
        Type::String | Type::Secret => Some("whk_supplier"),
        Type::Bool if **argument == Type::Named("Request".into()) => Some("whk_predicate"),
        _ => None,
    }
}

/// A positional parameter's declaration and the statement that sends it, if C can have it.
pub fn parameter(api: &Api, name: &str, kind: &Type) -> Option<(String, String)> {
    let name = names::local(name);
    let is_optional = kind != kind.present();
    let scalar = |name: String, rust: &str, zero: &str| {
        let value = format!("({name} != {zero}).then_some({name})");
        (format!("{name}: {rust}"), if is_optional { value } else { name })
    };
    let (declaration, value) = match kind.present() {
        Type::Handle(class) => {
            let declaration = format!("{name}: Option<&whk_{}>", names::stem(class));
            return Some((declaration, format!("call.handle({name:?}, {name})?;")));
        }
        Type::Callback { .. } => {
            let declaration = format!("{name}: {}", function(kind.present())?);
            return Some((declaration, format!("call.function({name});")));
        }
        _ if views::is_text(api, kind) => {
            let read = if is_optional { "optional" } else { "required" };
            (format!("{name}: Text"), format!("{name}.{read}({name:?})?"))
        }
        Type::Bool => (format!("{name}: bool"), name),
        Type::Integer => scalar(name, "i64", "0"),
        Type::Number => scalar(name, "f64", "0.0"),
        Type::Timestamp | Type::TimeBound | Type::Duration => scalar(name + "_ms", "i64", "0"),
        Type::Named(matcher) if matcher == "Matcher" => {
            (format!("{name}: Option<&whk_matcher>"), format!("matcher_json({name})?"))
        }
        named @ Type::Named(_) if views::name_of(named).is_some() => (
            format!("{name}: Option<&{}>", views::name_of(named)?),
            format!("node({name}).to_value()"),
        ),
        _ => (format!("{name}_json: Text"), format!("{name}_json.json(\"{name}_json\")?")),
    };
    Some((declaration, format!("call.push({value});")))
}
