//! Matching mail.

use std::fmt;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{
    Mismatch,
    check::{Check, combine, require},
    mismatch::quote,
};
use crate::{Error, Field, Request, Result, email::EmailAddress, rules::pattern::compile_search};

/// Which mail is wanted. Every criterion that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct EmailCriteria {
    /// Exactly this tag. Null asks for untagged mail.
    #[serde(skip_serializing_if = "Field::is_leave")]
    pub tag: Field<String>,
    /// Part of the subject, in the same case, or a pattern to search it with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<TextCriterion>,
    /// A whole From address in any case, or a pattern to search `Name <address>` with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<TextCriterion>,
    /// The same over To, Cc and the address that the mail was delivered to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<TextCriterion>,
}

/// A text to compare with, or a pattern to search with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "serde_json::Value")]
pub enum TextCriterion {
    /// Plain text.
    Text(String),
    /// A regular expression.
    Pattern(TextPattern),
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for TextCriterion {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "TextCriterion".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "A text or a pattern.", "x-native": true })
    }
}

/// A regular expression, without look-around or back-references. In JSON it is
/// `{"regex": "...", "ignore_case": false}`.
#[derive(Debug, Clone, Serialize)]
pub struct TextPattern {
    regex: String,
    ignore_case: bool,
    #[serde(skip)]
    compiled: Regex,
}

impl PartialEq for TextPattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.regex, self.ignore_case) == (&other.regex, other.ignore_case)
    }
}

impl TextCriterion {
    /// Compiles a regular expression.
    pub fn pattern(regex: impl Into<String>, ignore_case: bool) -> Result<Self> {
        let regex = regex.into();
        let compiled = compile_search(&regex, ignore_case)?;
        Ok(Self::Pattern(TextPattern { regex, ignore_case, compiled }))
    }

    fn check_subject(&self, subject: &str) -> Check {
        let holds = match self {
            Self::Text(text) => subject.contains(text),
            Self::Pattern(pattern) => pattern.compiled.is_match(subject),
        };
        require(holds, || self.miss("subject", subject))
    }

    fn check_mailboxes(&self, role: &str, mailboxes: &[&EmailAddress]) -> Check {
        let holds = mailboxes.iter().any(|mailbox| match (self, &mailbox.address) {
            (Self::Text(text), Some(address)) => address.to_lowercase() == text.to_lowercase(),
            (Self::Text(_), None) => false,
            (Self::Pattern(pattern), _) => pattern.compiled.is_match(&mailbox.to_string()),
        });
        require(holds, || {
            let addresses = mailboxes.iter().filter_map(|mailbox| mailbox.address.as_deref());
            self.miss(role, &addresses.collect::<Vec<_>>().join(", "))
        })
    }

    fn miss(&self, part: &str, found: &str) -> Mismatch {
        let (Self::Text(wanted) | Self::Pattern(TextPattern { regex: wanted, .. })) = self;
        Mismatch::new(format_args!("an email with {part} {self}"), quote(found)).near(wanted, found)
    }
}

impl From<&str> for TextCriterion {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for TextCriterion {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

// By way of a `Value`, because an untagged derive would hide why a pattern does not compile.
impl TryFrom<serde_json::Value> for TextCriterion {
    type Error = Error;

    fn try_from(value: serde_json::Value) -> Result<Self> {
        match (value.as_str(), value["regex"].as_str()) {
            (Some(text), _) => Ok(text.into()),
            (_, Some(regex)) => Self::pattern(regex, value["ignore_case"] == true),
            _ => Err(Error::invalid_input("an email criterion is a text or a regular expression")),
        }
    }
}

impl fmt::Display for TextCriterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(&quote(text)),
            Self::Pattern(pattern) => {
                write!(f, "/{}/{}", pattern.regex, if pattern.ignore_case { "i" } else { "" })
            }
        }
    }
}

/// Whether a capture is a mail that carries its parsed message.
pub fn is_email_request(request: &Request) -> bool {
    request.is_email() && request.email.is_some()
}

impl EmailCriteria {
    pub(super) fn check(&self, request: &Request) -> Check {
        let email = match &request.email {
            _ if !request.is_email() => return Err(Mismatch::new(self, "an HTTP request")),
            None => return Err(Mismatch::new(self, "a mail without its parsed message")),
            Some(email) => email,
        };
        let delivered_to = EmailAddress { name: None, address: Some(request.path.clone()) };
        let recipients: Vec<_> = email.recipients().chain([&delivered_to]).collect();
        let authors: Vec<_> = email.from.iter().collect();
        let subject = email.subject.as_deref().unwrap_or_default();
        let parts = [
            Some(Ok(())),
            (!self.tag.is_leave()).then(|| {
                require(self.tag.value() == email.tag.as_ref(), || {
                    let expected = format!("an email with {}", describe_tag(self.tag.value()));
                    Mismatch::new(expected, describe_tag(email.tag.as_ref()))
                })
            }),
            self.subject.as_ref().map(|wanted| wanted.check_subject(subject)),
            self.from.as_ref().map(|wanted| wanted.check_mailboxes("sender", &authors)),
            self.to.as_ref().map(|wanted| wanted.check_mailboxes("recipient", &recipients)),
        ];
        combine(parts.into_iter().flatten())
    }
}

fn describe_tag(tag: Option<&String>) -> String {
    tag.map_or("no tag".to_owned(), |tag| format!("tag {}", quote(tag)))
}

impl fmt::Display for EmailCriteria {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = [("subject", &self.subject), ("sender", &self.from), ("recipient", &self.to)];
        let texts = texts.map(|(part, wanted)| wanted.as_ref().map(|it| format!("{part} {it}")));
        let tag = (!self.tag.is_leave()).then(|| describe_tag(self.tag.value()));
        let parts: Vec<_> = tag.into_iter().chain(texts.into_iter().flatten()).collect();
        write!(f, "an email{}{}", if parts.is_empty() { "" } else { " with " }, parts.join(", "))
    }
}
