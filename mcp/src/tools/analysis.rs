//! Looking into captures: differences, fields and signatures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use webhooks_cc::{
    Error, Request, Result, Secret,
    inspect::{DiffRequestsOptions, DiffResult, diff_requests, extract_json_field},
    providers::{Provider, VerifyOptions},
};

use super::{Account, Effect::*, Tool};

pub(super) fn tools() -> Vec<Tool<Account>> {
    vec![
        Tool::new(
            "compare_requests",
            Reads,
            compare,
            "Show how two captures differ. JSON bodies are compared by value.",
        ),
        Tool::new(
            "extract_from_request",
            Reads,
            extract,
            "Read single fields of a capture's JSON body. One that is absent is null.",
        ),
        Tool::new(
            "verify_signature",
            Reads,
            verify,
            "Check a capture's signature as it stood on arrival. With only requestId, report the \
             server's own verdict.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Compare {
    /// The first capture's id.
    left_request_id: String,
    /// The second capture's id.
    right_request_id: String,
    #[serde(flatten)]
    options: DiffRequestsOptions,
}

async fn compare(account: Account, input: Compare) -> Result<DiffResult> {
    let requests = account.client.requests();
    let (left, right) = tokio::try_join!(
        requests.get(&input.left_request_id),
        requests.get(&input.right_request_id)
    )?;
    Ok(diff_requests(&left, &right, &input.options))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Extract {
    /// The capture's id.
    request_id: String,
    /// Paths with dots, such as data.items.0.id.
    #[schemars(length(min = 1, max = 50))]
    json_paths: Vec<String>,
}

async fn extract(account: Account, input: Extract) -> Result<Map<String, Value>> {
    let request = account.client.requests().get(&input.request_id).await?;
    let field = |path: String| {
        let value = extract_json_field(&request, &path).unwrap_or_default();
        (path, value)
    };
    Ok(input.json_paths.into_iter().map(field).collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verify {
    /// The capture's id.
    request_id: String,
    /// Who should have signed it, such as stripe, or generic-hmac.
    provider: Option<String>,
    /// The signing secret; for PayPal, the webhook id.
    secret: Option<Secret>,
    /// The public key, for Discord and SendGrid.
    public_key: Option<String>,
    /// The header that holds the signature, for generic-hmac.
    signature_header: Option<String>,
    /// The URL that the provider called, if it signs that. Default: the endpoint's.
    url: Option<String>,
    /// The method that the provider signed. Default: the capture's.
    method: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Verdict {
    valid: Option<bool>,
    details: String,
    #[serde(flatten)]
    stored: Map<String, Value>,
}

async fn verify(account: Account, input: Verify) -> Result<Verdict> {
    let Verify { request_id, provider, secret, public_key, signature_header, mut url, method } =
        input;
    let mut request = account.client.requests().get(&request_id).await?;
    let provider = match provider {
        Some(provider) => provider,
        None if secret.is_none() && public_key.is_none() => return Ok(stored_verdict(&request)),
        None => {
            let looks =
                request.detected_provider.map(|id| format!(". The capture looks like {id}'s"));
            return Err(Error::invalid_input("A secret or a key needs a provider").with_hint(
                format!("Name the provider that you expect{}", looks.unwrap_or_default()),
            ));
        }
    };
    if url.is_none() && Provider::find(&provider).is_ok_and(Provider::signs_url) {
        url = plain_url(&account, &request).await?;
    }
    request.method = method.map_or(request.method, |method| method.to_ascii_uppercase());
    let options =
        VerifyOptions { provider, secret, public_key, signature_header, url, ..Default::default() };
    let check = request.verify_async(&options).await?;
    let details = check.message.unwrap_or_else(|| "The signature is valid.".into());
    Ok(Verdict { valid: Some(check.valid), details, stored: Map::new() })
}

/// The URL that was called, where that is certain. A path and a query are stored decoded.
async fn plain_url(account: &Account, request: &Request) -> Result<Option<String>> {
    if request.path != "/" || !request.query_params.is_empty() {
        return Ok(None);
    }
    let endpoints = account.client.endpoints().list(Default::default()).await?;
    Ok(endpoints.into_iter().find(|it| it.id == request.endpoint_id).map(|it| it.url))
}

fn stored_verdict(request: &Request) -> Verdict {
    let read =
        |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!({ "message": text }));
    let error: Value = request.signature_error.as_deref().map(read).unwrap_or_default();
    let skipped = matches!(error["code"].as_str(), Some("missing_header" | "unsupported"));
    let valid = request.signature_verified.filter(|_| !skipped);
    let details = match (valid, error["message"].as_str()) {
        (_, Some(message)) => message,
        (Some(true), None) => "The server found the signature valid.",
        (Some(false), None) => "The server found the signature invalid.",
        (None, None) => "The server has not checked it. Pass provider and secret to check it now.",
    };
    let details = details.to_owned();
    let stored = [
        ("provider", json!(request.signing_provider)),
        ("error", error),
        ("skipped", json!(skipped)),
    ];
    Verdict {
        valid,
        details,
        stored: stored.map(|(name, value)| (name.into(), value)).into_iter().collect(),
    }
}
