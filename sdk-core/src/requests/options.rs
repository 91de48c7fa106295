use serde::{Deserialize, Serialize};

use super::RequestKind;
use crate::{Timestamp, time::TimeBound};

/// Which of an endpoint's captures to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ListRequestsOptions {
    /// At most this many, the newest. Default: 50; most: 1000.
    pub limit: Option<u32>,
    /// Only those that arrived at or after this moment.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// Only webhooks, or only mail.
    pub kind: Option<RequestKind>,
}

/// Which page of an endpoint's captures to read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PageOptions {
    /// The size of a page. Default: 50; most: 1000.
    pub limit: Option<u32>,
    /// The cursor of the page before.
    pub cursor: Option<String>,
    /// Only webhooks, or only mail.
    pub kind: Option<RequestKind>,
}

/// What to look for among all of the account's captures.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SearchOptions {
    /// Only this endpoint's.
    pub slug: Option<String>,
    /// Only this method; `EMAIL` for mail.
    pub method: Option<String>,
    /// Only webhooks, or only mail.
    pub kind: Option<RequestKind>,
    /// Text in the path, the body or the headers, in any case.
    pub q: Option<String>,
    /// The earliest arrival: a moment, or how long ago.
    pub from: Option<TimeBound>,
    /// The latest arrival: a moment, or how long ago.
    pub to: Option<TimeBound>,
    /// At most this many. Default: 50; most: 200.
    pub limit: Option<u32>,
    /// How many to skip; at most 10,000.
    pub offset: Option<u32>,
    /// The order of arrival. Default: newest first.
    pub order: Option<SortOrder>,
}

/// An order of arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SortOrder {
    /// Oldest first.
    Asc,
    /// Newest first.
    Desc,
}

/// Which of an endpoint's captures to delete.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ClearRequestsOptions {
    /// Only those older than this: a moment, or how long ago. Default: all.
    pub before: Option<TimeBound>,
}
