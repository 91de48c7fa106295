use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Client;
use crate::{ClientOptions, Result, transport::Call, wire::invalid_response};

const SERVER_METADATA_PATH: &str = "/.well-known/oauth-authorization-server";

/// Where and how a server lets agents in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AgentAuthDiscovery {
    /// The server's own name for itself.
    pub issuer: String,
    /// Where assertions are exchanged and claims polled.
    pub token_endpoint: String,
    /// Where tokens are revoked.
    pub revocation_endpoint: String,
    /// Where agents register.
    pub identity_endpoint: String,
    /// Where claims start.
    pub claim_endpoint: String,
    /// The kinds of registration on offer.
    pub identity_types: Vec<String>,
    /// The grants that the token endpoint takes.
    pub grant_types: Vec<String>,
    /// Where proof-of-work challenges come from.
    pub challenge_endpoint: Option<String>,
    /// Where sandbox endpoints are created.
    pub sandbox_endpoints_url: Option<String>,
}

/// Finds the ways into the service at `origin`, knowing nothing else about it.
pub async fn discover(origin: &str) -> Result<AgentAuthDiscovery> {
    let options = ClientOptions { base_url: Some(origin.to_owned()), ..ClientOptions::default() };
    Client::new(&options)?.discover().await
}

impl Client {
    /// Reads the server's metadata.
    pub async fn discover(&self) -> Result<AgentAuthDiscovery> {
        let metadata = match self.api.json(Call::get(SERVER_METADATA_PATH)).await {
            Err(error) if error.status() == Some(404) => self.metadata_of_named_server().await,
            metadata => metadata,
        };
        read_metadata(&metadata?)
    }

    /// An API on its own origin names the server that issues its tokens.
    async fn metadata_of_named_server(&self) -> Result<Value> {
        let resource: Value =
            self.api.json(Call::get("/.well-known/oauth-protected-resource")).await?;
        let server = required(&resource, "/authorization_servers/0")?;
        let server = server.trim_end_matches('/');
        let metadata = self.api.json(Call::get(SERVER_METADATA_PATH).at(server)).await?;
        if required(&metadata, "/issuer")?.trim_end_matches('/') != server {
            return Err(invalid_response("the metadata belongs to another issuer"));
        }
        Ok(metadata)
    }
}

fn read_metadata(metadata: &Value) -> Result<AgentAuthDiscovery> {
    let text = |pointer| required(metadata, pointer);
    let list = |pointer| metadata.pointer(pointer).and_then(|list| Vec::deserialize(list).ok());
    Ok(AgentAuthDiscovery {
        issuer: text("/issuer")?,
        token_endpoint: text("/token_endpoint")?,
        revocation_endpoint: text("/revocation_endpoint")?,
        identity_endpoint: text("/agent_auth/identity_endpoint")?,
        claim_endpoint: text("/agent_auth/claim_endpoint")?,
        identity_types: list("/agent_auth/identity_types_supported").unwrap_or_default(),
        grant_types: list("/grant_types_supported").unwrap_or_default(),
        challenge_endpoint: text("/agent_auth/anonymous/proof_of_work/challenge_endpoint").ok(),
        sandbox_endpoints_url: text("/agent_auth/anonymous/sandbox/endpoints_url").ok(),
    })
}

fn required(document: &Value, pointer: &str) -> Result<String> {
    let text = document.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    text.ok_or_else(|| invalid_response(&format!("the metadata lacks {pointer}")))
}
