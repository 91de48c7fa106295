//! Captures as curl commands and as a HAR file.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Error, PageOptions, Request, RequestKind, Result, Timestamp, VERSION,
    requests::{Requests, is_credential_header},
    send::{NOT_REPLAYED, check_url},
};

/// Linux refuses an argument of 128 KiB, so a larger body goes through a pipe.
const MAX_ARGUMENT_BYTES: usize = 100_000;

/// What a path cannot hold as it is, and what curl would read as a range.
const PATH_ESCAPES: &AsciiSet = &{
    let (mut set, mut rest) = (CONTROLS.add(b' '), br##""#%<>?[\]^`{|}"##.as_slice());
    while let [first, others @ ..] = rest {
        (set, rest) = (set.add(*first), others);
    }
    set
};

/// The form of an export.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    /// One command for each capture, for a POSIX shell.
    #[default]
    Curl,
    /// An HTTP Archive, version 1.2.
    Har,
}

/// Which captures to export, and how.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExportRequestsOptions {
    /// `curl` or `har`.
    pub format: ExportFormat,
    /// The most captures. Default: all.
    pub limit: Option<u32>,
    /// Only captures after this moment.
    #[serde(default, deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
}

/// Exported captures, newest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RequestsExport {
    /// The commands.
    Curl(Vec<String>),
    /// The archive.
    Har(Value),
}

impl Requests<'_> {
    /// An endpoint's HTTP captures as curl commands or a HAR file, without credential headers.
    pub async fn export(
        self,
        slug: &str,
        options: ExportRequestsOptions,
    ) -> Result<RequestsExport> {
        let url = self.0.endpoints().capture_url(slug).await?;
        let page = PageOptions { limit: Some(100), kind: Some(RequestKind::Http), cursor: None };
        let pages = self.iter(slug, page)?;
        let (mut requests, mut gathered) = (Vec::new(), crate::waits::Gathered::default());
        while options.limit.is_none_or(|limit| requests.len() < limit as usize)
            && let Some(request) = pages.next().await?
            && Some(request.received_at) > options.since
        {
            gathered.add(&request)?;
            requests.push(request);
        }
        Ok(match options.format {
            ExportFormat::Curl => RequestsExport::Curl(
                requests.iter().map(|it| to_curl(it, &url)).collect::<Result<_>>()?,
            ),
            ExportFormat::Har => RequestsExport::Har(to_har(&requests, &url)?),
        })
    }
}

/// A command for a POSIX shell that sends the capture's exact bytes to `endpoint_url` plus its path
/// and query. Nothing in the capture is ever run by the shell or read as a file name by curl.
pub fn to_curl(request: &Request, endpoint_url: &str) -> Result<String> {
    let url = full_url(request, endpoint_url)?;
    let body = request.body_bytes();
    let mut parts = vec![match request.method.as_str() {
        // With `-X HEAD`, curl would wait for a body.
        "HEAD" if body.is_empty() => "curl --head".to_owned(),
        method if method.bytes().all(|byte| byte.is_ascii_uppercase()) => {
            format!("curl -X {method}")
        }
        method => format!("curl -X {}", quote(method)),
    }];
    parts.extend(exported_headers(request).map(|(name, value)| match value.trim() {
        "" => format!("-H {}", quote(&format!("{name};"))),
        _ => format!("-H {}", quote(&format!("{name}: {value}"))),
    }));
    if !body.is_empty() && request.header("content-type").is_none() {
        // Otherwise curl calls the body a form.
        parts.push(r#"-H "content-type:""#.to_owned());
    }
    let mut pipe = String::new();
    match str::from_utf8(&body) {
        Ok("") => {}
        Ok(text) if fits_an_argument(text) => parts.push(format!("-d {}", single_quote(text))),
        _ => {
            pipe = format!("printf '{}' | ", printf_format(&body));
            parts.push("--data-binary @-".to_owned());
        }
    }
    if request.path.split('/').any(|segment| matches!(segment, "." | "..")) {
        parts.push("--path-as-is".to_owned());
    }
    parts.push(quote(&url));
    Ok(pipe + &parts.join(" \\\n  "))
}

/// A leading `@` names a file to curl, and control characters do not survive a terminal.
fn fits_an_argument(text: &str) -> bool {
    text.len() <= MAX_ARGUMENT_BYTES
        && !text.starts_with('@')
        && !text.contains(|character: char| character.is_control() && character != '\n')
}

fn printf_format(bytes: &[u8]) -> String {
    let mut format = String::new();
    for (position, &byte) in bytes.iter().enumerate() {
        match byte {
            b' '..=b'~' if position > 0 && !br"'%\".contains(&byte) => format.push(byte.into()),
            _ => format += &format!("\\{byte:03o}"),
        }
    }
    format
}

fn quote(text: &str) -> String {
    if text.contains(['"', '$', '`', '\\', '!']) {
        single_quote(text)
    } else {
        format!("\"{text}\"")
    }
}

fn single_quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// An HTTP Archive of the HTTP captures among `requests`. A body that is not text is in base64,
/// which `postData.encoding` then says.
pub fn to_har(requests: &[Request], endpoint_url: &str) -> Result<Value> {
    let webhooks = requests.iter().filter(|request| !request.is_email());
    let entries: Vec<_> = webhooks.map(|it| har_entry(it, endpoint_url)).collect::<Result<_>>()?;
    let creator = json!({ "name": "@webhooks-cc/sdk", "version": VERSION });
    Ok(json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } }))
}

