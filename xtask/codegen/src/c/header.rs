//! The headers, which cbindgen reads from the library's source.

use anyhow::Result;
use cbindgen::{Builder, Config};
use serde_json::{Value, json};

use super::{classes, names, views};
use crate::{
    model::{Api, Role},
    render::File,
};

/// Rust types that are plain pointers in C.
const POINTERS: [(&str, &str); 8] = [
    ("Text", "const char *"),
    ("OwnedText", "char *"),
    ("OwnedJson", "char *"),
    ("Array_u8", "const uint8_t *"),
    ("Array<uint8_t>", "const uint8_t *"),
    ("Array_Text", "const char *const *"),
    ("Matchers", "const whk_matcher *const *"),
    ("Handles", "whk_go_held *const *"),
];

/// Runs after `generate`, whose files it reads.
pub fn generate(api: &Api) -> Result<Vec<File>> {
    let mut types: Vec<_> =
        classes(api).into_iter().map(|(name, doc)| json!([name, doc])).collect();
    for view in views::read(api) {
        types.push(json!([view.name, view.doc]));
        types.extend(view.list.map(|list| json!([list, format!("A list of `{}`.", view.name)])));
    }
    let rows = api.operations.iter().filter(|row| row.role == Role::Constant);
    let constants: Vec<_> = rows
        .filter(|row| row.overrides.is_in("c"))
        .filter_map(|row| {
            let (suffix, value) = match row.value.as_ref()? {
                json @ (Value::Array(_) | Value::Object(_)) => ("_JSON", json.to_string().into()),
                scalar => ("", scalar.clone()),
            };
            Some(json!([names::operation(api, row) + suffix, row.doc, value.to_string()]))
        })
        .collect();
    let public = json!({
        "version": env!("CARGO_PKG_VERSION"), "types": types, "constants": constants,
        "declarations": declarations("bindings-c/src/lib.rs")?,
    });
    let private = json!({ "declarations": declarations("bindings-c/src/go.rs")? });
    Ok(vec![
        File::render("bindings-c/include/webhookscc.h", "c/webhookscc.h.jinja", public)?,
        File::render("bindings-go/internal/native/bridge.h", "c/bridge.h.jinja", private)?,
    ])
}

fn declarations(source: &str) -> Result<String> {
    let mut config = Config::from_file("bindings-c/cbindgen.toml").map_err(anyhow::Error::msg)?;
    config.export.exclude.extend(POINTERS.map(|(name, _)| name.to_owned()));
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(source).generate()?.write(&mut text);
    let declaration = |line: &str| {
        if line.trim_start().starts_with("//") {
            return line.to_owned();
        }
        POINTERS.iter().fold(line.to_owned(), |line, (name, pointer)| {
            let words = line.split_inclusive([' ', '(']);
            words.map(|word| if word.trim_end() == *name { pointer } else { word }).collect()
        })
    };
    let lines: Vec<_> = str::from_utf8(&text)?.trim().lines().map(declaration).collect();
    Ok(lines.join("\n"))
}
