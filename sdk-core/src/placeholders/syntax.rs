//! Reading templates.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use crate::json;

const MAX_TRUNCATE: usize = 1_000_000;
const MAX_WARNINGS: usize = 10;

/// One `{{ ... }}`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Placeholder {
    /// The placeholder as written, with its braces.
    pub raw: String,
    /// The keys that lead to the value. There is at least one.
    pub path: Vec<String>,
    /// What happens to the value, in order.
    pub filters: Vec<PlaceholderFilter>,
}

/// A step after a `|`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "name", content = "arg", rename_all = "lowercase")]
pub enum PlaceholderFilter {
    /// Replaces a missing value, null or `""`.
    Default(Value),
    /// Gives the value's JSON text.
    Json,
    /// Puts the text in lower case.
    Lower,
    /// Puts the text in upper case.
    Upper,
    /// Keeps this many characters, the last being `…` when some were cut.
    Truncate(usize),
}

/// A piece of a template.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum TemplatePart {
    /// Text that is copied, which includes anything malformed.
    Text(String),
    /// A value to fill in.
    Placeholder(Placeholder),
}

/// Splits a template into text and placeholders.
pub fn parse_template(source: &str) -> Vec<TemplatePart> {
    let mut parts = Vec::new();
    let (mut text_start, mut search_from) = (0, 0);
    let text = |text: &str| (!text.is_empty()).then(|| TemplatePart::Text(text.to_owned()));
    while let Some(start) = source[search_from..].find("{{").map(|offset| search_from + offset) {
        search_from = start + 1;
        if let Some(placeholder) = leading_placeholder(&source[start..]) {
            parts.extend(text(&source[text_start..start]));
            text_start = start + placeholder.raw.len();
            search_from = text_start;
            parts.push(TemplatePart::Placeholder(placeholder));
        }
    }
    parts.extend(text(&source[text_start..]));
    parts
}

/// Reads one placeholder, with or without its braces.
pub fn parse_placeholder(text: &str) -> Option<Placeholder> {
    let braced = if text.starts_with("{{") { text.to_owned() } else { ["{{", text, "}}"].concat() };
    leading_placeholder(&braced).filter(|placeholder| placeholder.raw == braced)
}

/// Whether `source` holds a well-formed placeholder.
pub fn has_placeholders(source: &str) -> bool {
    Template::parse(source).placeholders().next().is_some()
}

/// The distinct placeholders, as written, whose first key is not in `roots`.
pub fn unknown_placeholders(source: &str, roots: &[impl AsRef<str>]) -> Vec<String> {
    let template = Template::parse(source);
    template.unknown(roots).collect::<IndexSet<_>>().into_iter().map(str::to_owned).collect()
}

/// Like [`unknown_placeholders`], over every string in a JSON template. Keys are not read.
pub fn unknown_json_placeholders(template: &Value, roots: &[impl AsRef<str>]) -> Vec<String> {
    let unknown = strings(template).into_iter().flat_map(|it| unknown_placeholders(it, roots));
    unknown.collect::<IndexSet<_>>().into_iter().collect()
}

/// A warning for each of the first texts that open like a placeholder and are none.
pub fn malformed_placeholders<'a>(sources: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut found = IndexSet::new();
    for part in sources.into_iter().flat_map(parse_template) {
        let TemplatePart::Text(text) = part else { continue };
        for rest in text.split("{{").skip(1).take(MAX_WARNINGS) {
            let inside = rest.split_inclusive("}}").next().unwrap_or_default();
            found.insert(format!(
                "{{{{{inside:.60} is not a valid placeholder, and goes out as written"
            ));
        }
    }
    found.into_iter().take(MAX_WARNINGS).collect()
}

/// The strings of a JSON template, in order, without its keys.
pub(crate) fn strings(template: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    let mut pending = vec![template];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(source) => found.push(source.as_str()),
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(fields) => pending.extend(fields.values().rev()),
            _ => {}
        }
    }
    found
}

#[derive(Debug, Clone)]
pub(crate) struct Template(pub(super) Vec<TemplatePart>);

impl Template {
    pub(crate) fn parse(source: &str) -> Self {
        Self(parse_template(source))
    }

    pub(crate) fn uses(&self, root: &str) -> bool {
        self.placeholders().any(|placeholder| placeholder.path[0] == root)
    }

    pub(crate) fn unknown(&self, roots: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
        self.placeholders()
            .filter(|placeholder| !roots.iter().any(|root| root.as_ref() == placeholder.path[0]))
            .map(|placeholder| placeholder.raw.as_str())
    }

    fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.0.iter().filter_map(|part| match part {
            TemplatePart::Placeholder(placeholder) => Some(placeholder),
            TemplatePart::Text(_) => None,
        })
    }
}

fn leading_placeholder(text: &str) -> Option<Placeholder> {
    let (path, mut rest) = leading_path(text.strip_prefix("{{")?.trim_start())?;
    let mut filters = Vec::new();
    while let Some(after_bar) = rest.trim_start().strip_prefix('|') {
        let (filter, after) = leading_filter(after_bar.trim_start())?;
        filters.push(filter);
        rest = after;
    }
    let rest = rest.trim_start().strip_prefix("}}")?;
    Some(Placeholder { raw: text[..text.len() - rest.len()].to_owned(), path, filters })
}

fn leading_path(text: &str) -> Option<(Vec<String>, &str)> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-$@.".contains(c);
    if !text.starts_with(|first| is_plain(first) && first != '.') {
        return None;
    }
    let mut rest = text.trim_start_matches(is_plain);
    while let Some((_, after)) = json::bracketed_key(rest) {
        rest = after.trim_start_matches(is_plain);
    }
    let mut path = json::parse_path(&text[..text.len() - rest.len()]);
    if let [root, name, ..] = path.as_mut_slice()
        && root == "headers"
    {
        name.make_ascii_lowercase();
    }
    Some((path, rest))
}

fn leading_filter(text: &str) -> Option<(PlaceholderFilter, &str)> {
    let (name, rest) = split_while(text, char::is_ascii_alphabetic);
    let argument = rest.trim_start().strip_prefix(':').map(str::trim_start);
    Some(match (name, argument) {
        ("json", None) => (PlaceholderFilter::Json, rest),
        ("lower", None) => (PlaceholderFilter::Lower, rest),
        ("upper", None) => (PlaceholderFilter::Upper, rest),
        ("truncate", Some(argument)) => {
            let (digits, rest) = split_while(argument, char::is_ascii_digit);
            let length =
                digits.parse().ok().filter(|length| (1..=MAX_TRUNCATE).contains(length))?;
            (PlaceholderFilter::Truncate(length), rest)
        }
        ("default", Some(argument)) => match split_while(argument, char::is_ascii_digit) {
            ("", _) => {
                let (text, rest) = json::quoted(argument)?;
                (PlaceholderFilter::Default(text.into()), rest)
            }
            // Digits such as `007` are no JSON number, and stay text.
            (digits, rest) => {
                (PlaceholderFilter::Default(json::parse(digits).unwrap_or(digits.into())), rest)
            }
        },
        _ => return None,
    })
}

fn split_while(text: &str, accepts: fn(&char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|character| !accepts(&character)).unwrap_or(text.len()))
}
