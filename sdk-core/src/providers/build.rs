//! Building the request that a provider would send.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    Provider, overrides,
    pattern::{Context, Random},
    refuse,
    schemes::{Scheme, twilio},
    sign::{Signer, invalid_body, signing_time},
    templates::Template,
};
use crate::{Body, BuiltRequest, Result, Secret, SendOptions, StringMap, Timestamp, json};

pub(super) fn require_secret<'a>(id: &str, secret: Option<&'a Secret>) -> Result<&'a str> {
    let secret = secret.map(Secret::expose).unwrap_or_default();
    if secret.is_empty() && Provider::find(id).ok().is_none_or(Provider::needs_secret) {
        return Err(refuse("missing_secret", "Signing for this provider needs a secret")
            .with_hint("Pass the secret that the receiving handler verifies with"));
    }
    Ok(secret)
}

/// The signed request, before the caller's own headers go on.
pub(crate) fn build(
    id: &str,
    method: String,
    url: &str,
    options: &SendOptions,
) -> Result<BuiltRequest> {
    let secret = require_secret(id, options.secret.as_ref())?;
    let provider = Provider::find(id)?;
    let samples = provider.samples();
    let sampled_event = options.event.as_deref().filter(|_| options.body.is_none());
    let name = options.template.as_deref().or_else(|| samples.template_of(sampled_event?));
    let template = samples.template(id, name)?;
    let event = options.event.as_deref().filter(|event| !event.is_empty() && !samples.fixed_events);
    let signed_at = signing_time(options.timestamp)?;
    let now = if options.timestamp.is_some() { Timestamp::now() } else { signed_at };
    let mut context =
        Context { event: event.unwrap_or(&template.event), now, signed_at, random: Random::new() };

    let is_hashed = matches!(provider.scheme, Scheme::Twilio) && twilio::body_hash(url).is_some();
    let is_form = template.is_form && !is_hashed;
    let mut body = body(id, template, is_form, options, &mut context)?;
    let id_pattern =
        event.and(samples.message_id_with_event.as_ref()).or(samples.message_id.as_ref());
    let message_id = match options.message_id.as_deref() {
        Some(given) if !given.is_empty() => Some(Cow::Borrowed(given)),
        _ => id_pattern.map(|pattern| pattern.fill(&mut context).into()),
    };
    let private_key = options.private_key.as_ref().map(Secret::expose);
    let signer = Signer {
        secret,
        private_key,
        method: &method,
        url,
        at: signed_at,
        message_id: message_id.as_deref(),
    };
    let signature = signer.sign(&provider.scheme, &mut body)?;

    let mut headers = StringMap::with_capacity(4 + template.headers.len() + signature.len());
    let mut add = |name: &str, value: String| _ = headers.insert(name.to_owned(), value);
    add(
        "content-type",
        if is_form { "application/x-www-form-urlencoded" } else { "application/json" }.into(),
    );
    if !template.name.is_empty() {
        add("x-webhooks-cc-template-provider", id.to_owned());
        add("x-webhooks-cc-template-template", template.name.clone());
        add("x-webhooks-cc-template-event", context.event.to_owned());
    }
    template.headers.iter().for_each(|(name, value)| add(name, value.fill(&mut context)));
    signature.into_iter().for_each(|(name, value)| add(name, value));
    Ok(BuiltRequest { method, url: url.to_owned(), headers, body: Some(body.into()) })
}

fn body(
    id: &str,
    template: &Template,
    is_form: bool,
    options: &SendOptions,
    context: &mut Context,
) -> Result<Vec<u8>> {
    let is_edited = !options.overrides.is_empty();
    let mut payload = match &options.body {
        Some(Body::Text(_) | Body::Bytes(_)) if is_edited => {
            return Err(refuse(
                "invalid_override",
                "Text and bytes are sent unchanged, so they take no overrides",
            )
            .with_hint("Pass the body as a JSON value, or leave it out to change the sample"));
        }
        Some(Body::Text(text) | Body::Json(Value::String(text))) => {
            return Ok(text.as_bytes().to_vec());
        }
        Some(Body::Bytes(bytes)) => {
            return str::from_utf8(bytes).map(Vec::from).map_err(|_| invalid_body(id, "UTF-8"));
        }
        Some(Body::Json(value)) => Cow::Borrowed(value),
        None if !is_form && !is_edited => return Ok(template.body.fill(context).into()),
        None => {
            Cow::Owned(json::parse(&template.body.fill(context)).expect("the samples are tested"))
        }
    };
    if is_edited {
        overrides::apply(payload.to_mut(), &options.overrides)?;
    }
    if !is_form {
        return Ok(json::stringify(&payload).into());
    }
    let fields =
        payload.as_object().ok_or_else(|| invalid_body(id, "form text or a map of fields"))?;
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields.iter().map(|(name, value)| (name, form_text(value))));
    Ok(form.finish().into())
}

/// A value as JavaScript turns it into text, which is how the official SDKs fill in a form.
fn form_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::Array(items) => items.iter().map(form_text).collect::<Vec<_>>().join(",").into(),
        Value::Object(_) => "[object Object]".into(),
        scalar => json::value_to_text(scalar),
    }
}
