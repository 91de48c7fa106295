//! An account's endpoints.

use webhooks_cc::{
    CreateEndpointOptions, Endpoint, ListEndpointsOptions, PreviewResponseOptions,
    UpdateEndpointOptions, WebhooksCC, rules::ResponsePreview,
};

use crate::{Handle, row::table};

table! {
    operations {
        /// Creates a capture URL.
        #[python_positional = "name"]
        async fn "WebhooksCC.endpoints.create"(
            this: Handle<WebhooksCC>,
            options: CreateEndpointOptions,
        ) -> Endpoint {
            this.endpoints().create(options).await
        }

        /// Lists the account's own endpoints, newest first, and then those shared with it.
        async fn "WebhooksCC.endpoints.list"(
            this: Handle<WebhooksCC>,
            options: ListEndpointsOptions,
        ) -> Vec<Endpoint> {
            this.endpoints().list(options).await
        }

        /// Reads one endpoint.
        async fn "WebhooksCC.endpoints.get"(this: Handle<WebhooksCC>, slug: String) -> Endpoint {
            this.endpoints().get(&slug).await
        }

        /// Changes the settings that are given, and leaves the others.
        async fn "WebhooksCC.endpoints.update"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: UpdateEndpointOptions,
        ) -> Endpoint {
            this.endpoints().update(&slug, options).await
        }

        /// Deletes an endpoint and its captures.
        async fn "WebhooksCC.endpoints.delete"(this: Handle<WebhooksCC>, slug: String) -> () {
            this.endpoints().delete(&slug).await
        }

        /// Shows the answer that a capture would get, with the saved settings or others. Nothing
        /// is saved.
        async fn "WebhooksCC.endpoints.previewResponse"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: PreviewResponseOptions,
        ) -> ResponsePreview {
            this.endpoints().preview_response(&slug, options).await
        }
    }
}
