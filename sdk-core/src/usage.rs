//! The account's quota.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Result, Timestamp, WebhooksCC, transport::Call};

/// How much of the account's quota is spent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageInfo {
    /// Captures in this period.
    pub used: u64,
    /// Captures allowed in a period.
    pub limit: u64,
    /// Captures left.
    pub remaining: u64,
    /// `free` or `pro`.
    pub plan: String,
    /// The end of the period; null before the first capture.
    pub period_end: Option<Timestamp>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub extra: Map<String, Value>,
}

impl WebhooksCC {
    /// How much of the account's quota is spent.
    pub async fn usage(&self) -> Result<UsageInfo> {
        self.api.json(Call::get("/api/usage")).await
    }
}
