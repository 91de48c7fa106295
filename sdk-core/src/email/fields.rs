//! Named values that are read from each mail with a regular expression.

use super::EmailField;
use crate::{
    Error, Result,
    rules::{not_among, pattern::compile_re2},
};

/// Where a field can be read from.
pub const EMAIL_FIELD_SOURCES: &[&str] = &["subject", "text", "html", "from", "to", "header"];
/// The most fields on one endpoint.
pub const MAX_EMAIL_FIELDS: usize = 20;
/// The most characters in a field's pattern.
pub const MAX_EMAIL_FIELD_PATTERN_CHARS: usize = 300;
/// How many characters of its source a pattern sees.
pub const MAX_EMAIL_FIELD_TEXT_CHARS: usize = 65_536;
/// The length at which a field's value is cut.
pub const MAX_EMAIL_FIELD_VALUE_CHARS: usize = 1000;

const MAX_NAME_CHARS: usize = 40;

/// Refuses fields that the service would refuse, naming the first problem.
pub fn validate_email_fields(fields: &[EmailField]) -> Result<()> {
    let first = email_field_issues(fields).into_iter().next();
    first.map_or(Ok(()), |issue| Err(Error::invalid_input(issue)))
}

/// Every problem in a list of fields, each starting with its place in the list.
pub fn email_field_issues(fields: &[EmailField]) -> Vec<String> {
    if fields.len() > MAX_EMAIL_FIELDS {
        return vec![format!("emailFields takes at most {MAX_EMAIL_FIELDS} fields")];
    }
    let placed = |(index, field): (usize, &EmailField)| {
        let issues = [
            name_issue(&field.name, &fields[..index]),
            not_among("from", &field.from, EMAIL_FIELD_SOURCES),
            header_issue(field),
            pattern_issue(&field.pattern),
        ];
        issues.into_iter().flatten().map(move |issue| format!("emailFields[{index}].{issue}"))
    };
    fields.iter().enumerate().flat_map(placed).collect()
}

fn name_issue(name: &str, earlier: &[EmailField]) -> Option<String> {
    let is_valid = name.len() <= MAX_NAME_CHARS
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_valid {
        return Some("name must be a letter and then up to 39 letters, digits or _".to_owned());
    }
    earlier.iter().any(|field| field.name == name).then(|| format!("name {name:?} is used twice"))
}

fn header_issue(field: &EmailField) -> Option<String> {
    match (field.from == "header", field.header.as_deref().unwrap_or_default()) {
        (true, "") => Some("header is required when from is \"header\"".to_owned()),
        (true, _) | (false, "") => None,
        (false, _) => Some("header is allowed only when from is \"header\"".to_owned()),
    }
}

fn pattern_issue(pattern: &str) -> Option<String> {
    if !(1..=MAX_EMAIL_FIELD_PATTERN_CHARS).contains(&pattern.chars().count()) {
        return Some(format!("pattern takes 1 to {MAX_EMAIL_FIELD_PATTERN_CHARS} characters"));
    }
    compile_re2(pattern).err().map(|error| format!("pattern is {error}"))
}
