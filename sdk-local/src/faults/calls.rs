use std::collections::BTreeMap;

use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents::{CLAIM_GRANT, JWT_BEARER_GRANT};

/// Callers choose methods and grant types, so past this many names the rest count as `other`.
const MAX_NAMES: usize = 256;

/// How often the API was called, whatever it answered. Captures are not counted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Calls {
    /// By method and route, such as `GET /api/endpoints/{slug}`, with calls that met a fault.
    pub routes: BTreeMap<String, u64>,
    /// The calls that the token endpoint handled, by `grant_type`.
    pub grants: BTreeMap<String, u64>,
}

impl Calls {
    /// The calls to one route, named as in [`routes`](Self::routes).
    pub fn route(&self, route: &str) -> u64 {
        self.routes.get(route).copied().unwrap_or(0)
    }

    /// The calls with one `grant_type`.
    pub fn grant(&self, grant_type: &str) -> u64 {
        self.grants.get(grant_type).copied().unwrap_or(0)
    }

    /// The attempts to register an agent.
    pub fn registrations(&self) -> u64 {
        self.route("POST /api/agent/identity")
    }

    /// The attempts to exchange an assertion for a token.
    pub fn exchanges(&self) -> u64 {
        self.grant(JWT_BEARER_GRANT)
    }

    /// The polls for a claim.
    pub fn claim_polls(&self) -> u64 {
        self.grant(CLAIM_GRANT)
    }

    pub(crate) fn count_route(&mut self, method: &Method, route: Option<&str>) {
        let name = route.map_or_else(|| "other".into(), |route| format!("{method} {route}"));
        count(&mut self.routes, name);
    }

    pub(crate) fn count_grant(&mut self, grant_type: &str) {
        count(&mut self.grants, grant_type.to_owned());
    }
}

fn count(counts: &mut BTreeMap<String, u64>, name: String) {
    let fits = counts.len() < MAX_NAMES || counts.contains_key(&name);
    *counts.entry(if fits { name } else { "other".into() }).or_default() += 1;
}
