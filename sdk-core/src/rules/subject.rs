//! What conditions look at.

use std::cell::OnceCell;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Request, RequestKind, StringMap,
    email::{EmailAddress, EmailCapture},
    json,
};

/// A capture under test. Its body is parsed at most once, however many conditions read it.
#[derive(Debug)]
pub struct Subject<'a> {
    pub(super) request: &'a Request,
    body: OnceCell<Option<Value>>,
}

impl<'a> Subject<'a> {
    /// Wraps a capture. Conditions on `email_field` read its `email_fields`.
    pub fn of(request: &'a Request) -> Self {
        Self { request, body: OnceCell::new() }
    }

    pub(super) fn structured_body(&self) -> Option<&Value> {
        self.body.get_or_init(|| self.parse_body()).as_ref()
    }

    pub(crate) fn take_structured_body(&mut self) -> Option<Value> {
        self.body.take().unwrap_or_else(|| self.parse_body())
    }

    pub(crate) fn request(&self) -> &'a Request {
        self.request
    }

    fn parse_body(&self) -> Option<Value> {
        parse_structured_body(self.request.text(), self.request.declared_type())
    }
}

impl Request {
    /// `content_type`, or the header when that is empty.
    pub(crate) fn declared_type(&self) -> Option<&str> {
        let stored = self.content_type.as_deref().filter(|declared| !declared.is_empty());
        stored.or_else(|| self.header("content-type"))
    }

    pub(crate) fn kind_name(&self) -> &'static str {
        if self.is_email() { RequestKind::Email } else { RequestKind::Http }.as_str()
    }
}

/// The body as rules and placeholders read it: JSON whatever its type says, or else the fields of
/// a form, in which the last repeat wins.
pub fn parse_structured_body(body: &str, content_type: Option<&str>) -> Option<Value> {
    json::parse_document(body).or_else(|| {
        let is_form = content_type?.to_ascii_lowercase().contains(crate::inspect::FORM_TYPE);
        is_form.then(|| form_urlencoded::parse(body.as_bytes()).collect())
    })
}

/// `verified`, `failed` or `missing`, as filters and placeholders name a capture's verdict.
pub fn signature_state(request: &Request) -> &'static str {
    match request.signature_verified {
        Some(true) => "verified",
        Some(false) => "failed",
        None => "missing",
    }
}

/// A made-up capture on which to try conditions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ConditionSubject {
    /// The method.
    pub method: String,
    /// The path after the slug.
    pub path: String,
    /// The headers.
    pub headers: StringMap,
    /// The decoded query.
    #[serde(alias = "queryParams")]
    pub query: StringMap,
    /// The body as text.
    pub body: Option<String>,
    /// How it arrived; `http` when absent.
    pub kind: Option<RequestKind>,
    /// The content type; the header when absent.
    pub content_type: Option<String>,
    /// The size in bytes; the body's when absent.
    pub size: Option<u64>,
    /// The mail, if it is one.
    pub email: Option<SubjectEmail>,
    /// `verified`, `failed` or `missing`.
    pub signature: Option<String>,
}

/// The parts of a mail that conditions can read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SubjectEmail {
    /// The subject line.
    pub subject: Option<String>,
    /// The sender's bare address.
    pub from: Option<String>,
    /// The To and Cc addresses.
    pub to: Vec<String>,
    /// The plain text.
    pub text: Option<String>,
    /// The tag of the recipient.
    pub tag: Option<String>,
    /// The values of the named fields.
    pub fields: IndexMap<String, Option<String>>,
    /// The spam score.
    pub spam_score: Option<f64>,
    /// The verdicts under `spf`, `dkim` and `dmarc`.
    pub auth: IndexMap<String, Option<String>>,
}

impl From<ConditionSubject> for Request {
    fn from(subject: ConditionSubject) -> Self {
        Self {
            size: subject.size.unwrap_or(subject.body.as_ref().map_or(0, String::len) as u64),
            method: subject.method,
            path: subject.path,
            headers: subject.headers,
            query_params: subject.query,
            body: subject.body,
            kind: subject.kind,
            content_type: subject.content_type,
            email_fields: subject.email.as_ref().map(|email| email.fields.clone()),
            email: subject.email.map(|email| Box::new(email.into())),
            signature_verified: match subject.signature.as_deref() {
                Some("verified") => Some(true),
                Some("failed") => Some(false),
                _ => None,
            },
            ..Self::default()
        }
    }
}

impl From<SubjectEmail> for EmailCapture {
    fn from(email: SubjectEmail) -> Self {
        let mailbox = |address| EmailAddress { name: None, address: Some(address) };
        let verdict = |(check, result)| (check, json!({ "result": result }));
        Self {
            subject: email.subject,
            from: email.from.into_iter().map(mailbox).collect(),
            to: email.to.into_iter().map(mailbox).collect(),
            text: email.text,
            tag: email.tag,
            spam: Some(Map::from_iter([("score".to_owned(), email.spam_score.into())])),
            auth: Some(email.auth.into_iter().map(verdict).collect()),
            ..Self::default()
        }
    }
}
