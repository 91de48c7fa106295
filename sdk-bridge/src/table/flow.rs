//! The flow builder: create, send, wait, verify and replay, as one chain.

use webhooks_cc::{
    CreateEndpointOptions, MockResponse, SendOptions, WebhooksCC,
    flow::{Flow, FlowCapture, FlowResult},
    providers::VerifyOptions,
};

use super::waits::Wait;
use crate::{Callback, Handle, row::table};

table! {
    classes {
        /// Steps that run in a fixed order, whatever the order in which they were added.
        ///
        /// Each step changes the flow and returns it, so that calls chain.
        #[node_chains = "true"]
        "client.WebhookFlowBuilder" = Flow;
    }
    operations {
        /// Starts a flow. With no further step it only creates an endpoint.
        fn "WebhooksCC.flow"(this: Handle<WebhooksCC>) -> Handle<Flow> {
            Ok(this.flow())
        }

        /// Sets the endpoint's options.
        #[python_positional = "name"]
        fn "WebhookFlowBuilder.createEndpoint"(
            this: Handle<Flow>,
            options: CreateEndpointOptions,
        ) -> Handle<Flow> {
            Ok(this.create_endpoint(options))
        }

        /// Sets the endpoint's answer, or removes it.
        fn "WebhookFlowBuilder.setMock"(
            this: Handle<Flow>,
            mock_response: Option<MockResponse>,
        ) -> Handle<Flow> {
            Ok(this.set_mock(mock_response))
        }

        /// Sends a webhook to the endpoint, in place of any earlier send.
        fn "WebhookFlowBuilder.send"(this: Handle<Flow>, options: SendOptions) -> Handle<Flow> {
            Ok(this.send(options))
        }

        /// Sends a provider's signed sample to the endpoint, in place of any earlier send.
        fn "WebhookFlowBuilder.sendTemplate"(this: Handle<Flow>, options: SendOptions) -> Handle<Flow> {
            Ok(this.send_template(options))
        }

        /// Waits for a capture.
        fn "WebhookFlowBuilder.waitForCapture"(this: Handle<Flow>, options: Wait) -> Handle<Flow> {
            Ok(this.wait_for_capture(options.into()))
        }

        /// Checks the capture's signature. The signed URL is the endpoint's unless one is given.
        #[node_glue = "flow.verifySignature"]
        fn "WebhookFlowBuilder.verifySignature"(
            this: Handle<Flow>,
            options: VerifyOptions,
        ) -> Handle<Flow> {
            Ok(this.verify_signature(options))
        }

        /// Has a function work out the signed URL from the endpoint and the capture.
        fn "WebhookFlowBuilder.signedUrl"(
            this: Handle<Flow>,
            url_of: Callback<FlowCapture, String>,
        ) -> Handle<Flow> {
            Ok(this.signed_url(url_of.into()))
        }

        /// Sends the capture on to `url`.
        fn "WebhookFlowBuilder.replayTo"(this: Handle<Flow>, url: String) -> Handle<Flow> {
            Ok(this.replay_to(url))
        }

        /// Deletes the endpoint at the end, after a failure too.
        fn "WebhookFlowBuilder.cleanup"(this: Handle<Flow>) -> Handle<Flow> {
            Ok(this.cleanup())
        }

        /// Runs the steps.
        async fn "WebhookFlowBuilder.run"(this: Handle<Flow>) -> FlowResult {
            this.run().await
        }
    }
}
