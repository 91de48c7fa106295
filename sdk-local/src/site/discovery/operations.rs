//! The operations of the API, for `openapi.yaml` and `/docs/api`. A new route needs a row here.
//!
//! Most bodies are the SDK's own types. The structs below describe those that a route reads
//! member by member.
#![expect(dead_code, reason = "only the schemas of these structs are used")]

use schemars::JsonSchema;
use serde_json::{Map, Value};
use webhooks_cc::{
    Endpoint, MockResponse, PreviewResponseOptions, Request, RequestKind, ResponseRule,
    SandboxEndpoint, Timestamp, UpdateEndpointOptions, UsageInfo,
    email::{RenderEmailOptions, RenderedEmail, SendTestEmailResult},
    forwarding::{
        DeliveryLogEntry, DeliverySummary, Destination, DestinationInput, DestinationPreview,
        DestinationTestResult, ForwardingDelivery, PreviewDestinationOptions, RedeliverOptions,
        Redeliveries, Redelivery, TestDestinationOptions, TestForwardingOptions,
    },
    requests::{RequestPage, SortOrder},
    rules::ResponsePreview,
    sandbox::SandboxOverview,
    teams::{Team, TeamInvite, TeamMembers},
};

use super::openapi::Operation as Op;

/// An object that `/auth.md` explains.
type Object = Map<String, Value>;

pub(super) fn all() -> Vec<Op> {
    [getting_in(), sandbox(), endpoints(), requests(), destinations(), deliveries(), teams()]
        .into_iter()
        .flatten()
        .collect()
}

fn getting_in() -> Vec<Op> {
    vec![
        Op::new("POST /api/agent/identity/challenge", "Get a proof-of-work challenge")
            .open()
            .gives::<Object>(),
        Op::new("POST /api/agent/identity", "Register an agent")
            .open()
            .takes::<NewAgent>()
            .gives::<Object>(),
        Op::new("POST /api/agent/identity/claim", "Get a link and a code for a person")
            .open()
            .takes::<NewClaim>()
            .gives::<Object>(),
        Op::new("POST /api/oauth2/register", "Register an OAuth client")
            .open()
            .takes::<NewClient>()
            .status(201)
            .gives::<Object>(),
        Op::new("POST /api/oauth2/token", "Get an access token")
            .open()
            .takes::<Grant>()
            .gives::<Object>(),
        Op::new("POST /api/oauth2/revoke", "Revoke a token").open().takes::<Revocation>(),
        Op::new("POST /api/agent/event/notify", "Take an identity provider's revocation")
            .open()
            .status(202),
        Op::new("POST /api/auth/device-code", "Start a device login").open().gives::<Object>(),
        Op::new("GET /api/auth/device-poll", "See whether a person has approved it")
            .open()
            .query::<String>("code")
            .gives::<Object>(),
        Op::new("POST /api/auth/device-claim", "Collect its API key")
            .open()
            .takes::<DeviceClaim>()
            .gives::<Object>(),
    ]
}

fn sandbox() -> Vec<Op> {
    vec![
        Op::new("POST /api/agent/sandbox/endpoints", "Create a sandbox endpoint")
            .status(201)
            .gives::<SandboxEndpoint>(),
        Op::new("GET /api/agent/sandbox/endpoints", "List the sandbox's endpoints")
            .gives::<SandboxOverview>(),
        Op::new("GET /api/agent/sandbox/endpoints/{slug}", "Get a sandbox endpoint")
            .gives::<SandboxEndpoint>(),
        Op::new("DELETE /api/agent/sandbox/endpoints/{slug}", "Delete a sandbox endpoint")
            .status(204),
        Op::new("GET /api/agent/sandbox/endpoints/{slug}/requests", "List its captures")
            .query::<u64>("since limit")
            .gives::<Vec<Request>>(),
        Op::new("GET /api/agent/sandbox/requests/{id}", "Get a sandbox capture").gives::<Request>(),
    ]
}

fn endpoints() -> Vec<Op> {
    vec![
        Op::new("POST /api/endpoints", "Create an endpoint")
            .takes::<NewEndpoint>()
            .gives::<Endpoint>(),
        Op::new("GET /api/endpoints", "List own and shared endpoints").gives::<EndpointGroups>(),
        Op::new("GET /api/endpoints/{slug}", "Get an endpoint").gives::<Endpoint>(),
        Op::new("PATCH /api/endpoints/{slug}", "Change settings; null clears one")
            .takes::<UpdateEndpointOptions>()
            .gives::<Endpoint>(),
        Op::new("DELETE /api/endpoints/{slug}", "Delete an endpoint and its captures").status(204),
        Op::new("POST /api/endpoints/{slug}/responses/preview", "Preview the answer to a capture")
            .takes::<PreviewResponseOptions>()
            .gives::<ResponsePreview>(),
        Op::new("GET /api/usage", "Show how much of the quota is spent").gives::<UsageInfo>(),
    ]
}

