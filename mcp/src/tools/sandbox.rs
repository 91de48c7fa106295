//! The tools that need no account. They take the arguments of their namesakes, so that an agent
//! whose tools are swapped goes on as before.

use schemars::JsonSchema;
use serde::Serialize;
use webhooks_cc::{
    Error, ListEndpointsOptions, Request, RequestKind, Result, SandboxEndpoint, WaitOptions,
    sandbox::SandboxListOptions,
};

use super::{
    Effect::*,
    OneEndpoint, Tool,
    endpoints::Create,
    payload_types::{self, Sampling, Types},
    requests::{ABOUT_GET, ABOUT_LIST, ABOUT_WAIT, List, OneRequest, Wait},
};
use crate::{
    output::Capture,
    session::{Session, is_without_sandbox},
};

pub(super) fn tools() -> Vec<Tool<Session>> {
    vec![
        Tool::new(
            "create_endpoint",
            Adds,
            create,
            "Create a URL that captures webhooks, with no key or sign-up. Give no arguments: in \
             the sandbox an endpoint only captures, and lasts up to 24 hours.",
        ),
        Tool::new("list_endpoints", Reads, list, "List the sandbox's endpoints, newest first."),
        Tool::new(
            "get_endpoint",
            Reads,
            get,
            "Get an endpoint's URL, and how much of the sandbox is spent.",
        ),
        Tool::new(
            "delete_endpoint",
            Changes,
            delete,
            "Delete an endpoint and its captures, which makes room for another.",
        ),
        Tool::new("list_requests", Reads, list_requests, ABOUT_LIST),
        Tool::new("get_request", Reads, get_request, ABOUT_GET),
        Tool::new("wait_for_request", Reads, wait, ABOUT_WAIT),
        Tool::new("generate_payload_schema", Reads, schema, payload_types::ABOUT),
    ]
}

fn needs_account(what: &str) -> Error {
    Error::invalid_input(format!("A sandbox has no {what}"))
        .with_hint("Leave that out, or call connect_account")
}

async fn create(session: Session, Create { options, signing }: Create) -> Result<SandboxEndpoint> {
    if options.mock_response.is_some()
        || options.response_rules.is_some()
        || options.notification_url.is_some()
        || signing.is_given()
    {
        return Err(needs_account("mock responses, rules, notifications or signature checks"));
    }
    // A saved sandbox can turn out to have ended, and then a new one takes its place.
    let mut made = match open_and_create(&session).await {
        Err(error) if is_without_sandbox(&error) => open_and_create(&session).await,
        outcome => outcome,
    }?;
    if options.name.is_some() || options.expires_in.is_some() {
        let note = "A sandbox ignores name and expiresIn. The endpoint ends with the sandbox.";
        made.endpoint.extra.insert("note".into(), note.into());
    }
    Ok(made)
}

async fn open_and_create(session: &Session) -> Result<SandboxEndpoint> {
    session.open_sandbox().await?;
    session.in_sandbox(|it| async move { it.endpoints().create().await }).await
}

async fn list(session: Session, input: ListEndpointsOptions) -> Result<Vec<SandboxEndpoint>> {
    if input.team.is_some() {
        return Err(needs_account("teams"));
    }
    match session.in_sandbox(|it| async move { it.endpoints().list().await }).await {
        Err(error) if is_without_sandbox(&error) => Ok(Vec::new()),
        outcome => outcome,
    }
}

async fn get(session: Session, input: OneEndpoint) -> Result<SandboxEndpoint> {
    session.in_sandbox(|it| async move { it.endpoints().get(&input.slug).await }).await
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    deleted: String,
}

async fn delete(session: Session, OneEndpoint { slug }: OneEndpoint) -> Result<Deleted> {
    let deleted = slug.clone();
    session.in_sandbox(|it| async move { it.endpoints().delete(&slug).await }).await?;
    Ok(Deleted { deleted })
}

async fn captures(
    session: &Session,
    slug: &str,
    options: SandboxListOptions,
) -> Result<Vec<Request>> {
    session.in_sandbox(|it| async move { it.requests().list(slug, options).await }).await
}

async fn list_requests(session: Session, input: List) -> Result<Vec<Capture>> {
    let options = SandboxListOptions { since: input.since, limit: Some(input.limit()) };
    let mut requests = captures(&session, &input.endpoint_slug, options).await?;
    requests
        .retain(|it| input.kind.is_none_or(|kind| it.is_email() == (kind == RequestKind::Email)));
    Ok(Capture::all(requests))
}

async fn get_request(session: Session, input: OneRequest) -> Result<Capture> {
    let request =
        session.in_sandbox(|it| async move { it.requests().get(&input.request_id).await });
    request.await.map(Capture::from)
}

async fn wait(session: Session, input: Wait) -> Result<Capture> {
    let options =
        WaitOptions { since: input.since, ..super::wait(input.timeout, input.poll_interval) };
    let slug = &input.endpoint_slug;
    let request =
        session.in_sandbox(|it| async move { it.requests().wait_for(slug, options).await });
    request.await.map(Capture::from)
}

async fn schema(session: Session, input: Sampling) -> Result<Types> {
    let all = captures(&session, &input.endpoint_slug, SandboxListOptions::default()).await?;
    input.infer(all)
}
