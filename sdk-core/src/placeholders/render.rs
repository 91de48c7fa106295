//! Filling templates in.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Placeholder, PlaceholderFilter, Template, TemplateContext, TemplatePart};
use crate::{Error, Result, StringMap, Timestamp, json};

/// The size at which a rendered text is cut, and past which a JSON template is refused.
pub const MAX_RENDERED_BYTES: usize = 1 << 20;
/// What the filters of one rendering may write in all. Their results can be far smaller than this.
const MAX_FILTERED_BYTES: usize = 64 << 20;

/// How values are escaped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum TemplateMode {
    /// Not at all.
    #[default]
    Text,
    /// For the inside of a JSON string; other values become JSON.
    Json,
    /// For HTML or XML.
    Html,
}

/// Settings for one rendering.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct RenderOptions {
    /// How values are escaped; `text` when absent. JSON templates need no escaping.
    pub mode: Option<TemplateMode>,
    /// The value of `{{uuid}}`; a random one when absent.
    pub uuid: Option<String>,
    /// The moment of `{{now}}`; this machine's clock when absent.
    #[serde(default, deserialize_with = "crate::time::options::moment")]
    pub now: Option<Timestamp>,
    /// The largest result; 1 MiB when absent.
    pub max_bytes: Option<usize>,
}

impl RenderOptions {
    fn scope<'a>(&'a self, context: &'a TemplateContext) -> Scope<'a> {
        Scope::new(context, self.uuid.as_deref(), self.now.unwrap_or_else(Timestamp::now))
    }
}

/// The mode in which a mock response's body is rendered.
pub fn response_template_mode(body: &str, headers: &StringMap) -> TemplateMode {
    let declared = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    match declared.map(|(_, value)| value.to_ascii_lowercase()) {
        Some(declared) if declared.contains("json") => TemplateMode::Json,
        Some(declared) if declared.contains("html") || declared.contains("xml") => {
            TemplateMode::Html
        }
        None if json::trim(body).starts_with(['{', '[']) => TemplateMode::Json,
        _ => TemplateMode::Text,
    }
}

/// Fills in a text. A placeholder whose first key is not in `context` stays as written.
pub fn render_template(source: &str, context: &TemplateContext, options: &RenderOptions) -> String {
    let max_bytes = options.max_bytes.unwrap_or(MAX_RENDERED_BYTES);
    let mode = options.mode.unwrap_or_default();
    Template::parse(source).render(&options.scope(context), mode, max_bytes).0
}

/// Fills in the strings of a JSON value. A string that is exactly one placeholder takes the
/// value's own type. A result that is too large is the error `template_too_large`.
pub fn render_json_template(
    template: &Value,
    context: &TemplateContext,
    options: &RenderOptions,
) -> Result<Value> {
    let max_bytes = options.max_bytes.unwrap_or(MAX_RENDERED_BYTES);
    let mut rendered = template.clone();
    let fits = fill(&mut rendered, &options.scope(context), &mut { max_bytes }).is_some();
    if fits && json::compact(&rendered).len() <= max_bytes {
        return Ok(rendered);
    }
    Err(Error::invalid_input(format!("The rendered template is larger than {max_bytes} bytes"))
        .with_code("template_too_large")
        .with_hint("Shorten large values with `| truncate: N`"))
}

/// Gives `None` as soon as the values have used up `budget`.
fn fill(value: &mut Value, scope: &Scope<'_>, budget: &mut usize) -> Option<()> {
    let template = match value {
        Value::Array(items) => return items.iter_mut().try_for_each(|it| fill(it, scope, budget)),
        Value::Object(map) => return map.values_mut().try_for_each(|it| fill(it, scope, budget)),
        Value::String(source) => Template::parse(source),
        _ => return Some(()),
    };
    *value = match template.0.as_slice() {
        [TemplatePart::Placeholder(only)] if scope.knows(only) => {
            scope.evaluate(only, *budget).map_or(Value::Null, Cow::into_owned)
        }
        _ => match template.render(scope, TemplateMode::Text, *budget) {
            (text, false) => text.into(),
            (_, true) => return None,
        },
    };
    *budget = budget.checked_sub(json::value_to_text(value).len())?;
    (!scope.is_spent()).then_some(())
}

