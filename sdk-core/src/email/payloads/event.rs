//! The `email.received` event.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{smtp, without_nulls};
use crate::{
    Request, Result,
    email::{EmailField, extract_email_fields, extract_from_email, reply_text},
    placeholders::{EMAIL_TEMPLATE_ROOTS, EndpointLabel, TemplateContext},
    rules::signature_state,
};

/// The `type` of the event that carries a mail.
pub const EMAIL_RECEIVED: &str = "email.received";

/// What an `email.received` event includes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailJsonOptions {
    /// Whether it has `codes` and `links`. Default: true.
    pub include_extracts: Option<bool>,
    /// The named fields to read. Default: the values that the capture already has.
    pub fields: Option<Vec<EmailField>>,
}

/// The event that forwarding sends for a mail, unsigned.
pub fn build_email_json(
    request: &Request,
    endpoint: &EndpointLabel,
    options: &EmailJsonOptions,
) -> Result<Value> {
    let data = event_data(request, endpoint, options)?;
    let data = without_nulls(data, &["fields", "codes", "links"]);
    Ok(json!({ "type": EMAIL_RECEIVED, "timestamp": request.received_at.to_iso(), "data": data }))
}

/// Everything that a template can say about a mail.
pub fn email_template_context(
    request: &Request,
    endpoint: &EndpointLabel,
    options: &EmailJsonOptions,
) -> Result<TemplateContext> {
    let mut data = event_data(request, endpoint, options)?;
    data["kind"] = request.kind_name().into();
    data["signature"] = signature_state(request).into();
    let entry = |root: &&str| Some((root.to_string(), data.get_mut(root)?.take()));
    Ok(EMAIL_TEMPLATE_ROOTS.iter().filter_map(entry).collect())
}

fn event_data(
    request: &Request,
    endpoint: &EndpointLabel,
    options: &EmailJsonOptions,
) -> Result<Value> {
    let email = request.parsed_email()?;
    let fields = match &options.fields {
        Some(fields) => Some(extract_email_fields(request, fields)?),
        None => request.email_fields.clone(),
    };
    let extracts =
        (options.include_extracts != Some(false)).then(|| extract_from_email(&email.into()));
    let links = extracts.as_ref().map(|extracts| {
        extracts
            .links
            .iter()
            .map(|link| json!({ "url": link.url, "text": link.label }))
            .collect::<Value>()
    });
    let spam = email.spam.as_ref().map(|spam| {
        json!({ "score": spam.get("score"), "required": spam.get("required"), "action": spam.get("action") })
    });
    let auth = json!({
        "spf": email.auth_verdict("spf"),
        "dkim": email.auth_verdict("dkim"),
        "dmarc": email.auth_verdict("dmarc"),
        "tls": smtp(email, "tls")["version"],
    });
    let was_cut = |part: &str| email.truncated.get(part) == Some(&Value::Bool(true));
    Ok(json!({
        "id": request.id,
        "endpoint": endpoint,
        "receivedAt": request.received_at.to_iso(),
        "address": request.path,
        "tag": email.tag,
        "subject": email.subject,
        "from": email.from.first(),
        "to": email.to,
        "cc": email.cc,
        "replyTo": email.reply_to,
        "date": email.date,
        "messageId": email.message_id,
        "inReplyTo": email.in_reply_to,
        "text": email.text,
        "html": email.html,
        "replyText": email.text.as_deref().and_then(reply_text),
        "fields": fields.filter(|fields| !fields.is_empty()),
        "codes": extracts.map(|extracts| extracts.codes),
        "links": links,
        "attachments": email.attachments,
        "auth": auth,
        "spam": spam,
        "headers": request.headers,
        "size": request.size,
        "truncated": { "text": was_cut("text"), "html": was_cut("html") },
        "test": smtp(email, "test") == true,
    }))
}
