//! Reading an endpoint's named fields from a mail.

use indexmap::IndexMap;
use regex::Regex;

use super::html_to_text;
use crate::{
    Request, Result,
    email::{
        EmailField, MAX_EMAIL_FIELD_TEXT_CHARS, MAX_EMAIL_FIELD_VALUE_CHARS, mailbox_list,
        validate_email_fields,
    },
    rules::pattern::compile_re2,
};

/// Named fields with their patterns compiled, to read any number of mails.
#[derive(Debug, Clone, Default)]
pub struct FieldReader(Vec<(EmailField, Regex)>);

/// The value of each field in a mail; `None` where it is empty or not found.
pub fn extract_email_fields(
    request: &Request,
    fields: &[EmailField],
) -> Result<IndexMap<String, Option<String>>> {
    request.parsed_email()?;
    Ok(FieldReader::new(fields)?.read(request))
}

impl FieldReader {
    /// Checks and compiles `fields`.
    pub fn new(fields: &[EmailField]) -> Result<Self> {
        validate_email_fields(fields)?;
        let compile = |field: &EmailField| Ok((field.clone(), compile_re2(&field.pattern)?));
        fields.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    /// The value of each field in a mail; `None` where it is empty or not found.
    pub fn read(&self, request: &Request) -> IndexMap<String, Option<String>> {
        let mut sources = IndexMap::new();
        let mut values = IndexMap::new();
        for (field, pattern) in &self.0 {
            let text = sources
                .entry((&field.from, &field.header))
                .or_insert_with(|| source(request, field));
            values.insert(field.name.clone(), text.as_deref().and_then(|text| find(pattern, text)));
        }
        values
    }
}

fn find(pattern: &Regex, text: &str) -> Option<String> {
    let groups = pattern.captures(first(text, MAX_EMAIL_FIELD_TEXT_CHARS))?;
    let value = groups.get(1).unwrap_or(groups.get_match()).as_str().trim();
    (!value.is_empty()).then(|| first(value, MAX_EMAIL_FIELD_VALUE_CHARS).to_owned())
}

fn source(request: &Request, field: &EmailField) -> Option<String> {
    let email = request.email.as_deref()?;
    let text = || email.text.clone().filter(|text| !text.is_empty());
    let html = || email.html.as_deref().map(html_to_text).filter(|text| !text.is_empty());
    match field.from.as_str() {
        "subject" => email.subject.clone(),
        "text" => text().or_else(html),
        "html" => html().or_else(text),
        "from" => Some(mailbox_list(&email.from)),
        "to" => Some(mailbox_list(email.recipients())),
        _ => request.header(field.header.as_deref()?).map(str::to_owned),
    }
}

fn first(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
