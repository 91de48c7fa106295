//! The checks on a destination that every server makes. Which hosts it may name is up to each.

use http::{HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use super::{DestinationFormat, DestinationHeaderInput, DestinationInput};
use crate::{
    Error, Result, Secret, json,
    placeholders::{
        EMAIL_TEMPLATE_ROOTS, REQUEST_TEMPLATE_ROOTS, malformed_placeholders, strings,
        unknown_json_placeholders, unknown_placeholders,
    },
    rules::{ConditionUse, conditions_issues, too_long},
};

const MAX_HEADERS: usize = 10;
const MAX_PAUSE_SECONDS: u32 = 3600;
const RETRY_SECONDS: [u32; 3] = [0, 3600, 86_400];

/// Headers about one connection, which never carry over to the next.
const OF_THE_CONNECTION: [&str; 9] = [
    "host",
    "content-length",
    "connection",
    "keep-alive",
    "transfer-encoding",
    "te",
    "trailer",
    "upgrade",
    "expect",
];

/// Whether a header, named in lower case, is the server's to set on every delivery.
pub(super) fn is_servers_header(name: &str) -> bool {
    OF_THE_CONNECTION.contains(&name)
        || name.starts_with("proxy-")
        || name.starts_with("webhooks-cc-")
}

/// Refuses settings that no server would take, naming the first problem.
pub fn validate_destination_input(input: &DestinationInput) -> Result<()> {
    let key = input.mailgun_signing_key.value().map(Secret::expose);
    let filter_issues =
        input.filter.value().map(|it| conditions_issues(&it.conditions, ConditionUse::Filter));
    let issues = [
        input.url.as_deref().and_then(url_issue),
        too_long("name", input.name.value().map(String::as_str), 100),
        too_long("sentField", input.sent_field.value().map(String::as_str), 128),
        too_long("mailgunSigningKey", key, 200),
        (input.http == Some(false) && input.email == Some(false))
            .then(|| "One of http and email must stay on; to pause it, turn enabled off".into()),
        (input.retry_seconds.filter(|seconds| !RETRY_SECONDS.contains(seconds)))
            .map(|seconds| format!("retrySeconds must be 0, 3600 or 86400, not {seconds}")),
        pause_issue("throttleSeconds", input.throttle_seconds),
        pause_issue("delaySeconds", input.delay_seconds),
        filter_issues.and_then(|issues| Some(format!("filter.{}", issues.first()?))),
        template_issue(input),
        input.headers.as_deref().and_then(headers_issue),
    ];
    issues.into_iter().flatten().next().map_or(Ok(()), |issue| Err(Error::invalid_input(issue)))?;
    input.format.map_or(Ok(()), |format| ensure_templates_are_used(input, format))
}

/// Refuses a template that `format` would ignore. `auto` may turn out to be `chat`.
pub(super) fn ensure_templates_are_used(
    input: &DestinationInput,
    format: DestinationFormat,
) -> Result<()> {
    use DestinationFormat::{Auto, Chat, Template};

    let (member, needed) = if input.body_template.value().is_some() && format != Template {
        ("bodyTemplate", Template)
    } else if input.message_template.value().is_some_and(|text| !text.trim().is_empty())
        && !matches!(format, Auto | Chat)
    {
        ("messageTemplate", Chat)
    } else {
        return Ok(());
    };
    let needed = needed.as_str();
    Err(Error::invalid_input(format!(
        "The format in use ignores a {member}; set format to {needed}"
    )))
}

/// What in a destination's templates looks like a mistake, though it is allowed.
pub fn template_warnings(body: Option<&Value>, message: Option<&String>) -> Vec<String> {
    malformed_placeholders(body.into_iter().flat_map(strings).chain(message.map(String::as_str)))
}

/// The URL is not repeated, because its path is often a secret.
fn url_issue(text: &str) -> Option<String> {
    too_long("url", Some(text), 2048).or_else(|| match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Some("url must not hold a user name or password; add an Authorization header".into())
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => None,
        _ => Some("url must start with https:// or http:// and a host".into()),
    })
}

fn pause_issue(member: &str, seconds: Option<u32>) -> Option<String> {
    (seconds > Some(MAX_PAUSE_SECONDS))
        .then(|| format!("{member} must be from 0 to {MAX_PAUSE_SECONDS}"))
}

fn template_issue(input: &DestinationInput) -> Option<String> {
    let roots = [REQUEST_TEMPLATE_ROOTS, EMAIL_TEMPLATE_ROOTS].concat();
    let unknown = |member: &str, placeholders: Vec<String>| {
        Some(format!("{member} has the unknown placeholder {:.100}", placeholders.first()?))
    };
    let in_body = input.body_template.value().and_then(|template| {
        too_long("bodyTemplate", Some(&json::compact(template)), 65_536)
            .or_else(|| unknown("bodyTemplate", unknown_json_placeholders(template, &roots)))
    });
    in_body.or_else(|| {
        let template = input.message_template.value()?;
        too_long("messageTemplate", Some(template), 4000)
            .or_else(|| unknown("messageTemplate", unknown_placeholders(template, &roots)))
    })
}

fn headers_issue(headers: &[DestinationHeaderInput]) -> Option<String> {
    if headers.len() > MAX_HEADERS {
        return Some(format!("headers takes at most {MAX_HEADERS} headers"));
    }
    headers.iter().enumerate().find_map(|(index, header)| {
        let is_repeat =
            headers[..index].iter().any(|it| it.name.eq_ignore_ascii_case(&header.name));
        let issue = is_repeat.then(|| "name is there twice".into()).or(header_issue(header))?;
        Some(format!("headers[{index}].{issue}"))
    })
}

fn header_issue(header: &DestinationHeaderInput) -> Option<String> {
    let Ok(name) = HeaderName::try_from(&header.name) else {
        return Some("name is empty, or has a character that HTTP forbids".into());
    };
    let (name, value) = (name.as_str(), header.value.as_ref().map(Secret::expose));
    if is_servers_header(name) || name == "content-type" || name.starts_with("webhook-") {
        return Some(format!("name cannot be {name:.64}, which the server sets"));
    }
    if value.is_some_and(|value| HeaderValue::from_bytes(value.as_bytes()).is_err()) {
        return Some("value has a line break or another control character".into());
    }
    too_long("name", Some(name), 64).or_else(|| too_long("value", value, 1024))
}
