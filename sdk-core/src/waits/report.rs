//! What a wait says when it runs out.

use std::{
    fmt::{Display, Write},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, json};

use crate::{Error, ErrorKind, Host, Request};

const MISSES_SHOWN: usize = 3;

/// A capture that came close to matching.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NearMiss {
    /// The capture's id.
    pub id: String,
    /// Its method.
    pub method: String,
    /// Its path.
    pub path: String,
    /// The condition that it failed.
    pub reason: String,
}

impl Error {
    /// The matches that a wait had found when it ran out.
    pub fn partial_results(&self) -> Vec<Request> {
        self.detail("partialResults")
    }

    /// The captures that came closest to satisfying a wait that ran out, the closest first.
    pub fn nearest_misses(&self) -> Vec<NearMiss> {
        self.detail("nearestMisses")
    }

    fn detail<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        self.details().get(key).and_then(|value| T::deserialize(value).ok()).unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub(super) arrived: u64,
    /// The closest first; of equally close ones, the newest.
    nearest: Vec<(f32, NearMiss)>,
}

impl Report {
    pub(super) fn note_miss(&mut self, request: &Request, closeness: f32, reason: &dyn Display) {
        self.forget(&request.id);
        let rank = self.nearest.partition_point(|(other, _)| *other > closeness);
        if rank < MISSES_SHOWN {
            let miss = NearMiss {
                id: request.id.clone(),
                method: request.method.clone(),
                path: request.path.clone(),
                reason: reason.to_string(),
            };
            self.nearest.insert(rank, (closeness, miss));
            self.nearest.truncate(MISSES_SHOWN);
        }
    }

    pub(super) fn forget(&mut self, id: &str) {
        self.nearest.retain(|(_, miss)| miss.id != id);
    }

    /// `too_old_by` is how long before the wait's `since` the endpoint's newest capture arrived.
    pub(super) fn into_timeout(
        self,
        slug: &str,
        timeout: Duration,
        wanted: usize,
        partial: Vec<&Request>,
        fault: Option<Error>,
        too_old_by: Option<Duration>,
    ) -> Error {
        let misses: Vec<_> = self.nearest.into_iter().map(|(_, miss)| miss).collect();
        let arrived = match self.arrived {
            0 => "no capture".to_owned(),
            1 => "1 capture".to_owned(),
            many => format!("{many} captures"),
        };
        let mut message = format!(
            "Request timed out after {}ms: {arrived} arrived at {slug}",
            timeout.as_millis()
        );
        if self.arrived > 0 {
            let _ = write!(message, " and {} of the {wanted} wanted matched", partial.len());
        }
        let too_old_by = too_old_by.filter(|_| self.arrived == 0);
        if let Some(gap) = too_old_by {
            let _ =
                write!(message, " in time; it has older ones, the newest {gap:?} before `since`");
        }
        let is_unread = partial.len() >= wanted;
        if let Some(fault) = &fault {
            let _ = write!(message, "; the last read failed: {}", fault.message());
        } else if is_unread {
            message.push_str(", but the server did not give the full record in time");
        }
        for NearMiss { method, path, reason, .. } in &misses {
            let _ =
                write!(message, "\n  {method} {:.120}: {reason}", path.escape_debug().to_string());
        }
        let hint = match self.arrived {
            _ if fault.is_some() || is_unread => {
                "Check that the server is answering and that the timeout leaves it time, then wait again"
            }
            _ if too_old_by.is_some() => "Give an earlier `since`; the default is five minutes ago",
            0 => {
                "Check that the sender uses this endpoint's URL or address, and that the quota is not spent"
            }
            _ => "Check the match against what arrived, or wait longer",
        };
        let details = Map::from_iter([
            ("arrived".to_owned(), json!(self.arrived)),
            ("nearestMisses".to_owned(), json!(misses)),
            ("partialResults".to_owned(), json!(partial)),
        ]);
        Error::new(ErrorKind::Timeout, message)
            .with_code("timeout")
            .with_timeout(timeout)
            .with_hint(unit_hint(timeout).unwrap_or(hint))
            .with_details(None, details)
    }
}

/// For a timeout so short that its number was probably meant as seconds.
fn unit_hint(timeout: Duration) -> Option<&'static str> {
    match (Host::current(), timeout.as_millis()) {
        _ if timeout.is_zero() => None,
        (Host::Go, 0) => Some("A time.Duration counts nanoseconds; write 30 * time.Second"),
        (Host::Python | Host::Node | Host::Cli, ..100) => {
            Some("That timeout is in milliseconds; for seconds write it like \"30s\"")
        }
        _ => None,
    }
}
