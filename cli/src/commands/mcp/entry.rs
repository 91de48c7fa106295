//! Putting our entry into the text of a configuration, and changing nothing else.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};
use webhooks_cc::{API_KEY_ENV, BASE_URL_ENV, WEBHOOK_URL_ENV};

use super::editors::Editor;
use crate::arguments::EDITORS_JSON;

const NAME: &str = "webhooks-cc";
/// What an entry for a remote server has, and one that starts a program must not.
const REMOTE_MEMBERS: [&str; 5] =
    ["url", "serverUrl", "headers", "http_headers", "bearer_token_env_var"];
/// These are replaced together or not at all, so that a key never goes to another server.
const OUR_VARIABLES: [&str; 3] = [API_KEY_ENV, BASE_URL_ENV, WEBHOOK_URL_ENV];

/// How an editor starts the server.
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

/// The new text, or why the old one cannot be edited. The reason quotes nothing: it may hold keys.
type Edited<T = String> = Result<T, String>;

impl Entry {
    pub fn put_into(&self, text: &str, editor: Editor) -> Edited {
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let edited = match editor {
            Editor::Codex => self.put_into_toml(body, editor),
            _ => self.put_into_json(body, editor),
        }?;
        Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
    }

    fn stale_variables(&self) -> impl Iterator<Item = &str> {
        OUR_VARIABLES.into_iter().filter(|name| self.env.iter().all(|(ours, _)| ours != name))
    }

    /// Whether the variables of an entry that is already there must change.
    fn sets_variables(&self, has_some: bool) -> bool {
        !self.env.is_empty() || has_some && self.args.iter().any(|word| word == "--local")
    }

    fn put_into_json(&self, text: &str, editor: Editor) -> Edited {
        let root = CstRootNode::parse(text, &EDITORS_JSON).map_err(|error| error.to_string())?;
        let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
        let entry = json_child(&json_child(&top, editor.section())?, NAME)?;
        if editor.wants_type() || entry.get("type").is_some() {
            json_set(&entry, "type", "stdio".into());
        }
        json_set(&entry, "command", self.command.as_str().into());
        json_set(&entry, "args", self.args.clone().into());
        REMOTE_MEMBERS.iter().filter_map(|name| entry.get(name)).for_each(|member| member.remove());
        if self.sets_variables(entry.get("env").is_some()) {
            let env = json_child(&entry, "env")?;
            self.env.iter().for_each(|(name, value)| json_set(&env, name, value.as_str().into()));
            self.stale_variables()
                .filter_map(|name| env.get(name))
                .for_each(|member| member.remove());
        }
        Ok(root.to_string())
    }

    fn put_into_toml(&self, text: &str, editor: Editor) -> Edited {
        let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("{} on line {}", error.message().trim(), before.split('\n').count())
        })?;
        let entry = toml_child(toml_child(document.as_table_mut(), editor.section())?, NAME)?;
        toml_set(entry, "command", self.command.as_str().into());
        toml_set(entry, "args", Array::from_iter(&self.args).into());
        REMOTE_MEMBERS.iter().for_each(|name| _ = entry.remove(name));
        if self.sets_variables(entry.contains_key("env")) {
            let env = toml_child(entry, "env")?;
            self.env.iter().for_each(|(name, value)| toml_set(env, name, value.into()));
            self.stale_variables().for_each(|name| _ = env.remove(name));
        }
        // The library ends every line with a bare line feed.
        let edited = document.to_string();
        Ok(if text.contains("\r\n") {
            edited.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            edited
        })
    }
}

fn json_child(parent: &CstObject, name: &str) -> Edited<CstObject> {
    let members = parent.properties();
    if members.iter().filter(|member| member.decoded_name().as_deref() == Some(name)).count() > 1 {
        return Err(format!("it has \"{name}\" twice"));
    }
    parent.object_value_or_create(name).ok_or_else(|| format!("its \"{name}\" is not an object"))
}

/// `value` is a string or a list of them. One that is already right keeps its layout.
fn json_set(object: &CstObject, name: &str, value: Json) {
    let text = |item: &Json| item.as_str().unwrap_or_default().into();
    let written = match &value {
        Json::Array(items) => CstInputValue::Array(items.iter().map(text).collect()),
        single => text(single),
    };
    match object.get(name) {
        Some(member) if member.to_serde_value() == Some(value) => {}
        Some(member) => member.set_value(written),
        None => _ = object.append(name, written),
    }
}

fn toml_child<'a>(parent: &'a mut dyn TableLike, name: &str) -> Edited<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    let child = parent.get_mut(name).and_then(Item::as_table_like_mut);
    child.ok_or_else(|| format!("its {name} is not a table"))
}

/// The spaces and the comment around an old value stay.
fn toml_set(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(name, value.into()),
    }
}
