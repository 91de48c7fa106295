//! The names that each row's options may have, with which the bridge refuses any other.

use anyhow::Result;
use heck::ToLowerCamelCase;
use serde_json::{Map, Value, json};

use crate::{
    model::{Api, Shape, Type},
    render::File,
};

/// Settings that are not named `…Options`. Any other struct may be a result that is passed back.
const SETTINGS: [&str; 7] = [
    "ClientHooks",
    "Condition",
    "DestinationFilter",
    "DestinationInput",
    "EmailCriteria",
    "MockResponse",
    "ResponseRule",
];

pub fn generate(api: &Api) -> Result<Vec<File>> {
    let mut names = json!({ "rows": {}, "beside": {}, "types": {} });
    for row in &api.operations {
        for parameter in &row.parameters {
            if let Some(kind) = settings_in(&parameter.kind) {
                names["rows"][&row.path][&parameter.name] = kind.into();
            }
        }
        if let Some(kind) = row.options.as_deref().filter(|name| is_settings(name)) {
            names["rows"][&row.path]["options"] = kind.into();
        }
        if let Some(moved) = row.overrides.get("node_in_options") {
            names["beside"][&row.path] =
                moved.split(' ').map(|name| name.to_lower_camel_case()).collect();
        }
    }
    for definition in api.definitions.values().filter(|it| is_settings(&it.name)) {
        if let Shape::Struct(fields) = &definition.shape {
            let fields = fields.iter().map(|it| (it.name.clone(), settings_in(&it.kind).into()));
            names["types"][&definition.name] = fields.collect::<Map<String, Value>>().into();
        }
    }
    Ok(vec![File { path: "sdk-bridge/src/option_names.json".into(), text: format!("{names:#}\n") }])
}

fn is_settings(name: &str) -> bool {
    name.ends_with("Options") || SETTINGS.contains(&name)
}

fn settings_in(kind: &Type) -> Option<&str> {
    match kind.present() {
        Type::List(item) => settings_in(item),
        Type::Named(name) if is_settings(name) => Some(name),
        _ => None,
    }
}
