//! Destinations, and the deliveries to them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use webhooks_cc::{
    Error, Result, Secret,
    forwarding::{
        ConfigureForwardingOptions, DeliveryLogEntry, DeliverySummary, Destination,
        DestinationInput, DestinationPreview, DestinationTestResult, ForwardingDelivery,
        ListDeliveriesOptions, ListDestinationsOptions, PreviewDestinationOptions,
        RedeliverOptions, TestDestinationOptions, TestForwardingOptions,
    },
};

use super::{Account, Effect::*, Tool};

const DEFAULT_DELIVERIES: u32 = 20;

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new(
            "list_destinations",
            Reads,
            list,
            "List the URLs to which an endpoint's captures are delivered, with 24-hour counts.",
        ),
        Tool::new(
            "add_destination",
            MayCallOut,
            add,
            "Have the server deliver an endpoint's captures to a URL, signed and with retries. \
             Needs url. Try the settings with preview_destination first.",
        ),
        Tool::new(
            "update_destination",
            MayCallOut,
            update,
            "Change a destination. What you leave out stays, and null clears.",
        ),
        Tool::new(
            "remove_destination",
            Changes,
            remove,
            "Remove a destination. The deliveries that wait for it fail.",
        ),
        Tool::new(
            "preview_destination",
            Reads,
            preview,
            "Show whether a capture passes a destination's filter, and the request that would go \
             out. Needs destinationId or destination.url. Sends and saves nothing.",
        ),
        Tool::new(
            "configure_forwarding",
            MayCallOut,
            configure,
            "Change the endpoint's primary destination. To start forwarding, give url and enabled.",
        ),
        Tool::new(
            "get_forwarding_secret",
            Changes,
            secret,
            "Get the secret with which a receiver verifies deliveries, or replace it.",
        ),
        Tool::new(
            "test_forwarding",
            MayCallOut,
            test,
            "Send one delivery now, whatever the filter says, and show the answer. It is not logged.",
        ),
        Tool::new(
            "list_deliveries",
            Reads,
            deliveries,
            "Show an endpoint's delivery log, newest first, or every try for one capture.",
        ),
        Tool::new(
            "redeliver",
            MayCallOut,
            redeliver,
            "Queue one capture again, or all of an endpoint's failed deliveries.",
        ),
    ]
}

