//! Go's spelling, and the places where the official Go SDK departs from the rules.

use heck::{ToSnakeCase, ToUpperCamelCase};

/// The packages of modules and of single rows. Everything else is in the root package.
const PACKAGES: &[(&str, &str)] = &[
    ("agent", "agent"),
    ("credentials", "credentials"),
    ("credentials.AGENT_FILE_ENV", ""),
    ("verify", "verify"),
    ("aauth", "aauth"),
];

/// Operations, by path. `Type.Name` is a method that is written by hand.
const OPERATIONS: &[(&str, &str)] = &[
    ("WebhooksCC.new", "New"),
    ("WebhooksCC.sandbox", "NewSandbox"),
    ("WebhooksCC.requests.listPaginated", "ListPage"),
    ("WebhooksCC.requests.iterate", "All"),
    ("WebhooksCC.withIdentityAssertion", "ConnectWithIdentityAssertion"),
    ("SandboxClient.resume", "ResumeSandbox"),
    ("PendingConnection.restart", "NewCode"),
    ("agent.solveChallenge", "Solve"),
    ("agent.waitForClaim", "Client.WaitForClaim"),
    ("testing.captureDuring", "Client.CaptureDuring"),
];

/// Operations that return no `error`.
pub const CANNOT_FAIL: &[&str] = &[
    "credentials.agentCredentialsPath",
    "credentials.normalizeIssuer",
    "WebhooksCC.flow",
    "LocalServer.now",
    "LocalServer.calls",
];

const TYPES: &[(&str, &str)] = &[
    ("ListRequestsOptions", "ListOptions"),
    ("ClearRequestsOptions", "ClearOptions"),
    ("UsageInfo", "Usage"),
    ("WebhookFlowBuilder", "Flow"),
    ("Condition", "ResponseRuleCondition"),
    ("AgentAuthDiscovery", "Discovery"),
];

/// Types that Go does not show. An operation whose options are here takes none, or takes them in
/// another way: as functional options, or from an `agent.Client`.
pub const HIDDEN: &[&str] = &[
    "ClientOptions",
    "AgentOptions",
    "WaitForClaimOptions",
    "ClaimWaitOptions",
    "ListEndpointsOptions",
    "SendTestEmailOptions",
    "CredentialsFile",
    "SandboxBudget",
    "RateLimit",
];

/// Fields, as `Type.jsonName`, with their name, type and `wire` tag. An empty one keeps the rule's,
/// and the name `-` leaves the field out.
const FIELDS: &[(&str, [&str; 3])] = &[
    ("Request.id", ["", "", "alias=_id"]),
    ("Request.headers", ["", "Headers", ""]),
    ("CreateEndpointOptions.ephemeral", ["", "bool", ""]),
    ("CaptureOptions.ephemeral", ["", "bool", ""]),
    ("Destination.retrySeconds", ["Retry", "time.Duration", "seconds"]),
    ("Destination.throttleSeconds", ["Throttle", "time.Duration", "seconds"]),
    ("Destination.delaySeconds", ["Delay", "time.Duration", "seconds"]),
    ("DestinationInput.bodyTemplate", ["", "", "text"]),
    ("DestinationInput.retrySeconds", ["Retry", "Field[time.Duration]", "seconds"]),
    ("DestinationInput.throttleSeconds", ["Throttle", "Field[time.Duration]", "seconds"]),
    ("DestinationInput.delaySeconds", ["Delay", "Field[time.Duration]", "seconds"]),
    ("ConfigureForwardingOptions.retrySeconds", ["Retry", "Field[time.Duration]", "seconds"]),
    ("SearchOptions.q", ["Query", "", ""]),
    ("SubscribeOptions.reconnect", ["", "bool", ""]),
    ("SubscribeOptions.calledAt", ["-", "", ""]),
];

/// What the constants of an enum start with, where it is not the enum's name.
const CONSTANTS: &[(&str, &str)] = &[
    ("RequestKind", "Kind"),
    ("DestinationFormat", "Format"),
    ("DeliveryStatus", "Delivery"),
    ("ClaimStatus", "Status"),
    ("SlotName", "Slot"),
    ("SortOrder", "Order"),
];

const SPELLINGS: &str = "API CA DKIM DMARC DNS HAR HMAC HTML HTTP ID IDs IP JSON JWK JWKS JWT PEM \
    SMTP SPF SSE TLS TTL URI URL URLs UUID AAuth CloudMailin DocuSign GitHub GitLab HubSpot PayPal \
    SendGrid WorkOS TypeScript";

const RESERVED: &str = "break case chan const context continue ctx default defer else for func go \
    if import interface iter json map native opts package range return select struct switch time \
    type var wire";

fn lookup<T: Copy>(table: &[(&str, T)], key: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
}

/// The folder of a module's package; empty for the root.
pub fn package(module: &str) -> &'static str {
    lookup(PACKAGES, module).unwrap_or_default()
}

pub fn package_of_row(path: &str) -> Option<&'static str> {
    lookup(PACKAGES, path)
}

pub fn operation(path: &str) -> Option<&'static str> {
    lookup(OPERATIONS, path)
}

pub fn of_type(name: &str) -> String {
    lookup(TYPES, name).map_or_else(|| exported(name), str::to_owned)
}

pub fn field(owner: &str, name: &str) -> [Option<&'static str>; 3] {
    let parts = lookup(FIELDS, &format!("{owner}.{name}")).unwrap_or_default();
    parts.map(|part| Some(part).filter(|part| !part.is_empty()))
}

pub fn variant(owner: &str, value: &str) -> String {
    lookup(CONSTANTS, owner).map_or_else(|| of_type(owner), str::to_owned) + &exported(value)
}

/// `baseUrl` as `BaseURL`.
pub fn exported(name: &str) -> String {
    let spell = |word: &str| {
        let known = SPELLINGS.split_whitespace().find(|known| known.eq_ignore_ascii_case(word));
        known.map_or_else(|| word.to_upper_camel_case(), str::to_owned)
    };
    name.to_snake_case().split('_').map(spell).collect()
}

/// `base_url` as `baseURL`.
pub fn local(name: &str) -> String {
    let name = name.to_snake_case();
    match name.split_once('_') {
        Some((first, rest)) => format!("{first}{}", exported(rest)),
        None if RESERVED.split_whitespace().any(|word| word == name) => format!("{name}Value"),
        None => name,
    }
}