fn har_entry(request: &Request, endpoint_url: &str) -> Result<Value> {
    let pair = |(name, value)| json!({ "name": name, "value": value });
    let body = request.body_bytes();
    let mut sent = json!({
        "method": request.method,
        "url": full_url(request, endpoint_url)?,
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": exported_headers(request).map(pair).collect::<Value>(),
        "queryString": request.query_params.iter().map(pair).collect::<Value>(),
        "headersSize": -1,
        "bodySize": body.len(),
    });
    let mime_type = request.declared_type().unwrap_or("application/octet-stream");
    if request.body_raw.is_some() {
        let text = BASE64_STANDARD.encode(&body);
        sent["postData"] = json!({ "mimeType": mime_type, "text": text, "encoding": "base64" });
    } else if !body.is_empty() {
        sent["postData"] = json!({ "mimeType": mime_type, "text": request.text() });
    }
    Ok(json!({
        "startedDateTime": request.received_at.to_iso(),
        "time": 0,
        "request": sent,
        "response": {
            "status": 0,
            "statusText": "",
            "httpVersion": "HTTP/1.1",
            "cookies": [],
            "headers": [],
            "content": { "size": 0, "mimeType": "x-unknown" },
            "redirectURL": "",
            "headersSize": -1,
            "bodySize": -1,
        },
        "cache": {},
        "timings": { "send": 0, "wait": 0, "receive": 0 },
    }))
}

fn full_url(request: &Request, endpoint_url: &str) -> Result<String> {
    check_url(endpoint_url)?;
    if request.is_email() || http::Method::try_from(request.method.as_str()).is_err() {
        return Err(Error::invalid_input("Only a capture with an HTTP method can be exported"));
    }
    let path =
        utf8_percent_encode(request.path.strip_prefix('/').unwrap_or(&request.path), PATH_ESCAPES);
    let mut query = form_urlencoded::Serializer::new(String::new());
    let query = query.extend_pairs(&request.query_params).finish();
    let mark = if query.is_empty() { "" } else { "?" };
    Ok(format!("{}/{path}{mark}{query}", endpoint_url.trim_end_matches('/')))
}

/// The headers that a replay would send, less credentials and any that HTTP cannot carry.
fn exported_headers(request: &Request) -> impl Iterator<Item = (&String, &String)> {
    let is_kept = |name: http::HeaderName| {
        name != http::header::ACCEPT_ENCODING
            && !NOT_REPLAYED.contains(&name.as_str())
            && !is_credential_header(name.as_str())
    };
    request.headers.iter().filter(move |(name, value)| {
        name.parse().is_ok_and(is_kept) && http::HeaderValue::try_from(value.as_bytes()).is_ok()
    })
}
