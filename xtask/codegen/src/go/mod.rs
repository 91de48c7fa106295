//! The Go packages.
//!
//! Generated files end in `_gen.go`. A declaration in any other file of a package replaces the
//! generated one of the same name, so glue needs no entry here. Departures of the official SDK
//! are in `names.rs`. Rows may also have these attributes:
//!
//! | Attribute | Meaning |
//! |---|---|
//! | `#[go_package = "verify"]` | The row's package; `""` is the root |
//! | `#[go_errors = "none"]` | It cannot fail, and returns no `error` |

mod comments;
mod functions;
mod models;
mod names;
mod package;
mod types;

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use heck::ToSnakeCase;
use serde::Serialize;

use self::{
    functions::{Function, Holder},
    models::{Member, Model},
    package::Package,
};
use crate::{model::Api, render::File};

const MODULE: &str = "webhooks-cc/go";
/// Go has its own types for these.
const BUILT_IN: [&str; 3] = ["Error", "Body", "RequestHeaders"];

/// The declarations of one file.
#[derive(Default, Serialize)]
struct Source {
    constants: Vec<Member>,
    classes: Vec<Holder>,
    functions: Vec<Function>,
    models: Vec<Model>,
    /// Functional options.
    settings: Vec<(String, Member)>,
    version: Option<&'static str>,
}

pub fn generate(api: &Api) -> Result<Vec<File>> {
    let shown = api.operations.iter().filter(|row| row.overrides.is_in("go"));
    let folders: BTreeSet<_> = shown.map(|row| package::folder_of(api, row)).collect();
    let providers = serde_json::json!({ "providers": crate::providers::shortcuts() });
    let mut files = vec![
        File::render("bindings-go/providers_gen.go", "go/providers.go.jinja", providers)?
            .formatted(&mut Command::new("gofmt"))?,
    ];
    for folder in folders {
        let package = Package::read(api, folder)?;
        let mut sources = BTreeMap::new();
        add_operations(&package, &mut sources)?;
        add_models(&package, &mut sources)?;
        if folder.is_empty() {
            add_settings(&package, sources.entry("options".into()).or_default())?;
        }
        for (name, source) in sources {
            files.push(render(&package, &name, &source)?);
        }
    }
    Ok(files)
}

fn add_operations(package: &Package, sources: &mut BTreeMap<String, Source>) -> Result<()> {
    let api = package.api;
    let mut declared = BTreeSet::new();
    for row in package.operations() {
        if functions::sequence_item(api, &row.owner).is_some() {
            continue;
        }
        let class = package::class(api, &row.owner);
        let owner = class.map_or(row.owner.clone(), |class| types::of_class(api, &class.name));
        let file = row.namespace.first().filter(|_| owner == "Client").unwrap_or(&owner);
        let file = file.to_snake_case();
        if let Some(constant) = functions::constant(api, row) {
            if !package.has_by_hand(&constant.name) && declared.insert(constant.name.clone()) {
                sources.entry(file).or_default().constants.push(constant);
            }
            continue;
        }
        let function = Function::read(package, row).with_context(|| format!("in {}", row.path))?;
        let is_type = api.definitions.keys().any(|name| names::of_type(name) == function.key);
        let is_new = declared.insert(function.key.clone()) && !is_type;
        ensure!(is_new, "{} is taken; rename {} with #[go = \"…\"]", function.key, row.path);
        if !package.has_by_hand(&function.key) {
            sources.entry(file).or_default().functions.push(function);
        }
    }
    for class in api.classes.iter().filter(|class| class.overrides.is_in("go")) {
        let name = types::of_class(api, &class.name);
        let is_struct = functions::sequence_item(api, &class.name).is_none();
        if is_struct
            && names::package(&class.module) == package.folder
            && !package.has_by_hand(&name)
        {
            let source = sources.entry(name.to_snake_case()).or_default();
            source.classes.push(Holder::read(package, class, &[]));
        }
    }
    Ok(())
}

fn add_models(package: &Package, sources: &mut BTreeMap<String, Source>) -> Result<()> {
    for (name, users) in package::users_of_types(package.api) {
        let home = if users.len() == 1 { users.first().copied().unwrap_or_default() } else { "" };
        let is_shown = !names::HIDDEN.contains(&&*name) && !BUILT_IN.contains(&&*name);
        if !is_shown || package.has_by_hand(&names::of_type(&name)) {
            continue;
        }
        let definition = &package.api.definitions[&name];
        let model = if home == package.folder {
            Model::read(package, definition).with_context(|| format!("in the type {name}"))?
        } else if users.contains(package.folder) {
            Model::alias(definition)
        } else {
            continue;
        };
        let is_option = name.ends_with("Options") && package.folder.is_empty();
        let file = if is_option { "options" } else { "models" };
        sources.entry(file.into()).or_default().models.push(model);
    }
    Ok(())
}

/// A `With…` function for each of the client's options.
fn add_settings(package: &Package, source: &mut Source) -> Result<()> {
    let api = package.api;
    let new =
        api.operations.iter().find(|row| row.path == "WebhooksCC.new").context("no client")?;
    source.version = Some(env!("CARGO_PKG_VERSION"));
    for field in api.option_fields(new).iter().filter(|field| field.name != "credentialsFile") {
        let name = format!("With{}", names::exported(&field.name));
        if !package.has_by_hand(&name) {
            let rest = types::of(api, field.kind.present())?;
            let comment = comments::setting(&name, &field.doc);
            source.settings.push((field.name.clone(), Member { name, comment, rest }));
        }
    }
    Ok(())
}

fn render(package: &Package, name: &str, source: &Source) -> Result<File> {
    let path = package.path(&format!("{name}_gen.go"));
    let body = File::render(&path, "go/declarations.go.jinja", source)?.text;
    let code: String = body.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let is_used = |import: &&str| {
        let name = import.rsplit('/').next().unwrap_or_default();
        code.match_indices(&format!("{name}.")).any(|(at, _)| {
            !code[..at].ends_with(|before: char| before.is_alphanumeric() || before == '"')
        })
    };
    let standard = ["context", "encoding/json", "fmt", "iter", "log/slog", "net/http", "time"];
    let standard: Vec<_> = standard.into_iter().filter(is_used).collect();
    let internal: Vec<_> = ["native", "wire"].into_iter().filter(is_used).collect();
    // The root package turns error records into errors, so every other one loads it.
    let root = match package.folder {
        "" => None,
        _ if is_used(&"webhookscc") => Some("webhookscc"),
        _ => internal.contains(&"native").then_some("_"),
    };
    let context = serde_json::json!({
        "package": package.name(), "module": MODULE, "standard": standard,
        "internal": internal, "root": root, "body": body,
    });
    File::render(path, "go/file.go.jinja", context)?.formatted(&mut Command::new("gofmt"))
}
