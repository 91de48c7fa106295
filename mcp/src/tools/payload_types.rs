//! Types for a payload, inferred from some of an endpoint's captures.

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webhooks_cc::{
    Error, ListRequestsOptions, Request, RequestKind, Result,
    inspect::{PayloadSchemaFormat, PayloadSchemaOptions, RequestSchema, generate_request_schema},
};

use super::{Account, Effect::*, Tool};
use crate::output;

pub(super) const ABOUT: &str = "Write TypeScript, zod, pydantic or JSON Schema types for \
    the bodies that an endpoint has captured. More samples show which fields are optional.";
/// How many of the newest captures the filters look through.
const SCANNED: u32 = 100;

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![Tool::new("generate_payload_schema", Reads, generate, ABOUT)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sampling {
    /// The endpoint's slug.
    pub(super) endpoint_slug: String,
    /// The language. Default: typescript.
    format: Option<PayloadSchemaFormat>,
    /// The root type's name. Default: made from the event.
    #[schemars(length(max = 100))]
    name: Option<String>,
    /// Only captures with this detectedEvent.
    event: Option<String>,
    /// Only this HTTP method.
    method: Option<String>,
    /// Only this path.
    path: Option<String>,
    /// These captures, in place of the newest.
    #[schemars(length(min = 1, max = 50))]
    request_ids: Option<Vec<String>>,
    /// How many of the newest to use. Default: 20.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Types {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'static str>,
    #[serde(flatten)]
    schema: RequestSchema,
}

async fn generate(account: Account, sampling: Sampling) -> Result<Types> {
    let requests = account.client.requests();
    let newest =
        ListRequestsOptions { limit: Some(SCANNED), kind: Some(RequestKind::Http), since: None };
    let captures = match &sampling.request_ids {
        Some(ids) => try_join_all(ids.iter().map(|id| requests.get(id))).await?,
        None => requests.list(&sampling.endpoint_slug, newest).await?,
    };
    sampling.infer(captures)
}

impl Sampling {
    fn takes(&self, request: &Request) -> bool {
        let is_named =
            |ids: &Vec<String>| ids.iter().any(|id| id.eq_ignore_ascii_case(&request.id));
        !request.is_email()
            && self.request_ids.as_ref().is_none_or(is_named)
            && (self.event.is_none() || self.event == request.detected_event)
            && self
                .method
                .as_ref()
                .is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && self.path.as_ref().is_none_or(|path| *path == request.path)
    }

    /// `captures` are the newest first.
    pub(super) fn infer(self, mut captures: Vec<Request>) -> Result<Types> {
        captures.retain(|request| self.takes(request));
        captures.truncate(self.limit.or(self.request_ids.map(|ids| ids.len())).unwrap_or(20));
        if captures.is_empty() {
            return Err(Error::invalid_input("No captured webhook matches")
                .with_hint("Send one first, or see what there is with list_requests"));
        }
        let mut events: Vec<_> =
            captures.iter().filter_map(|it| it.detected_event.clone()).collect();
        events.sort();
        events.dedup();
        let name =
            self.name.or_else(|| (events.len() == 1).then(|| format!("{} event", events[0])));
        let options = PayloadSchemaOptions { format: self.format, name };
        let types = Types {
            warning: (events.len() > 1)
                .then_some("These are several events merged. Pass event for one."),
            events,
            schema: generate_request_schema(&captures, &options)?,
        };
        // Code that was cut would look usable, and would not compile.
        if !output::fits(&serde_json::json!(types)) {
            return Err(Error::invalid_input("These types are too long for one result")
                .with_hint("Take fewer samples with event, path or limit, or use the SDK"));
        }
        Ok(types)
    }
}
