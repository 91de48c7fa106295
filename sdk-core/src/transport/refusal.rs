use std::time::Duration;

use http::{HeaderMap, StatusCode, header};
use reqwest::Response;
use serde_json::{Map, Value};

use super::{Surface, clock::http_date, hints, read_up_to};
use crate::{Error, ErrorKind, RateLimit, Secret, Timestamp};

const MAX_BODY_BYTES: usize = 64 * 1024;
const MAX_MESSAGE_CHARS: usize = 200;
/// Hiding anything shorter would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;

/// Turns an answer that is not a success into an error that holds none of `secrets`.
pub(super) async fn read(mut response: Response, surface: Surface, secrets: &[&Secret]) -> Error {
    let status = response.status();
    let body = match read_up_to(&mut response, MAX_BODY_BYTES).await {
        Ok((body, _)) => without_secrets(&body, secrets),
        Err(_) if matches!(status.as_u16(), 429 | 500..) => String::new(),
        // Other statuses need their code: a 400 to a poll usually means only "not yet".
        Err(lost) => return lost,
    };
    let headers = response.headers();
    let Reason { code, prose, rest } = Reason::parse(&body);
    let pause = retry_after(headers);
    let kind = kind_of(surface, status);

    let names_code = matches!(kind, ErrorKind::AgentAuth | ErrorKind::Sandbox);
    let code = code.or_else(|| names_code.then(|| format!("http_{}", status.as_u16())));
    let message = match (&code, &prose, pause) {
        (_, _, Some(pause)) if kind == ErrorKind::RateLimited => {
            format!("Rate limited, retry after {}s", pause.as_secs())
        }
        _ if kind == ErrorKind::RateLimited => "Rate limited".to_owned(),
        (Some(code), Some(prose), _) => format!("{code} (HTTP {}): {prose}", status.as_u16()),
        (Some(text), None, _) | (None, Some(text), _) => {
            format!("{text} (HTTP {})", status.as_u16())
        }
        (None, None, _) => format!("HTTP {status}"),
    };
    let error = Error::new(kind, message)
        .with_status(status.as_u16())
        .with_hint(hints::next_step(code.as_deref(), status, surface))
        .with_retry(pause, rate_limit(headers))
        .with_details(prose, rest);
    match code {
        Some(code) => error.with_code(code),
        None => error,
    }
}

/// A server may repeat a secret as it is, in a JSON string, or in a call that it quotes whole.
fn without_secrets(body: &[u8], secrets: &[&Secret]) -> String {
    let escaped = |text: &String| {
        let quoted = Value::from(text.as_str()).to_string();
        Some(quoted[1..quoted.len() - 1].to_owned())
    };
    // Written again, so that the escapes are the ones looked for.
    let body = serde_json::from_slice::<Value>(body)
        .map_or_else(|_| String::from_utf8_lossy(body).into_owned(), |json| json.to_string());
    let secrets = secrets.iter().map(|secret| secret.expose().to_owned());
    secrets
        .filter(|secret| secret.len() >= MIN_SECRET_BYTES)
        .flat_map(|secret| std::iter::successors(Some(secret), escaped).take(3))
        .fold(body, |body, secret| body.replace(&secret, "<hidden>"))
}

fn kind_of(surface: Surface, status: StatusCode) -> ErrorKind {
    match (surface, status.as_u16()) {
        (Surface::AgentAuth, _) => ErrorKind::AgentAuth,
        (_, 429) => ErrorKind::RateLimited,
        (Surface::Sandbox, _) => ErrorKind::Sandbox,
        (Surface::Account, 401) => ErrorKind::Unauthorized,
        (Surface::Account, 404) => ErrorKind::NotFound,
        (Surface::Account, _) => ErrorKind::Api,
    }
}

/// What a refusal's body says.
struct Reason {
    code: Option<String>,
    prose: Option<String>,
    rest: Map<String, Value>,
}

impl Reason {
    fn parse(body: &str) -> Self {
        let Ok(mut rest) = serde_json::from_str::<Map<String, Value>>(body) else {
            // A gateway's HTML page says nothing that the status does not.
            let text = Some(body.trim()).filter(|text| !text.is_empty() && !text.starts_with('<'));
            return Self { code: None, prose: text.map(one_line), rest: Map::new() };
        };
        let mut take = |key: &str| Some(one_line(rest.shift_remove(key)?.as_str()?));
        // `error` holds a code on some routes and a sentence on others.
        let (code, sentence) = match take("error") {
            Some(error) if is_code(&error) => (Some(error), None),
            sentence => (take("code"), sentence),
        };
        let prose = take("error_description").or(sentence).or_else(|| take("message"));
        Self { code, prose, rest }
    }
}

fn is_code(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// One line, without control characters, so that a server cannot write to a terminal or a log.
pub(crate) fn one_line(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let head: String = chars.by_ref().take(MAX_MESSAGE_CHARS).collect();
    if chars.next().is_some() { head + "..." } else { head }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = text(headers, header::RETRY_AFTER.as_str())?;
    value.parse().ok().map(Duration::from_secs).or_else(|| {
        let now = text(headers, header::DATE.as_str()).and_then(http_date);
        Some(http_date(value)?.since(now.unwrap_or_else(Timestamp::now)))
    })
}

fn rate_limit(headers: &HeaderMap) -> Option<RateLimit> {
    let number = |name| text(headers, name)?.parse().ok();
    Some(RateLimit {
        limit: number("x-ratelimit-limit")?,
        remaining: number("x-ratelimit-remaining")?,
        reset: number("x-ratelimit-reset")?,
    })
}
