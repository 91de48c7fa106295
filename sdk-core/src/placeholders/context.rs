//! The values that placeholders can name.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Request, StringMap,
    rules::{Subject, signature_state},
};

/// Values by first key. `uuid` and `now` are added while rendering.
pub type TemplateContext = Map<String, Value>;

/// The first keys in a template that forwards an HTTP request.
pub const REQUEST_TEMPLATE_ROOTS: &[&str] = &[
    "id",
    "kind",
    "method",
    "path",
    "query",
    "headers",
    "body",
    "json",
    "contentType",
    "ip",
    "size",
    "receivedAt",
    "endpoint",
    "uuid",
    "now",
    "signature",
];

/// The first keys in a mock response, which is sent before the signature is checked.
pub const RESPONSE_TEMPLATE_ROOTS: &[&str] =
    REQUEST_TEMPLATE_ROOTS.split_at(REQUEST_TEMPLATE_ROOTS.len() - 1).0;

/// The first keys in a template that forwards a mail.
pub const EMAIL_TEMPLATE_ROOTS: &[&str] = &[
    "id",
    "endpoint",
    "receivedAt",
    "address",
    "tag",
    "subject",
    "from",
    "to",
    "cc",
    "replyTo",
    "date",
    "messageId",
    "inReplyTo",
    "text",
    "html",
    "replyText",
    "fields",
    "codes",
    "links",
    "attachments",
    "auth",
    "spam",
    "headers",
    "size",
    "truncated",
    "test",
    "kind",
    "signature",
    "uuid",
    "now",
];

/// An endpoint as templates and forwarded events name it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EndpointLabel {
    /// Its slug.
    pub slug: String,
    /// Its name.
    pub name: Option<String>,
}

/// Everything that a template can say about an HTTP capture.
pub fn request_template_context(request: &Request, endpoint: &EndpointLabel) -> TemplateContext {
    partial_request_context(Subject::of(request), endpoint, REQUEST_TEMPLATE_ROOTS)
}

pub(crate) fn partial_request_context(
    mut subject: Subject<'_>,
    endpoint: &EndpointLabel,
    roots: &[&str],
) -> TemplateContext {
    let request = subject.request();
    let entry = |root: &&str| {
        let value = match *root {
            "id" => json!(request.id),
            "kind" => json!(request.kind_name()),
            "method" => json!(request.method),
            "path" => json!(request.path),
            "query" => json!(request.query_params),
            "headers" => lower_case_names(&request.headers),
            "body" => json!(request.text()),
            "json" => subject.take_structured_body().into(),
            "contentType" => json!(request.declared_type().unwrap_or_default()),
            "ip" => json!(request.ip),
            "size" => json!(request.size),
            "receivedAt" => json!(request.received_at.to_iso()),
            "endpoint" => json!(endpoint),
            "signature" => json!(signature_state(request)),
            _ => return None,
        };
        Some((root.to_string(), value))
    };
    roots.iter().filter_map(entry).collect()
}

fn lower_case_names(headers: &StringMap) -> Value {
    headers.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.as_str())).collect()
}
