//! The calls on an endpoint's forwarding URL and on its deliveries.

use serde::Deserialize;

use super::{
    ConfigureForwardingOptions, DeliveryLogEntry, DeliverySummary, DestinationTestResult,
    ForwardingDelivery, ListDeliveriesOptions, RedeliverOptions, Redeliveries, Redelivery,
    TestForwardingOptions,
};
use crate::{
    Endpoint, Error, Result, Secret, WebhooksCC,
    endpoints::endpoint_path,
    transport::{Call, path_segment},
};

/// Each endpoint's forwarding URL, and the deliveries to all of its destinations.
#[derive(Debug, Clone, Copy)]
pub struct Forwarding<'a>(&'a WebhooksCC);

impl WebhooksCC {
    /// Each endpoint's forwarding URL, and the deliveries to all of its destinations.
    pub fn forwarding(&self) -> Forwarding<'_> {
        Forwarding(self)
    }
}

impl Forwarding<'_> {
    /// Changes the endpoint's `forward…` settings.
    pub async fn configure(
        self,
        slug: &str,
        options: ConfigureForwardingOptions,
    ) -> Result<Endpoint> {
        if options == ConfigureForwardingOptions::default() {
            return Err(Error::invalid_input("Give at least one forwarding setting to change"));
        }
        self.0.endpoints().update(slug, options.into()).await
    }

    /// The secret that signs what is forwarded. It exists once there is a URL.
    pub async fn secret(self, slug: &str) -> Result<Secret> {
        read_secret(self.0, Call::get(endpoint_path(slug)? + "/forwarding")).await
    }

    /// Replaces that secret, and gives the new one.
    pub async fn rotate_secret(self, slug: &str) -> Result<Secret> {
        read_secret(self.0, Call::post(endpoint_path(slug)? + "/forwarding")).await
    }

    /// Sends one delivery to the forwarding URL, and logs nothing. A failure is a result.
    pub async fn test(
        self,
        slug: &str,
        options: TestForwardingOptions,
    ) -> Result<DestinationTestResult> {
        let call = Call::post(endpoint_path(slug)? + "/forwarding/test").json(&options);
        let result: DestinationTestResult = self.0.api.json(call).await?;
        // This route does not speak of filters.
        Ok(DestinationTestResult { filter_passes: true, ..result.completed() })
    }

    /// An endpoint's delivery log, newest first.
    pub async fn deliveries(
        self,
        slug: &str,
        options: ListDeliveriesOptions,
    ) -> Result<Vec<DeliveryLogEntry>> {
        let call = Call::get(endpoint_path(slug)? + "/deliveries")
            .query("limit", options.limit)
            .query("status", options.status)
            .query("before", options.before)
            .query("destination", options.destination_id);
        self.0.api.json(call).await
    }

    /// The counts of an endpoint's deliveries.
    pub async fn summary(self, slug: &str) -> Result<DeliverySummary> {
        self.0.api.json(Call::get(endpoint_path(slug)? + "/deliveries/summary")).await
    }

    /// One capture's deliveries with their tries, newest first.
    pub async fn request_deliveries(self, request_id: &str) -> Result<Vec<ForwardingDelivery>> {
        self.0.api.json(Call::get(deliveries_of(request_id)?)).await
    }

    /// Queues a capture again.
    pub async fn redeliver(
        self,
        request_id: &str,
        options: RedeliverOptions,
    ) -> Result<Redelivery> {
        self.0.api.json(Call::post(deliveries_of(request_id)?).json(&options)).await
    }

    /// Queues an endpoint's failed deliveries again.
    pub async fn redeliver_failed(
        self,
        slug: &str,
        options: RedeliverOptions,
    ) -> Result<Redeliveries> {
        let call = Call::post(endpoint_path(slug)? + "/deliveries/redeliver-failed");
        self.0.api.json(call.query("destination", options.destination_id)).await
    }
}

fn deliveries_of(request_id: &str) -> Result<String> {
    Ok(format!("/api/requests/{}/deliveries", path_segment("request id", request_id)?))
}

pub(super) async fn read_secret(client: &WebhooksCC, call: Call) -> Result<Secret> {
    #[derive(Deserialize)]
    struct Answer {
        secret: Secret,
    }
    client.api.json(call).await.map(|answer: Answer| answer.secret)
}
