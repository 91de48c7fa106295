//! Passing a capture on to a server on this machine.

use std::{num::NonZeroU16, str::FromStr};

use url::Url;

use super::{BuiltRequest, encode_path, refuse};
use crate::{Error, Request, Result};

/// Left out besides those of a replay, as are all of `cf-*`.
const NOT_TUNNELLED: [&str; 5] =
    ["x-api-key", "x-auth-token", "x-access-token", "x-forwarded-port", "x-forwarded-scheme"];

/// A port on this machine and an optional path, written `3000` or `3000/webhooks`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TunnelTarget(Url);

impl FromStr for TunnelTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (port, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        let port = port.parse::<NonZeroU16>().ok();
        let url = port.and_then(|port| Url::parse(&format!("http://localhost:{port}{path}")).ok());
        url.map(Self).ok_or_else(|| {
            refuse("invalid_target", "A tunnel's target is a port from 1 to 65535, and any path")
                .with_hint("Write it like 3000 or 3000/webhooks")
        })
    }
}

impl TunnelTarget {
    /// Where a capture with no path of its own goes.
    pub fn url(&self) -> &str {
        let url = self.0.as_str();
        if self.0.path() == "/" { url.trim_end_matches('/') } else { url }
    }

    /// Where mail goes: the target, with `path` and any query in it added.
    pub fn url_for_email(&self, path: &str) -> String {
        match path.trim().trim_start_matches('/') {
            "" => self.url().to_owned(),
            path => format!("{}/{path}", self.url().trim_end_matches('/')),
        }
    }

    /// A capture's method, headers and exact bytes, with its path and query added to the target's.
    ///
    /// Anyone can choose a capture's path, so one that climbs out of the target's is refused.
    pub fn request_for(&self, captured: &Request) -> Result<BuiltRequest> {
        let mut url = self.0.clone();
        if !matches!(captured.path.as_str(), "" | "/") {
            let folder = format!("{}/", self.0.path().trim_end_matches('/'));
            let path = captured.path.strip_prefix('/').unwrap_or(&captured.path);
            // Judged unencoded, because the target may decode it once too often.
            url.set_path(&format!("{folder}{path}"));
            if !url.path().starts_with(&folder) {
                return Err(refuse("invalid_path", "The capture's path leads out of the target's"));
            }
            url.set_path(&format!("{folder}{}", encode_path(path)));
        }
        if !captured.query_params.is_empty() {
            url.query_pairs_mut().extend_pairs(&captured.query_params);
        }
        let mut request = BuiltRequest::replay(captured, url.as_str())?;
        request.headers.retain(|name, _| {
            let name = name.to_ascii_lowercase();
            !name.starts_with("cf-") && !NOT_TUNNELLED.contains(&name.as_str())
        });
        Ok(request)
    }
}
