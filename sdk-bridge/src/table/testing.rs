//! What each language's test helpers are built on.

use webhooks_cc::{Endpoint, Request, WebhooksCC, testing::CaptureOptions};

use super::waits::Predicate;
use crate::{Callback, Handle, With, row::table};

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

        /// Deletes an endpoint unless it is gone already.
        async fn "WebhooksCC.endpoints.discard"(this: Handle<WebhooksCC>, slug: String) -> () {
            this.endpoints().discard(&slug).await
        }
    }
}