/// The values of one rendering, so that every `{{uuid}}` in it is the same.
pub(crate) struct Scope<'a> {
    context: &'a TemplateContext,
    uuid: OnceCell<Value>,
    now: Timestamp,
    filtered_bytes: Cell<usize>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(context: &'a TemplateContext, uuid: Option<&str>, now: Timestamp) -> Self {
        let uuid = uuid.map(|uuid| Value::from(uuid).into()).unwrap_or_default();
        Self { context, uuid, now, filtered_bytes: Cell::new(0) }
    }

    fn spend(&self, bytes: usize) {
        self.filtered_bytes.update(|spent| spent.saturating_add(bytes));
    }

    fn is_spent(&self) -> bool {
        self.filtered_bytes.get() > MAX_FILTERED_BYTES
    }

    fn knows(&self, placeholder: &Placeholder) -> bool {
        let root = placeholder.path[0].as_str();
        matches!(root, "uuid" | "now") || self.context.contains_key(root)
    }

    fn find(&self, path: &[String]) -> Option<Cow<'_, Value>> {
        let (root, keys) = path.split_first()?;
        match (root.as_str(), self.context.get(root)) {
            // A body that could not be parsed is missing, not null.
            ("json", Some(Value::Null)) => None,
            (_, Some(value)) => json::walk_path(value, keys).map(Cow::Borrowed),
            _ if !keys.is_empty() => None,
            ("now", None) => Some(Cow::Owned(self.now.to_iso().into())),
            _ => Some(Cow::Borrowed(
                self.uuid.get_or_init(|| uuid::Uuid::new_v4().to_string().into()),
            )),
        }
    }

    fn evaluate(&self, placeholder: &Placeholder, max_bytes: usize) -> Option<Cow<'_, Value>> {
        let filters = placeholder.filters.iter().take_while(|_| !self.is_spent());
        let apply = |value, filter: &PlaceholderFilter| filter.apply(value, self, max_bytes);
        filters.fold(self.find(&placeholder.path), apply).filter(|_| !self.is_spent())
    }
}

impl PlaceholderFilter {
    fn apply<'a>(
        &self,
        value: Option<Cow<'a, Value>>,
        scope: &Scope<'_>,
        max_bytes: usize,
    ) -> Option<Cow<'a, Value>> {
        let present = value.as_deref().filter(|value| !value.is_null());
        let text = match (self, present) {
            (Self::Default(fallback), _) if present.is_none_or(|value| value == "") => {
                return Some(Cow::Owned(fallback.clone()));
            }
            (Self::Json, _) => {
                // Each `json` doubles the backslashes, so a chain of them needs a ceiling. This one
                // is too far out to show in the result, even after `truncate`.
                let mut text = json::compact(present.unwrap_or(&Value::Null));
                text.truncate(text.ceil_char_boundary(max_bytes.max(4 << 20).saturating_add(4)));
                text
            }
            (Self::Default(_), _) | (_, None) => return value,
            (Self::Lower, Some(value)) => json::value_to_text(value).to_lowercase(),
            (Self::Upper, Some(value)) => json::value_to_text(value).to_uppercase(),
            (Self::Truncate(length), Some(value)) => {
                let whole = json::value_to_text(value);
                scope.spend(if value.is_string() { 0 } else { whole.len() });
                shorten(&whole, *length).into_owned()
            }
        };
        scope.spend(text.len());
        Some(Cow::Owned(text.into()))
    }
}

/// At most `length` characters of `text`, the last being `…` when some were cut.
pub(crate) fn shorten(text: &str, length: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().skip(length.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some((last, _)), Some(_)) => format!("{}…", &text[..last]).into(),
        _ => text.into(),
    }
}

impl Template {
    /// The text, and whether it was cut: at `max_bytes`, or where the filters had done too much.
    pub(crate) fn render(
        &self,
        scope: &Scope<'_>,
        mode: TemplateMode,
        max_bytes: usize,
    ) -> (String, bool) {
        let mut out = String::new();
        for part in &self.0 {
            match part {
                TemplatePart::Text(text) => out.push_str(text),
                TemplatePart::Placeholder(found) if !scope.knows(found) => out.push_str(&found.raw),
                TemplatePart::Placeholder(found) => {
                    if let Some(value) = scope.evaluate(found, max_bytes) {
                        let is_json = found.filters.last() == Some(&PlaceholderFilter::Json);
                        write_value(&mut out, &value, mode, is_json);
                    }
                }
            }
            if out.len() > max_bytes || scope.is_spent() {
                out.truncate(out.floor_char_boundary(max_bytes));
                return (out, true);
            }
        }
        (out, false)
    }
}

fn write_value(out: &mut String, value: &Value, mode: TemplateMode, is_json: bool) {
    match (mode, value) {
        (TemplateMode::Json, Value::String(_)) if !is_json => {
            let quoted = value.to_string();
            out.push_str(&quoted[1..quoted.len() - 1]);
        }
        (TemplateMode::Text | TemplateMode::Html, Value::Null) => {}
        (TemplateMode::Text | TemplateMode::Json, _) => out.push_str(&json::value_to_text(value)),
        (TemplateMode::Html, _) => {
            for character in json::value_to_text(value).chars() {
                match character {
                    '&' => out.push_str("&amp;"),
                    '<' => out.push_str("&lt;"),
                    '>' => out.push_str("&gt;"),
                    '"' => out.push_str("&quot;"),
                    '\'' => out.push_str("&#39;"),
                    other => out.push(other),
                }
            }
        }
    }
}
