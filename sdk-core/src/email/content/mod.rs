//! What a person would read in a mail. Everything here takes time linear in its length.

/// A regular expression that is compiled when first used.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {
        std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("a valid literal pattern")
        })
    };
}

mod codes;
mod html;
mod links;
mod named;
mod reply;

use std::{cell::OnceCell, iter};

pub use html::html_to_text;
pub use named::{FieldReader, extract_email_fields};
pub use reply::{ParsedReply, parse_reply, reply_text};
use serde::{Deserialize, Serialize};

use self::html::Document;
use super::{EmailCapture, EmailExtracts, ExtractedLink};
use crate::{Error, Request, Result};

type Pattern = std::sync::LazyLock<regex::Regex>;

/// The most codes, and the most links, that are taken from one mail.
pub const MAX_EXTRACTS: usize = 20;

/// The parts of a mail that hold codes and links.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct EmailContent {
    /// The subject line.
    pub subject: Option<String>,
    /// The plain text.
    pub text: Option<String>,
    /// The HTML part.
    pub html: Option<String>,
}

impl From<&EmailCapture> for EmailContent {
    fn from(email: &EmailCapture) -> Self {
        Self { subject: email.subject.clone(), text: email.text.clone(), html: email.html.clone() }
    }
}

impl Request {
    /// The parsed mail, or the error `not_an_email`.
    pub fn parsed_email(&self) -> Result<&EmailCapture> {
        self.email.as_deref().filter(|_| self.is_email()).ok_or_else(|| {
            Error::invalid_input("This capture is not an email with its parsed message")
                .with_code("not_an_email")
                .with_hint("Wait for it with the emails namespace, or fetch it by its id")
        })
    }

    /// Fills in `extracts`, `email_fields` and `reply_text`, as the server does for a mail.
    pub fn add_email_extracts(&mut self, fields: &FieldReader, include_extracts: bool) {
        let Some(email) = self.email.as_deref() else { return };
        self.extracts = include_extracts.then(|| extract_from_email(&email.into()));
        self.reply_text = email.text.as_deref().and_then(reply_text);
        self.email_fields = Some(fields.read(self)).filter(|values| !values.is_empty());
    }
}

/// The one-time codes and the links in a mail, the likeliest first.
pub fn extract_from_email(content: &EmailContent) -> EmailExtracts {
    let reading = Reading::of([&content.subject, &content.text, &content.html]);
    EmailExtracts { codes: reading.codes(), links: reading.links() }
}

/// The likeliest one-time code in a captured mail.
pub fn extract_code(request: &Request) -> Result<Option<String>> {
    Ok(Reading::of_capture(request)?.codes().into_iter().next())
}

/// The likeliest link in a captured mail; with `action_only`, only one that confirms, resets,
/// signs in or the like.
pub fn extract_link(request: &Request, action_only: bool) -> Result<Option<String>> {
    let links = Reading::of_capture(request)?.links();
    Ok(EmailExtracts { links, codes: Vec::new() }.first_link(action_only))
}

/// A mail whose HTML is parsed once, and only if it is needed.
struct Reading<'a> {
    subject: &'a str,
    text: &'a str,
    html: &'a str,
    document: OnceCell<Document>,
}

impl<'a> Reading<'a> {
    fn of(parts: [&'a Option<String>; 3]) -> Self {
        let [subject, text, html] = parts.map(|part| part.as_deref().unwrap_or_default());
        Self { subject, text, html, document: OnceCell::new() }
    }

    fn of_capture(request: &'a Request) -> Result<Self> {
        request.parsed_email().map(|email| Self::of([&email.subject, &email.text, &email.html]))
    }

    fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::parse(self.html))
    }

    fn codes(&self) -> Vec<String> {
        let shown = iter::once_with(|| self.document().text.as_str());
        codes::find(self.subject, iter::once(self.text).chain(shown))
    }

    fn links(&self) -> Vec<ExtractedLink> {
        let Document { text, anchors } = self.document();
        links::find(self.subject, anchors, [self.text, text])
    }
}

/// The end of `text`, of at most so many characters.
fn last(text: &str, characters: usize) -> &str {
    text.char_indices().nth_back(characters - 1).map_or(text, |(start, _)| &text[start..])
}

fn last_sentence(text: &str) -> &str {
    [". ", "! ", "? "].iter().fold(text, |text, end| text.rsplit(end).next().unwrap_or(text))
}

impl EmailExtracts {
    /// The likeliest code.
    pub fn first_code(&self) -> Option<String> {
        self.codes.first().cloned()
    }

    /// The URL of the likeliest link, or of the likeliest action link.
    pub fn first_link(&self, action_only: bool) -> Option<String> {
        self.links.iter().find(|link| link.action || !action_only).map(|link| link.url.clone())
    }
}
