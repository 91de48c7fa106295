//! What each language's test helpers are built on.

use serde::Serialize;
use webhooks_cc::{
    Endpoint, Request, WebhooksCC,
    testing::{CaptureEmailOptions, CaptureOptions},
};

use super::waits::Predicate;
use crate::{Callback, Handle, With, row::table};

/// A new endpoint, and where to send it mail.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Inbox {
    /// The endpoint's address, with the tag if one was asked for.
    address: String,
    /// The endpoint.
    endpoint: Endpoint,
}

table! {
    operations {
        /// Runs `action` on a new endpoint, returns the captures that it causes, oldest first, and
        /// deletes the endpoint.
        async fn "testing.captureDuring"(
            client: Handle<WebhooksCC>,
            action: Callback<Endpoint>,
            options: With<CaptureOptions, Predicate>,
        ) -> Vec<Request> {
            let With(options, Predicate { predicate }) = options;
            let options = CaptureOptions { predicate: predicate.map(Into::into), ..options };
            client.capture_during(|endpoint| action.ask(&endpoint), options).await
        }

        /// Runs `action` with the address of a new endpoint, returns the mails that it causes, oldest
        /// first, and deletes the endpoint. The address carries `tag`.
        #[go = "-"]
        #[node_result = "EmailRequest[]"]
        async fn "testing.captureEmailDuring"(
            client: Handle<WebhooksCC>,
            action: Callback<Inbox>,
            options: With<CaptureEmailOptions, Predicate>,
        ) -> Vec<Request> {
            let With(mut options, Predicate { predicate }) = options;
            options.capture.predicate = predicate.map(Into::into);
            let action = |address, endpoint| action.ask(&Inbox { address, endpoint });
            client.capture_email_during(action, options).await
        }

        /// Deletes an endpoint unless it is gone already.
        async fn "WebhooksCC.endpoints.discard"(this: Handle<WebhooksCC>, slug: String) -> () {
            this.endpoints().discard(&slug).await
        }
    }
}
