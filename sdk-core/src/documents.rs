//! Fetching small documents that someone else serves, such as keys and metadata.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Method, StatusCode, header};
use url::Url;

use crate::{
    ClientOptions, Error, ErrorKind, Result,
    transport::{Transport, read_up_to},
};

/// Which addresses a fetch may connect to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Only public ones, and directly: a proxy would hide where the name leads.
    Public,
    /// Any, through the proxy if there is one.
    Any,
}

/// A fetched document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// Its bytes.
    pub body: Bytes,
    /// How long its server says that it may be kept.
    pub max_age: Option<Duration>,
}

/// Gets a document under the options' timeout. Anything but a 200 within `max_bytes` is an error,
/// a redirect too.
pub async fn fetch(
    url: &Url,
    reach: Reach,
    max_bytes: usize,
    options: &ClientOptions,
) -> Result<Document> {
    let transport = Transport::new(options)?;
    let mut request = reqwest::Request::new(Method::GET, url.clone());
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json"));
    let unusable = |cause: String| Err(Error::new(ErrorKind::InvalidResponse, cause));
    let download = async {
        let mut response = transport.execute_within(reach, request).await?;
        if response.status() != StatusCode::OK {
            return unusable(format!("its host answered {}, not 200", response.status().as_u16()));
        }
        match read_up_to(&mut response, max_bytes).await? {
            (_, true) => unusable(format!("it is over {max_bytes} bytes")),
            (body, false) => Ok(Document { body, max_age: max_age(response.headers()) }),
        }
    };
    transport.timed(download).await
}

fn max_age(headers: &http::HeaderMap) -> Option<Duration> {
    let directives = headers.get(header::CACHE_CONTROL)?.to_str().ok()?.to_ascii_lowercase();
    let seconds = directives.split(',').find_map(|directive| match directive.trim() {
        "no-store" | "no-cache" => Some(0),
        other => other.strip_prefix("max-age=")?.parse().ok(),
    });
    seconds.map(Duration::from_secs)
}
