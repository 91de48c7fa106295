//! Endpoints and captures as documents that a person can attach to a chat.

use futures_util::future::try_join_all;
use rmcp::{
    ErrorData,
    model::{
        ArgumentInfo, CompleteResult, CompletionInfo, ReadResourceResult, Resource,
        ResourceContents, ResourceTemplate,
    },
};
use serde_json::{Value, json};
use webhooks_cc::{Endpoint, Error, ErrorKind, ListRequestsOptions, Request, Result, WebhooksCC};

use crate::output::{self, Capture};

const JSON: &str = "application/json";
const OVERVIEW: &str = "webhooks://endpoints";
const RECENT: &str = "webhooks://endpoint/{slug}/recent";
const OVERVIEW_ENDPOINTS: usize = 25;
const RECENT_REQUESTS: u32 = 10;

pub(crate) async fn list(client: &WebhooksCC) -> Result<Vec<Resource>, ErrorData> {
    let overview = Resource::new(OVERVIEW, "endpoints-overview")
        .with_description("The newest endpoints, each with its last capture");
    let recent = endpoints(client).await.map_err(refusal)?.into_iter().map(|endpoint| {
        let uri = RECENT.replace("{slug}", &endpoint.slug);
        Resource::new(uri, endpoint.name.unwrap_or(endpoint.slug))
            .with_description("This endpoint's last captures")
    });
    Ok([overview].into_iter().chain(recent).map(|it| it.with_mime_type(JSON)).collect())
}

pub(crate) fn templates() -> Vec<ResourceTemplate> {
    [
        (RECENT, "endpoint-recent-requests", "An endpoint and its last 10 captures"),
        ("webhooks://request/{id}", "request-details", "One capture"),
    ]
    .map(|(uri, name, text)| {
        ResourceTemplate::new(uri, name).with_description(text).with_mime_type(JSON)
    })
    .into()
}

pub(crate) async fn read(client: &WebhooksCC, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let path: Vec<_> = uri.strip_prefix("webhooks://").unwrap_or_default().split('/').collect();
    let content = match path[..] {
        ["endpoints"] => overview(client).await,
        ["endpoint", slug, "recent"] => recent(client, slug).await,
        ["request", id] => client.requests().get(id).await.map(|it| json!(Capture::from(it))),
        _ => Err(Error::new(ErrorKind::NotFound, format!("Unknown resource: {uri}"))),
    };
    let text = format!("{:#}", output::shorten(content.map_err(refusal)?));
    Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type(JSON)]))
}

pub(crate) async fn complete(
    client: &WebhooksCC,
    typed: &ArgumentInfo,
) -> Result<CompleteResult, ErrorData> {
    if !matches!(typed.name.as_str(), "slug" | "endpointSlug") {
        return Ok(CompleteResult::default());
    }
    let start = typed.value.to_ascii_lowercase();
    let slugs = endpoints(client).await.map_err(refusal)?.into_iter().map(|it| it.slug);
    let slugs = slugs.filter(|slug| slug.starts_with(&start)).take(CompletionInfo::MAX_VALUES);
    let completion = CompletionInfo::new(slugs.collect());
    completion.map(CompleteResult::new).map_err(|cause| ErrorData::internal_error(cause, None))
}

/// Own and shared endpoints together, newest first.
async fn endpoints(client: &WebhooksCC) -> Result<Vec<Endpoint>> {
    let mut endpoints = client.endpoints().list(Default::default()).await?;
    endpoints.sort_by_key(|endpoint| std::cmp::Reverse(endpoint.created_at));
    Ok(endpoints)
}

async fn newest(client: &WebhooksCC, slug: &str, limit: u32) -> Result<Vec<Request>> {
    client
        .requests()
        .list(slug, ListRequestsOptions { limit: Some(limit), ..Default::default() })
        .await
}

async fn overview(client: &WebhooksCC) -> Result<Value> {
    let all = endpoints(client).await?;
    let shown =
        try_join_all(all.iter().take(OVERVIEW_ENDPOINTS).map(|it| with_last_request(client, it)));
    let truncated = all.len() > OVERVIEW_ENDPOINTS;
    Ok(json!({ "endpoints": shown.await?, "total": all.len(), "truncated": truncated }))
}

async fn with_last_request(client: &WebhooksCC, endpoint: &Endpoint) -> Result<Value> {
    let mut entry = json!(endpoint);
    entry["lastRequest"] =
        json!(newest(client, &endpoint.slug, 1).await?.pop().map(|last| json!({
            "id": last.id,
            "method": last.method,
            "path": last.path,
            "receivedAt": last.received_at,
            "contentType": last.content_type,
        })));
    Ok(entry)
}

async fn recent(client: &WebhooksCC, slug: &str) -> Result<Value> {
    let (endpoint, requests) =
        tokio::try_join!(client.endpoints().get(slug), newest(client, slug, RECENT_REQUESTS))?;
    Ok(json!({ "endpoint": endpoint, "requests": Capture::all(requests) }))
}

fn refusal(error: Error) -> ErrorData {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::InvalidInput => {
            ErrorData::resource_not_found(error.to_string(), None)
        }
        _ => ErrorData::internal_error(error.to_string(), None),
    }
}
