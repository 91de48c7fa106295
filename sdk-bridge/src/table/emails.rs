//! The mail that an account captures. Go takes its criteria as an `EmailQuery`, by hand.

use serde::Deserialize;
use serde_json::Value;
use webhooks_cc::{
    Endpoint, Request, WebhooksCC,
    email::{
        EmailJsonOptions, InboundEmail, InboundEmailFormat, InboundEmailOptions, ListEmailsOptions,
        RenderEmailOptions, RenderedEmail, SendTestEmailOptions, SendTestEmailResult,
        WaitForEmailOptions,
    },
    placeholders::EndpointLabel,
};

use super::{inspect::Capture, waits::Predicate};
use crate::{Handle, With, row::table};

type List = With<ListEmailsOptions, Predicate>;
type Wait = With<WaitForEmailOptions, Predicate>;

impl From<List> for ListEmailsOptions {
    fn from(With(options, extra): List) -> Self {
        Self { predicate: extra.predicate.map(Into::into), ..options }
    }
}

impl From<Wait> for WaitForEmailOptions {
    fn from(With(options, extra): Wait) -> Self {
        Self { wait: With(options.wait, extra).into(), ..options }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "expected a slug or an endpoint")]
enum Addressee {
    Slug(String),
    Endpoint(#[cfg_attr(feature = "schema", schemars(with = "Endpoint"))] Addressed),
}

/// All that an address needs of an endpoint, so that a host may pass no more.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Addressed {
    slug: String,
    email_address: Option<String>,
}

/// What the `email.received` event of a mail includes.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct EmailToJsonOptions {
    /// The endpoint that the event names. Default: the slug in the mail's address.
    endpoint: Option<EndpointLabel>,
    #[serde(flatten)]
    event: EmailJsonOptions,
}

table! {
    operations {
        /// The address of an endpoint, given its slug or the endpoint itself, with `+tag` if there
        /// is a tag.
        #[go = "-"]
        #[c = "-"]
        fn "WebhooksCC.emails.address"(
            this: Handle<WebhooksCC>,
            endpoint: Addressee,
            tag: Option<String>,
        ) -> String {
            match endpoint {
                Addressee::Slug(slug) => this.emails().address(&slug, tag.as_deref()),
                Addressee::Endpoint(Addressed { slug, email_address }) => {
                    let endpoint = Endpoint { slug, email_address, ..Endpoint::default() };
                    this.emails().address_of(&endpoint, tag.as_deref())
                }
            }
        }

        /// Returns the address of an endpoint, with `+tag` if there is a tag.
        #[internal = "true"]
        #[go = "Address"]
        #[c = "address"]
        fn "WebhooksCC.emails.addressOfSlug"(
            this: Handle<WebhooksCC>,
            slug: String,
            tag: Option<String>,
        ) -> String {
            this.emails().address(&slug, tag.as_deref())
        }

        /// Lists those of an endpoint's newest mails that match, newest first.
        #[go = "-"]
        #[node_result = "EmailRequest[]"]
        async fn "WebhooksCC.emails.list"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: List,
        ) -> Vec<Request> {
            this.emails().list(&slug, options.into()).await
        }

        /// Reads one mail. The id of a webhook is not found.
        #[node_result = "EmailRequest"]
        async fn "WebhooksCC.emails.get"(this: Handle<WebhooksCC>, request_id: String) -> Request {
            this.emails().get(&request_id).await
        }

        /// Returns the newest mail that matches, if there is one, without waiting.
        #[go = "-"]
        #[node_result = "EmailRequest | null"]
        async fn "WebhooksCC.emails.latest"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: List,
        ) -> Option<Request> {
            this.emails().latest(&slug, options.into()).await
        }

        /// Returns the oldest mail that matches, as soon as it arrives.
        #[go = "-"]
        #[node_result = "EmailRequest"]
        async fn "WebhooksCC.emails.waitFor"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: Wait,
        ) -> Request {
            this.emails().wait_for(&slug, options.into()).await
        }

        /// Returns the oldest `count` mails that match, oldest first.
        #[go = "-"]
        #[python_keywords = "count"]
        #[node_in_options = "count"]
        #[node_result = "EmailRequest[]"]
        async fn "WebhooksCC.emails.waitForAll"(
            this: Handle<WebhooksCC>,
            slug: String,
            count: u32,
            options: Wait,
        ) -> Vec<Request> {
            this.emails().wait_for_all(&slug, count, options.into()).await
        }

        /// Has the server capture a sample mail with a code and a link. It counts against the quota.
        async fn "WebhooksCC.emails.sendTest"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: SendTestEmailOptions,
        ) -> SendTestEmailResult {
            this.emails().send_test(&slug, options).await
        }

        /// Has the server turn a mail into the webhook that forwarding or a mail service would post.
        async fn "WebhooksCC.emails.render"(
            this: Handle<WebhooksCC>,
            request_id: String,
            options: RenderEmailOptions,
        ) -> RenderedEmail {
            this.emails().render(&request_id, options).await
        }

        /// Builds the `email.received` event for a mail, without asking the server.
        #[node_result = "EmailReceivedEvent"]
        fn "WebhooksCC.emails.toJson"(
            this: Handle<WebhooksCC>,
            email: Capture,
            options: EmailToJsonOptions,
        ) -> Value {
            this.emails().to_json(&email.0, options.endpoint, &options.event)
        }

        /// Renders a mail as a mail service's inbound webhook, without asking the server.
        #[node_promise = "true"]
        fn "WebhooksCC.emails.toInbound"(
            this: Handle<WebhooksCC>,
            email: Capture,
            format: InboundEmailFormat,
            options: InboundEmailOptions,
        ) -> InboundEmail {
            this.emails().to_inbound(&email.0, format, &options)
        }
    }
}
