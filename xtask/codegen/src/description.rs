//! The account client's description of itself, which `describe` returns in every language.

use anyhow::Result;
use heck::ToLowerCamelCase;
use serde_json::{Map, Value, json};

use crate::{
    model::{Api, Operation, Role, Type},
    render::File,
};

pub fn generate(api: &Api) -> Result<Vec<File>> {
    let mut description = json!({});
    let is_described = |row: &&Operation| {
        row.owner == "WebhooksCC"
            && matches!(row.role, Role::Method | Role::Static)
            && row.overrides.get("internal").is_none()
    };
    for row in api.operations.iter().filter(is_described) {
        let group = row.namespace.iter().fold(&mut description, |group, name| &mut group[name]);
        group[&row.name] = json!({ "description": one_line(&row.doc), "params": params(api, row) });
    }
    Ok(vec![File {
        path: "sdk-core/src/description.json".into(),
        text: format!("{description:#}\n"),
    }])
}

fn params(api: &Api, row: &Operation) -> Map<String, Value> {
    let positional = row.parameters.iter().map(|parameter| {
        let is_optional = matches!(parameter.kind, Type::Optional(_));
        (
            parameter.name.to_lower_camel_case(),
            if is_optional { "Optional." } else { "Required." }.into(),
        )
    });
    let options = api.option_fields(row).iter();
    positional
        .chain(options.map(|field| (field.name.clone(), one_line(&field.doc).into())))
        .collect()
}

fn one_line(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ")
}
