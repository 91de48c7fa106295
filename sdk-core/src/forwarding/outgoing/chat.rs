//! The message for Slack and Discord. In neither may a sender's text become a mention.

use serde_json::{Value, json};

use super::{Parcel, SavedDestination};
use crate::{
    Request, Result,
    placeholders::{RenderOptions, TemplateContext, render_template, shorten},
};

const DISCORD_HOSTS: [&str; 2] = ["discord.com", "discordapp.com"];
const MAX_DISCORD_CHARS: usize = 1900;

pub(super) fn message(
    destination: &SavedDestination,
    parcel: &Parcel<'_>,
    rendering: &RenderOptions,
) -> Result<Value> {
    let (request, slug) = (parcel.request, &parcel.endpoint.slug);
    let Request { method, path, ip, received_at, email, .. } = request;
    let body = email.as_ref().map_or(request.text(), |it| it.text.as_deref().unwrap_or_default());
    let preview = format!("{body:.200}");
    let (text, content) = match &destination.shown.message_template {
        // The owner's own markup stays; only what is filled in is escaped.
        Some(template) => {
            let context = parcel.template_context()?;
            let content = render_template(template, &context, rendering);
            (render_template(template, &escape_members(context), rendering), content)
        }
        None => {
            let title = email.as_ref().and_then(|it| it.subject.as_ref()).unwrap_or(path);
            let content = format!("{method:.20} {title:.500} on {slug}\n{preview}");
            (escape(&content), content)
        }
    };
    let mut message = json!({
        "slug": slug,
        "method": method,
        "path": path,
        "ip": ip,
        "receivedAt": received_at.to_iso(),
        "preview": preview,
        "text": text,
        "content": shorten(&content, MAX_DISCORD_CHARS),
    });
    if destination.is_on(&DISCORD_HOSTS) {
        message["allowed_mentions"] = json!({ "parse": [] });
    }
    Ok(message)
}

/// Slack reads only these three entities.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn escape_members(members: TemplateContext) -> TemplateContext {
    members.into_iter().map(|(key, value)| (escape(&key), escape_value(value))).collect()
}

fn escape_value(value: Value) -> Value {
    match value {
        Value::String(text) => escape(&text).into(),
        Value::Array(items) => items.into_iter().map(escape_value).collect(),
        Value::Object(members) => escape_members(members).into(),
        other => other,
    }
}
