//! Reading, comparing, exporting and describing captures.

use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value, json};
use webhooks_cc::{
    Request, WebhooksCC,
    inspect::{
        self, AssertRequestOptions, AssertRequestResult, DiffRequestsOptions, DiffResult,
        ExpectedRequest, ExportRequestsOptions, PayloadSchemaFormat, PayloadSchemaOptions,
        RequestSchema,
    },
};

use crate::{Handle, row::table};

// A `Request` as a parameter. One that a test writes by hand often has no id.
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transparent))]
pub(super) struct Capture(pub(super) Request);

impl<'de> Deserialize<'de> for Capture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut members = Map::deserialize(deserializer)?;
        if !members.contains_key("_id") {
            members.entry("id").or_insert(json!(""));
        }
        Request::deserialize(members).map(Self).map_err(de::Error::custom)
    }
}

fn requests(captures: Vec<Capture>) -> Vec<Request> {
    captures.into_iter().map(|capture| capture.0).collect()
}

table! {
    operations {
        /// The body as JSON, whatever its content type, or nothing when it is not JSON.
        #[node = "-"]
        fn "bodies.parseJsonBody"(request: Capture) -> Value {
            Ok(inspect::parse_json_body(&request.0).into())
        }

        /// The fields of a URL-encoded form, a repeated name giving a list, or nothing for another
        /// content type.
        #[node = "-"]
        fn "bodies.parseFormBody"(request: Capture) -> Option<Map<String, Value>> {
            Ok(inspect::parse_form_body(&request.0))
        }

        /// The body as its content type says: JSON, form fields, or else the text.
        #[node = "-"]
        fn "bodies.parseBody"(request: Capture) -> Value {
            Ok(inspect::parse_body(&request.0).into())
        }

        /// The value at a path such as `data.items.0.id` in the JSON body, if there is one.
        #[node = "-"]
        fn "bodies.extractJsonField"(request: Capture, path: String) -> Value {
            Ok(inspect::extract_json_field(&request.0, &path).into())
        }

        /// That value in a list, or an empty list, for a host that tells null from missing.
        #[internal = "true"]
        fn "bodies.findJsonField"(request: Capture, path: String) -> Vec<Value> {
            Ok(inspect::extract_json_field(&request.0, &path).into_iter().collect())
        }

        /// Compares the method, path, query, headers and body of two captures.
        ///
        /// JSON bodies are compared by value.
        fn "diff.diffRequests"(
            left: Capture,
            right: Capture,
            options: DiffRequestsOptions,
        ) -> DiffResult {
            Ok(inspect::diff_requests(&left.0, &right.0, &options))
        }

        /// Compares a capture with the parts that `expected` names.
        fn "testing.assertRequest"(
            request: Capture,
            expected: ExpectedRequest,
            options: AssertRequestOptions,
        ) -> AssertRequestResult {
            inspect::assert_request(&request.0, &expected, &options)
        }

        /// Exports an endpoint's HTTP captures, newest first and without credential headers: a
        /// list of curl commands, or a HAR 1.2 archive.
        #[node_result = "RequestsExport"]
        async fn "WebhooksCC.requests.export"(
            this: Handle<WebhooksCC>,
            slug: String,
            options: ExportRequestsOptions,
        ) -> Value {
            Ok(json!(this.requests().export(&slug, options).await?))
        }

        /// A curl command for a POSIX shell that sends the capture's exact bytes to `endpoint_url`
        /// plus its path and query.
        fn "export.toCurl"(request: Capture, endpoint_url: String) -> String {
            inspect::to_curl(&request.0, &endpoint_url)
        }

        /// A HAR 1.2 archive of the HTTP captures among `requests`.
        #[node_result = "HarExport"]
        fn "export.toHar"(requests: Vec<Capture>, endpoint_url: String) -> Value {
            inspect::to_har(&self::requests(requests), &endpoint_url)
        }

        /// Every language in which a schema can be written.
        const "schema.PAYLOAD_SCHEMA_FORMATS"() -> Vec<PayloadSchemaFormat> {
            Ok(inspect::PAYLOAD_SCHEMA_FORMATS.into())
        }

        /// Source text of a type that accepts every sample. Keys that some lack are optional.
        fn "schema.generatePayloadSchema"(
            samples: Vec<Value>,
            options: PayloadSchemaOptions,
        ) -> String {
            inspect::generate_payload_schema(&samples, &options)
        }

        /// A schema for the JSON and form bodies among `requests`.
        fn "schema.generateRequestSchema"(
            requests: Vec<Capture>,
            options: PayloadSchemaOptions,
        ) -> RequestSchema {
            inspect::generate_request_schema(&self::requests(requests), &options)
        }

        /// The JSON or form body of an HTTP capture, if it has one.
        #[node = "-"]
        fn "schema.payloadSample"(request: Capture) -> Value {
            Ok(inspect::payload_sample(&request.0).into())
        }
    }
}
