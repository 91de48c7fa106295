//! A captured mail as the body of a webhook.

mod event;
mod headers;
mod inbound;

pub use event::{EMAIL_RECEIVED, EmailJsonOptions, build_email_json, email_template_context};
pub use headers::email_header_list;
pub use inbound::{
    INBOUND_EMAIL_FORMATS, InboundEmail, InboundEmailFormat, InboundEmailOptions,
    inbound_email_payload, render_inbound_email,
};
use serde_json::Value;

use super::EmailCapture;

static NULL: Value = Value::Null;

/// A member of the SMTP envelope, or null.
fn smtp<'a>(email: &'a EmailCapture, member: &str) -> &'a Value {
    email.smtp.as_ref().and_then(|smtp| smtp.get(member)).unwrap_or(&NULL)
}

/// Leaves out those of `keys` that are null in an object.
fn without_nulls(mut object: Value, keys: &[&str]) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|key, value| !value.is_null() || !keys.contains(&key.as_str()));
    }
    object
}
