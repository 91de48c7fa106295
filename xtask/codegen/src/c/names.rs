//! C's names, and which types are common enough to have their own.

use heck::ToSnakeCase;

use crate::model::{Api, Operation, Role};

/// Classes and types whose name in C is not simply their own.
const TYPES: &[(&str, &str)] = &[
    ("WebhooksCC", "client"),
    ("SandboxClient", "sandbox"),
    ("PendingConnection", "connection"),
    ("AgentCredentialStore", "credential_store"),
    ("WebhookFlowBuilder", "flow"),
    ("UsageInfo", "usage"),
    ("EmailCapture", "email"),
];

/// Operations, by path, without `whk_`.
const OPERATIONS: &[(&str, &str)] = &[
    ("WebhooksCC.sandbox", "sandbox_open"),
    ("WebhooksCC.connect", "connect"),
    ("LocalServer.new", "local_server_start"),
];

/// Modules whose functions and constants carry the module's name.
const PREFIXED: &[&str] = &["agent", "aauth"];

/// The results that have accessors. Any other is JSON text.
pub const VIEWS: &[&str] = &[
    "Request",
    "RequestPage",
    "Endpoint",
    "SandboxEndpoint",
    "ClaimAttempt",
    "UsageInfo",
    "EmailCapture",
    "EmailExtracts",
    "SignatureCheck",
    "BuiltRequest",
    "DetectedWebhook",
    "RelayedRequestInfo",
];

/// Results whose type and accessors are written by hand.
pub const NATIVE_VIEWS: &[&str] = &["Response"];

/// Structs inside options that are C structs too. So is any that holds functions.
pub const NESTED_OPTIONS: &[&str] = &["RetryOptions", "MockResponse"];

const RESERVED: &str = "auto bool call cancel case char class const default delete double enum \
    float fn for if in int long loop match mod move namespace new operator out override private \
    public ref register self short signed static struct switch template this type union unsigned use";

fn lookup(table: &[(&str, &str)], key: &str) -> Option<String> {
    table.iter().find(|(name, _)| *name == key).map(|(_, value)| (*value).to_owned())
}

/// A class or a type, without `whk_`.
pub fn stem(name: &str) -> String {
    lookup(TYPES, name).unwrap_or_else(|| name.to_snake_case())
}

pub fn operation(api: &Api, row: &Operation) -> String {
    let name = lookup(OPERATIONS, row.path).unwrap_or_else(|| {
        let is_class = api.classes.iter().any(|class| class.name == row.owner);
        let owner = (is_class || PREFIXED.contains(&&*row.owner)).then(|| stem(&row.owner));
        let name = row.overrides.get("c").unwrap_or(&row.name);
        let rest = row.namespace.iter().map(String::as_str).chain([name]);
        let parts: Vec<_> = owner.into_iter().chain(rest.map(str::to_snake_case)).collect();
        parts.join("_")
    });
    let name = format!("whk_{name}");
    if row.role == Role::Constant { name.to_uppercase() } else { name }
}

/// A parameter or a member, which must be no keyword of C, C++ or Rust.
pub fn local(name: &str) -> String {
    let name = name.to_snake_case();
    match name.as_str() {
        "match" => "matcher".into(),
        _ if RESERVED.split_whitespace().any(|word| word == name) => format!("{name}_name"),
        _ => name,
    }
}
