//! Destinations, and the deliveries to them.

use webhooks_cc::{Endpoint, Secret, WebhooksCC, forwarding::*};

use crate::{Handle, row::table};

table! {
    operations {
        /// Lists an endpoint's destinations, by position.
        async fn "WebhooksCC.destinations.list"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ListDestinationsOptions,
        ) -> Vec<Destination> {
            this.destinations().list(&slug, options).await
        }

        /// Adds a destination, which needs a `url`. An endpoint has at most 10.
        async fn "WebhooksCC.destinations.create"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: DestinationInput,
        ) -> Destination {
            this.destinations().create(&slug, options).await
        }

        /// Reads one destination.
        async fn "WebhooksCC.destinations.get"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
        ) -> Destination {
            this.destinations().get(&slug, &destination_id).await
        }

        /// Changes the settings that are given, and leaves the others.
        async fn "WebhooksCC.destinations.update"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
            options: DestinationInput,
        ) -> Destination {
            this.destinations().update(&slug, &destination_id, options).await
        }

        /// Removes a destination. The deliveries that wait for it fail.
        async fn "WebhooksCC.destinations.delete"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
        ) -> () {
            this.destinations().delete(&slug, &destination_id).await
        }

        /// Puts an endpoint's destinations in this order. Each must be named once.
        async fn "WebhooksCC.destinations.reorder"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_ids: Vec<String>,
        ) -> Vec<Destination> {
            this.destinations().reorder(&slug, &destination_ids).await
        }

        /// Reads the secret that signs a destination's deliveries.
        async fn "WebhooksCC.destinations.secret"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
        ) -> Secret {
            this.destinations().secret(&slug, &destination_id).await
        }

        /// Replaces a destination's secret, and gives the new one.
        async fn "WebhooksCC.destinations.rotateSecret"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
        ) -> Secret {
            this.destinations().rotate_secret(&slug, &destination_id).await
        }

        /// Sends one delivery, whatever the filter says, and logs nothing. A failure is a result.
        async fn "WebhooksCC.destinations.test"(
            this: Handle<WebhooksCC>,
            slug: String,
            destination_id: String,
            options: TestDestinationOptions,
        ) -> DestinationTestResult {
            this.destinations().test(&slug, &destination_id, options).await
        }

        /// Shows what a saved or drafted destination would be sent. Nothing is sent or saved.
        async fn "WebhooksCC.destinations.preview"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: PreviewDestinationOptions,
        ) -> DestinationPreview {
            this.destinations().preview(&slug, options).await
        }

        /// Changes the settings of an endpoint's forwarding URL.
        async fn "WebhooksCC.forwarding.configure"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ConfigureForwardingOptions,
        ) -> Endpoint {
            this.forwarding().configure(&slug, options).await
        }

        /// Reads the secret that signs what is forwarded. It exists once there is a URL.
        async fn "WebhooksCC.forwarding.secret"(
            this: Handle<WebhooksCC>,
            slug: String,
        ) -> Secret {
            this.forwarding().secret(&slug).await
        }

        /// Replaces the forwarding secret, and gives the new one.
        async fn "WebhooksCC.forwarding.rotateSecret"(
            this: Handle<WebhooksCC>,
            slug: String,
        ) -> Secret {
            this.forwarding().rotate_secret(&slug).await
        }

        /// Sends one delivery to the forwarding URL, and logs nothing. A failure is a result.
        async fn "WebhooksCC.forwarding.test"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: TestForwardingOptions,
        ) -> DestinationTestResult {
            this.forwarding().test(&slug, options).await
        }

        /// Lists the deliveries to all of an endpoint's destinations, newest first.
        async fn "WebhooksCC.forwarding.deliveries"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ListDeliveriesOptions,
        ) -> Vec<DeliveryLogEntry> {
            this.forwarding().deliveries(&slug, options).await
        }

        /// Counts an endpoint's deliveries.
        async fn "WebhooksCC.forwarding.summary"(
            this: Handle<WebhooksCC>,
            slug: String,
        ) -> DeliverySummary {
            this.forwarding().summary(&slug).await
        }

        /// Lists one capture's deliveries with their tries, newest first.
        async fn "WebhooksCC.forwarding.requestDeliveries"(
            this: Handle<WebhooksCC>,
            request_id: String,
        ) -> Vec<ForwardingDelivery> {
            this.forwarding().request_deliveries(&request_id).await
        }

        /// Queues a capture again.
        async fn "WebhooksCC.forwarding.redeliver"(
            this: Handle<WebhooksCC>,
            request_id: String,
            options: RedeliverOptions,
        ) -> Redelivery {
            this.forwarding().redeliver(&request_id, options).await
        }

        /// Queues an endpoint's failed deliveries again.
        async fn "WebhooksCC.forwarding.redeliverFailed"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: RedeliverOptions,
        ) -> Redeliveries {
            this.forwarding().redeliver_failed(&slug, options).await
        }

        /// The `type` of the event that carries a webhook.
        const "forwarding.REQUEST_RECEIVED"() -> &'static str {
            Ok(REQUEST_RECEIVED)
        }

        /// Refuses a destination's settings that no server would take, naming the first problem.
        fn "forwarding.validateDestinationInput"(input: DestinationInput) -> () {
            validate_destination_input(&input)
        }
    }
}
