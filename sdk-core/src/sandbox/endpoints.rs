use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::SandboxClient;
use crate::{
    Endpoint, Result, Timestamp,
    transport::{Call, path_segment},
};

const PATH: &str = "/api/agent/sandbox/endpoints";

/// A capture URL in the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SandboxEndpoint {
    /// What it shares with an account's endpoints.
    #[serde(flatten)]
    pub endpoint: Endpoint,
    /// How many captures it holds.
    #[serde(default)]
    pub request_count: u32,
    /// The limits of its sandbox.
    #[serde(default)]
    pub sandbox: SandboxLimits,
}

impl Deref for SandboxEndpoint {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

/// What a sandbox may hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SandboxLimits {
    /// When the sandbox ends.
    pub expires_at: Timestamp,
    /// How many endpoints may be live at once.
    pub max_endpoints: u32,
    /// How many captures each endpoint takes.
    pub request_limit: u32,
    /// The captures that all endpoints share.
    pub budget: SandboxBudget,
}

/// A sandbox's captures. Deleting an endpoint refunds none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SandboxBudget {
    /// Captures spent.
    pub used: u32,
    /// Captures in all.
    pub limit: u32,
}

/// A sandbox's endpoints and limits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SandboxOverview {
    /// The live endpoints, newest first.
    pub endpoints: Vec<SandboxEndpoint>,
    /// The limits.
    #[serde(default)]
    pub sandbox: SandboxLimits,
}

/// The sandbox's endpoints.
#[derive(Debug, Clone, Copy)]
pub struct SandboxEndpoints<'a>(&'a SandboxClient);

impl SandboxClient {
    /// The sandbox's endpoints.
    pub fn endpoints(&self) -> SandboxEndpoints<'_> {
        SandboxEndpoints(self)
    }
}

impl SandboxEndpoints<'_> {
    /// Creates a capture URL.
    pub async fn create(self) -> Result<SandboxEndpoint> {
        Ok(self.with_url(self.0.0.api.json(Call::post(PATH)).await?))
    }

    /// The live endpoints, newest first.
    pub async fn list(self) -> Result<Vec<SandboxEndpoint>> {
        Ok(self.overview().await?.endpoints)
    }

    /// The live endpoints together with the sandbox's limits.
    pub async fn overview(self) -> Result<SandboxOverview> {
        let SandboxOverview { endpoints, sandbox } = self.0.read(Call::get(PATH)).await?;
        let endpoints = endpoints.into_iter().map(|endpoint| self.with_url(endpoint)).collect();
        Ok(SandboxOverview { endpoints, sandbox })
    }

    /// One endpoint.
    pub async fn get(self, slug: &str) -> Result<SandboxEndpoint> {
        Ok(self.with_url(self.0.read(Call::get(endpoint_path(slug)?)).await?))
    }

    /// Deletes an endpoint and its captures.
    pub async fn delete(self, slug: &str) -> Result<()> {
        self.0.0.api.run(Call::delete(endpoint_path(slug)?)).await
    }

    fn with_url(self, mut endpoint: SandboxEndpoint) -> SandboxEndpoint {
        self.0.0.api.settings.fill_url(&mut endpoint.endpoint);
        endpoint
    }
}

pub(super) fn endpoint_path(slug: &str) -> Result<String> {
    Ok(format!("{PATH}/{}", path_segment("slug", slug)?))
}
