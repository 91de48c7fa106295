//! Giving a captured request a fresh signature, so that a handler accepts its replay.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    HeaderLookup, Provider,
    build::require_secret,
    detect_webhook, refuse,
    schemes::{Scheme, adyen, paypal, recipe::Recipe, twilio},
    sign::{Signer, invalid_body, signing_time},
    skim::span_of,
};
use crate::{BuiltRequest, Result, Secret};

/// How to sign a request again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SignOptions {
    /// The provider's id. The default is the one that the request looks like.
    pub provider: Option<String>,
    /// The secret that the receiving handler verifies with; for PayPal, the webhook id.
    pub secret: Option<Secret>,
    /// A test private key, for Discord, SendGrid and PayPal.
    pub private_key: Option<Secret>,
    /// The time to sign, in seconds since the epoch. The default is now.
    #[serde(deserialize_with = "crate::time::options::epoch_seconds")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::options::EpochSeconds>"))]
    pub timestamp: Option<i64>,
}

/// Replaces the signature of `request` with one for its present URL and the present time.
///
/// The message id stays, as in a provider's own retry. The body changes only where it holds the
/// signature or its time: for Mailgun, Adyen and Linear.
pub fn sign_again(request: &mut BuiltRequest, options: &SignOptions) -> Result<()> {
    let mut body = request.body.as_deref().unwrap_or_default().to_vec();
    let provider = choose_provider(request, &body, options)?;
    let headers: &dyn HeaderLookup = &request.headers;
    let old_id = ["webhook-id", "svix-id", paypal::ID].iter().find_map(|name| headers.filled(name));
    let url = url_to_sign(provider, request, &body);
    let signer = Signer {
        secret: require_secret(provider.id(), options.secret.as_ref())?,
        private_key: options.private_key.as_ref().map(Secret::expose),
        method: &request.method,
        url: &url,
        at: signing_time(options.timestamp)?,
        message_id: old_id.as_deref(),
    };
    let signature = match &provider.scheme {
        Scheme::Mailgun => {
            let block = signer.mailgun_block(&Value::Null).to_string();
            replace_member(&mut body, "signature", &block)
                .ok_or_else(|| invalid_body("mailgun", "JSON with a signature member"))?;
            vec![]
        }
        scheme => {
            if let Scheme::Hmac(Recipe { time_in_body: Some(member), .. }) = scheme {
                replace_member(&mut body, member, &signer.at.as_millis().to_string());
            }
            signer.sign(scheme, &mut body)?
        }
    };
    if matches!(provider.scheme, Scheme::Adyen) && signature.is_empty() && !adyen::has_items(&body)
    {
        return Err(invalid_body("adyen", "JSON with notificationItems, or with a type and data"));
    }
    let is_signature = |name: &&str| ![paypal::CERTIFICATE_URL, paypal::ALGORITHM].contains(name);
    let stale: Vec<_> = provider.headers_read().iter().copied().filter(is_signature).collect();
    request.headers.retain(|name, _| !stale.iter().any(|old| old.eq_ignore_ascii_case(name)));
    request.headers.extend(signature.into_iter().map(|(name, value)| (name.to_owned(), value)));
    request.url = url;
    request.body = request.body.is_some().then(|| body.into());
    Ok(())
}

fn choose_provider(
    request: &BuiltRequest,
    body: &[u8],
    options: &SignOptions,
) -> Result<&'static Provider> {
    let detect =
        || Some(detect_webhook(&request.headers, &String::from_utf8_lossy(body))?.provider);
    let id = options.provider.clone().or_else(detect).ok_or_else(|| {
        refuse("unknown_provider", "The request does not look like any known provider's")
            .with_hint("Name the provider to sign it as")
    })?;
    let provider = Provider::find(&id)?;
    match provider.scheme {
        Scheme::Plaid => Err(refuse("unsupported_provider", "Only Plaid can sign its webhooks")),
        Scheme::Discord | Scheme::SendGrid | Scheme::PayPal if options.private_key.is_none() => {
            Err(refuse("missing_private_key", format!("Signing as {id} needs a private key"))
                .with_hint("Pass a test key whose public half the handler trusts"))
        }
        _ => Ok(provider),
    }
}

/// Twilio covers a JSON body through a parameter of the URL, which a replay's target lacks.
fn url_to_sign(provider: &Provider, request: &BuiltRequest, body: &[u8]) -> String {
    let url = &request.url;
    let is_json = request.headers.header("content-type").is_some_and(|kind| kind.contains("json"));
    if !matches!(provider.scheme, Scheme::Twilio) || !is_json || twilio::body_hash(url).is_some() {
        return url.clone();
    }
    let separator = if url.contains('?') { '&' } else { '?' };
    format!("{url}{separator}bodySHA256={}", hex::encode(Sha256::digest(body)))
}

/// Replaces one top-level value and leaves every other byte as it is.
fn replace_member(body: &mut Vec<u8>, name: &str, json: &str) -> Option<()> {
    let span = span_of(str::from_utf8(body).ok()?, name)?;
    body.splice(span, json.bytes());
    Some(())
}