fn requests() -> Vec<Op> {
    let listing =
        |op: Op| op.query::<u64>("limit").query::<RequestKind>("kind").query::<bool>("extracts");
    let search = |op: Op| {
        op.query::<String>("slug method q").query::<RequestKind>("kind").query::<u64>("from to")
    };
    vec![
        listing(Op::new("GET /api/endpoints/{slug}/requests", "List captures, newest first"))
            .query::<u64>("since")
            .gives::<Vec<Request>>(),
        listing(Op::new("GET /api/endpoints/{slug}/requests/paginated", "Get a page of captures"))
            .query::<String>("cursor")
            .gives::<RequestPage>(),
        Op::new("DELETE /api/endpoints/{slug}/requests", "Delete captures")
            .query::<u64>("before")
            .status(204),
        Op::new("GET /api/requests/{id}", "Get a capture")
            .query::<bool>("extracts")
            .gives::<Request>(),
        Op::new("POST /api/requests/{id}/render", "Turn a mail into a webhook")
            .takes::<RenderEmailOptions>()
            .gives::<RenderedEmail>(),
        Op::new("POST /api/send-test-email", "Capture a sample mail")
            .takes::<TestEmail>()
            .gives::<SendTestEmailResult>(),
        Op::new("GET /api/stream/{slug}", "Follow captures as server-sent events")
            .query::<u64>("since")
            .streams(),
        search(Op::new("GET /api/search/requests", "Search all captures"))
            .query::<u64>("limit offset")
            .query::<SortOrder>("order")
            .gives::<Vec<Request>>(),
        search(Op::new("GET /api/search/requests/count", "Count what a search would find"))
            .gives::<Count>(),
    ]
}

fn destinations() -> Vec<Op> {
    vec![
        Op::new("GET /api/endpoints/{slug}/destinations", "List destinations, by position")
            .query::<bool>("summary")
            .gives::<Vec<Destination>>(),
        Op::new("POST /api/endpoints/{slug}/destinations", "Add a destination")
            .takes::<DestinationInput>()
            .status(201)
            .gives::<Destination>(),
        Op::new("PUT /api/endpoints/{slug}/destinations/order", "Put them in another order")
            .takes::<Order>()
            .gives::<Vec<Destination>>(),
        Op::new("POST /api/endpoints/{slug}/destinations/preview", "Preview a delivery")
            .takes::<PreviewDestinationOptions>()
            .gives::<DestinationPreview>(),
        Op::new("GET /api/endpoints/{slug}/destinations/{id}", "Get a destination")
            .gives::<Destination>(),
        Op::new("PATCH /api/endpoints/{slug}/destinations/{id}", "Change a destination")
            .takes::<DestinationInput>()
            .gives::<Destination>(),
        Op::new("DELETE /api/endpoints/{slug}/destinations/{id}", "Remove a destination")
            .gives::<Object>(),
        Op::new("GET /api/endpoints/{slug}/destinations/{id}/secret", "Get its signing secret")
            .gives::<SigningSecret>(),
        Op::new("POST /api/endpoints/{slug}/destinations/{id}/secret", "Replace that secret")
            .gives::<SigningSecret>(),
        Op::new("POST /api/endpoints/{slug}/destinations/{id}/test", "Send it one delivery")
            .takes::<TestDestinationOptions>()
            .gives::<DestinationTestResult>(),
        Op::new("GET /api/endpoints/{slug}/forwarding", "Get the secret of forwardUrl")
            .gives::<SigningSecret>(),
        Op::new("POST /api/endpoints/{slug}/forwarding", "Replace the secret of forwardUrl")
            .gives::<SigningSecret>(),
        Op::new("POST /api/endpoints/{slug}/forwarding/test", "Send one delivery to forwardUrl")
            .takes::<TestForwardingOptions>()
            .gives::<DestinationTestResult>(),
    ]
}

