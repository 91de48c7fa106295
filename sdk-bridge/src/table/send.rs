//! Sending and replaying webhooks.

use serde::{Deserialize, Serialize};
use webhooks_cc::{
    Body, Response, Result, SendOptions, StringMap, WebhooksCC, build_request,
    providers::SignOptions,
};

use crate::{Handle, row::table};

/// A request that is ready to send.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct BuiltRequest {
    /// The HTTP method, in upper case.
    method: String,
    /// The URL, exactly as it was given.
    url: String,
    /// The headers.
    headers: StringMap,
    /// The body: text, unless it was given as bytes and no provider signed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<Body>,
}

impl BuiltRequest {
    fn new(url: &str, options: &SendOptions) -> Result<Self> {
        let built = build_request(url, options)?;
        let text = built.text().filter(|_| !options.is_binary()).map(Body::from);
        let body = text.or(built.body.map(Body::Bytes));
        Ok(Self { method: built.method, url: built.url, headers: built.headers, body })
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
/// How to replay a capture.
struct ReplayOptions {
    /// Sign it again, for the target URL and the present time. By default it keeps its old
    /// signature, which a handler may find too old.
    sign: Option<SignOptions>,
}

table! {
    types { BuiltRequest }
    operations {
        /// Sends a webhook to any URL, signed if a provider is named. It is sent once, with no API
        /// key, and follows no redirect. No status is an error.
        async fn "WebhooksCC.sendTo"(this: Handle<WebhooksCC>, url: String, options: SendOptions) -> Response {
            this.send_to(&url, &options).await
        }

        /// Sends a webhook to one of the account's endpoints, signed if a provider is named.
        async fn "WebhooksCC.endpoints.send"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: SendOptions,
        ) -> Response {
            this.endpoints().send(&slug, &options).await
        }

        /// Sends a provider's signed sample, or the given body, to one of the account's endpoints.
        async fn "WebhooksCC.endpoints.sendTemplate"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: SendOptions,
        ) -> Response {
            this.endpoints().send_template(&slug, &options).await
        }

        /// Sends a capture's method, headers and exact bytes to a URL, which is used as given.
        async fn "WebhooksCC.requests.replay"(
            this: Handle<WebhooksCC>,
            request_id: String,
            target_url: String,
            options: ReplayOptions,
        ) -> Response {
            match &options.sign {
                Some(sign) => this.requests().replay_signed(&request_id, &target_url, sign).await,
                None => this.requests().replay(&request_id, &target_url).await,
            }
        }

        /// Builds a request, signed if a provider is named, without sending it. It needs no client.
        #[python = "-"]
        #[node_promise = "true"]
        #[node_result = "FetchableRequest"]
        #[node_also = "buildTemplateSendOptions"]
        fn "templates.buildRequest"(url: String, options: SendOptions) -> BuiltRequest {
            BuiltRequest::new(&url, &options)
        }

        /// Builds a request, signed if a provider is named, without sending it.
        #[internal = "true"]
        #[node = "buildRequest"]
        #[node_promise = "true"]
        #[node_result = "FetchableRequest"]
        fn "WebhooksCC.buildRequest"(this: Handle<WebhooksCC>, url: String, options: SendOptions) -> BuiltRequest {
            drop(this);
            BuiltRequest::new(&url, &options)
        }
    }
}