/// Some arguments, and the endpoint that they are about.
#[derive(Deserialize, JsonSchema)]
struct At<T> {
    /// The endpoint's slug.
    slug: String,
    #[serde(flatten)]
    rest: T,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct One {
    /// The destination's id.
    destination_id: String,
}

async fn list(account: Account, input: At<ListDestinationsOptions>) -> Result<Vec<Destination>> {
    let options = ListDestinationsOptions { summary: input.rest.summary.or(Some(true)) };
    account.client.destinations().list(&input.slug, options).await
}

async fn add(account: Account, input: At<DestinationInput>) -> Result<Destination> {
    account.client.destinations().create(&input.slug, input.rest).await
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    #[serde(flatten)]
    which: One,
    #[serde(flatten)]
    settings: DestinationInput,
}

async fn update(account: Account, At { slug, rest }: At<Update>) -> Result<Destination> {
    account.client.destinations().update(&slug, &rest.which.destination_id, rest.settings).await
}

async fn remove(account: Account, At { slug, rest }: At<One>) -> Result<String> {
    account.client.destinations().delete(&slug, &rest.destination_id).await?;
    Ok(format!("Destination {} removed.", rest.destination_id))
}

async fn preview(
    account: Account,
    input: At<PreviewDestinationOptions>,
) -> Result<DestinationPreview> {
    account.client.destinations().preview(&input.slug, input.rest).await
}

async fn configure(
    account: Account,
    input: At<ConfigureForwardingOptions>,
) -> Result<Map<String, Value>> {
    let endpoint = json!(account.client.forwarding().configure(&input.slug, input.rest).await?);
    let is_shown =
        |key: &str| key.starts_with("forward") || ["slug", "hasForwardSecret"].contains(&key);
    let members = endpoint.as_object().into_iter().flatten().filter(|(key, _)| is_shown(key));
    Ok(members.map(|(key, value)| (key.clone(), value.clone())).collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WhichSecret {
    /// The destination's id. Default: the primary destination.
    destination_id: Option<String>,
    /// Whether to replace the secret. Receivers with the old one then refuse deliveries.
    #[serde(default)]
    rotate: bool,
}

#[derive(Serialize, JsonSchema)]
struct SigningSecret {
    secret: Secret,
    rotated: bool,
}

async fn secret(account: Account, At { slug, rest }: At<WhichSecret>) -> Result<SigningSecret> {
    let (destinations, forwarding) = (account.client.destinations(), account.client.forwarding());
    let secret = match (&rest.destination_id, rest.rotate) {
        (Some(id), true) => destinations.rotate_secret(&slug, id).await,
        (Some(id), false) => destinations.secret(&slug, id).await,
        (None, true) => forwarding.rotate_secret(&slug).await,
        (None, false) => forwarding.secret(&slug).await,
    };
    Ok(SigningSecret { secret: secret?, rotated: rest.rotate })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Test {
    /// The destination's id. Default: the primary destination.
    destination_id: Option<String>,
    #[serde(flatten)]
    options: TestDestinationOptions,
}

async fn test(account: Account, At { slug, rest }: At<Test>) -> Result<DestinationTestResult> {
    match (rest.destination_id, rest.options) {
        (Some(id), options) => account.client.destinations().test(&slug, &id, options).await,
        (None, TestDestinationOptions { kind, request_id: None }) => {
            account.client.forwarding().test(&slug, TestForwardingOptions { kind }).await
        }
        _ => Err(Error::invalid_input("requestId needs a destinationId")
            .with_hint("Find it with list_destinations")),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scope {
    /// The endpoint's slug. Give this or requestId.
    endpoint_slug: Option<String>,
    /// The id of one capture.
    request_id: Option<String>,
    /// Only for this destination.
    destination_id: Option<String>,
}

fn one_scope() -> Error {
    Error::invalid_input("Give exactly one of endpointSlug and requestId")
}

#[derive(Deserialize, JsonSchema)]
struct ListDeliveries {
    #[serde(flatten)]
    scope: Scope,
    /// How many of an endpoint's. Default: 20.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    /// One of all (the default), pending, failed and skipped.
    status: Option<String>,
    /// The nextCursor of the page before.
    before: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Deliveries {
    Log { summary: DeliverySummary, deliveries: Vec<DeliveryLogEntry>, next_cursor: Option<String> },
    OfCapture(Vec<ForwardingDelivery>),
}

async fn deliveries(account: Account, input: ListDeliveries) -> Result<Deliveries> {
    let ListDeliveries { scope, limit, status, before } = input;
    let (forwarding, destination_id) = (account.client.forwarding(), scope.destination_id);
    match (scope.endpoint_slug, scope.request_id) {
        (Some(slug), None) => {
            let limit = limit.unwrap_or(DEFAULT_DELIVERIES);
            let options =
                ListDeliveriesOptions { limit: Some(limit), status, before, destination_id };
            let deliveries = forwarding.deliveries(&slug, options).await?;
            let next_cursor = deliveries.get(limit as usize - 1).and_then(|it| it.cursor.clone());
            Ok(Deliveries::Log {
                summary: forwarding.summary(&slug).await?,
                deliveries,
                next_cursor,
            })
        }
        (None, Some(id)) => {
            let mut found = forwarding.request_deliveries(&id).await?;
            found.retain(|ForwardingDelivery { state, .. }| {
                let goes_to = state.destination.as_ref().map(|it| &it.id);
                destination_id.as_ref().is_none_or(|id| goes_to == Some(id))
                    && status.as_deref().is_none_or(|it| it == "all" || it == state.status.as_str())
            });
            Ok(Deliveries::OfCapture(found))
        }
        _ => Err(one_scope()),
    }
}

async fn redeliver(account: Account, scope: Scope) -> Result<Value> {
    let forwarding = account.client.forwarding();
    let options = RedeliverOptions { destination_id: scope.destination_id };
    match (scope.endpoint_slug, scope.request_id) {
        (Some(slug), None) => Ok(json!(forwarding.redeliver_failed(&slug, options).await?)),
        (None, Some(id)) => Ok(json!(forwarding.redeliver(&id, options).await?)),
        _ => Err(one_scope()),
    }
}