fn deliveries() -> Vec<Op> {
    vec![
        Op::new("GET /api/endpoints/{slug}/deliveries", "List deliveries, newest first")
            .query::<u64>("limit")
            .query::<String>("status before destination")
            .gives::<Vec<DeliveryLogEntry>>(),
        Op::new("GET /api/endpoints/{slug}/deliveries/summary", "Count deliveries")
            .gives::<DeliverySummary>(),
        Op::new("POST /api/endpoints/{slug}/deliveries/redeliver-failed", "Queue failures again")
            .query::<String>("destination")
            .gives::<Redeliveries>(),
        Op::new("GET /api/requests/{id}/deliveries", "List a capture's deliveries and their tries")
            .gives::<Vec<ForwardingDelivery>>(),
        Op::new("POST /api/requests/{id}/deliveries", "Queue a capture again")
            .takes::<RedeliverOptions>()
            .gives::<Redelivery>(),
    ]
}

fn teams() -> Vec<Op> {
    vec![
        Op::new("GET /api/teams", "List the account's teams").gives::<Vec<Team>>(),
        Op::new("POST /api/teams", "Create a team").takes::<NewTeam>().gives::<Team>(),
        Op::new("GET /api/teams/{team}/members", "List members and open invitations")
            .gives::<TeamMembers>(),
        Op::new("POST /api/teams/{team}/endpoints", "Share an endpoint")
            .takes::<Share>()
            .gives::<Object>(),
        Op::new("DELETE /api/teams/{team}/endpoints/{endpoint}", "Take an endpoint back")
            .status(204),
        Op::new("POST /api/teams/{team}/invite", "Invite a person")
            .takes::<NewInvite>()
            .gives::<TeamInvite>(),
        Op::new("GET /api/invites", "List the invitations received").gives::<Vec<TeamInvite>>(),
        Op::new("POST /api/invites/{id}/accept", "Join the team").gives::<Object>(),
        Op::new("POST /api/invites/{id}/decline", "Turn the invitation down").gives::<Object>(),
    ]
}

#[derive(JsonSchema)]
pub(super) struct Refusal {
    /// A code on the agent and OAuth routes. Elsewhere it may be a sentence: decide by status.
    error: String,
    error_description: Option<String>,
}

#[derive(JsonSchema)]
struct NewAgent {
    /// `anonymous`, with `proof_of_work`, or `service_auth`, with `login_hint`.
    r#type: String,
    client_name: Option<String>,
    proof_of_work: Option<Proof>,
    /// The address of the person to ask.
    login_hint: Option<String>,
}

#[derive(JsonSchema)]
struct Proof {
    challenge: String,
    nonces: Vec<String>,
}

#[derive(JsonSchema)]
struct NewClaim {
    claim_token: String,
    email: Option<String>,
}

#[derive(JsonSchema)]
struct NewClient {
    redirect_uris: Vec<String>,
    client_name: Option<String>,
    client_uri: Option<String>,
}

/// A form is taken too. The authorization server's metadata lists the grant types.
#[derive(JsonSchema)]
struct Grant {
    grant_type: String,
    assertion: Option<String>,
    claim_token: Option<String>,
    client_id: Option<String>,
    code: Option<String>,
    code_verifier: Option<String>,
    redirect_uri: Option<String>,
    refresh_token: Option<String>,
    resource: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct DeviceClaim {
    device_code: String,
}

#[derive(JsonSchema)]
struct Revocation {
    token: String,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct NewEndpoint {
    name: Option<String>,
    /// It then lasts 12 hours, unless `expiresAt` says otherwise.
    is_ephemeral: Option<bool>,
    expires_at: Option<Timestamp>,
    mock_response: Option<MockResponse>,
    response_rules: Option<Vec<ResponseRule>>,
    notification_url: Option<String>,
}

#[derive(JsonSchema)]
struct EndpointGroups {
    owned: Vec<Endpoint>,
    shared: Vec<Endpoint>,
}

#[derive(JsonSchema)]
struct Order {
    ids: Vec<String>,
}

#[derive(JsonSchema)]
struct SigningSecret {
    secret: String,
}

#[derive(JsonSchema)]
struct Count {
    count: u64,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Share {
    endpoint_id: String,
}

#[derive(JsonSchema)]
struct NewInvite {
    email: String,
}

#[derive(JsonSchema)]
struct NewTeam {
    name: String,
}

#[derive(JsonSchema)]
struct TestEmail {
    slug: String,
    /// What follows the `+` in the recipient.
    tag: Option<String>,
}
