//! The functions that the official SDKs have for each provider, such as `verifyStripeSignature`.

use heck::ToSnakeCase;
use serde::Serialize;
use webhooks_cc::providers::Provider;

/// What a template needs to write one provider's functions.
#[derive(Serialize)]
pub struct Shortcut {
    id: &'static str,
    /// As in `isGitHubWebhook`, and in snake case.
    name: &'static str,
    pub snake_name: String,
    /// As in `verifyStandardWebhookSignature`, and in snake case; absent if it cannot be verified.
    verifier: Option<String>,
    pub snake_verifier: Option<String>,
    /// The positional parameters, in snake case.
    parameters: Vec<&'static str>,
    /// `(header, parameter)` for each header that is passed on its own.
    headers: Vec<(&'static str, &'static str)>,
    /// The parameter that holds the key.
    key: &'static str,
}

pub fn shortcuts() -> Vec<Shortcut> {
    Provider::all().iter().map(shortcut).collect()
}

fn shortcut(provider: &'static Provider) -> Shortcut {
    let (id, name) = (provider.id(), provider.name());
    // The official names and orders. A new provider needs no line here.
    let parameters = match id {
        "meta" => vec!["body", "signature_header", "app_secret"],
        "gitlab" | "telegram" => vec!["body", "token_header", "secret"],
        "twilio" => vec!["url", "body", "signature_header", "secret"],
        "square" => vec!["url", "body", "signature_header", "signature_key"],
        "hubspot" => vec!["method", "url", "body", "signature_header", "timestamp", "secret"],
        "mailgun" => vec!["body", "secret"],
        "adyen" => vec!["body", "hmac_key"],
        "paypal" => vec!["body", "headers", "webhook_id"],
        _ if provider.uses_public_key() => vec!["body", "headers", "public_key"],
        _ if id == "docusign" || provider.headers_read().len() == 1 => {
            vec!["body", "signature_header", "secret"]
        }
        _ => vec!["body", "headers", "secret"],
    };
    let is_header = |name: &&&str| name.ends_with("_header") || **name == "timestamp";
    let passed = parameters.iter().filter(is_header).copied();
    // `GitHub` is one word and `LemonSqueezy` two; only the id tells them apart, and not always.
    let snake_name = match id {
        "lemonsqueezy" | "standard-webhooks" => name.to_snake_case(),
        _ => id.to_snake_case(),
    };
    let (suffix, snake_suffix) =
        if id == "standard-webhooks" { ("Webhook", "_webhook") } else { ("", "") };
    Shortcut {
        id,
        name,
        verifier: provider.is_verifiable().then(|| format!("verify{name}{suffix}Signature")),
        snake_verifier: provider
            .is_verifiable()
            .then(|| format!("verify_{snake_name}{snake_suffix}_signature")),
        snake_name,
        headers: provider.headers_read().iter().copied().zip(passed).collect(),
        key: parameters[parameters.len() - 1],
        parameters,
    }
}
