//! Trying out the templates of mock responses and destinations.

use serde_json::{Value, json};
use webhooks_cc::{
    StringMap,
    email::{self, EmailJsonOptions},
    placeholders::{self, EndpointLabel, RenderOptions, TemplateContext, TemplateMode},
};

use super::inspect::Capture;
use crate::row::table;

table! {
    operations {
        /// The first keys that a mock response can use.
        const "placeholders.RESPONSE_TEMPLATE_ROOTS"() -> &'static [&'static str] {
            Ok(placeholders::RESPONSE_TEMPLATE_ROOTS)
        }

        /// The first keys in a template that forwards an HTTP request.
        const "placeholders.REQUEST_TEMPLATE_ROOTS"() -> &'static [&'static str] {
            Ok(placeholders::REQUEST_TEMPLATE_ROOTS)
        }

        /// The first keys in a template that forwards a mail.
        const "placeholders.EMAIL_TEMPLATE_ROOTS"() -> &'static [&'static str] {
            Ok(placeholders::EMAIL_TEMPLATE_ROOTS)
        }

        /// Fills in a text. A placeholder whose first key is not in `values` stays as written.
        fn "placeholders.renderTemplate"(
            source: String,
            values: TemplateContext,
            options: RenderOptions,
        ) -> String {
            Ok(placeholders::render_template(&source, &values, &options))
        }

        /// Fills in the strings of a JSON value, and refuses a result that is too large.
        ///
        /// A string that is exactly one placeholder takes the value's own type.
        fn "placeholders.renderJsonTemplate"(
            template: Value,
            values: TemplateContext,
            options: RenderOptions,
        ) -> Value {
            placeholders::render_json_template(&template, &values, &options)
        }

        /// Splits a template into texts and placeholders, which have `raw`, `path` and `filters`.
        fn "placeholders.parseTemplate"(source: String) -> Vec<Value> {
            Ok(placeholders::parse_template(&source).iter().map(|part| json!(part)).collect())
        }

        /// Reads one placeholder, with or without its braces; null when it is malformed.
        fn "placeholders.parsePlaceholder"(text: String) -> Value {
            Ok(json!(placeholders::parse_placeholder(&text)))
        }

        /// Tells whether a text holds a well-formed placeholder.
        #[go_errors = "none"]
        fn "placeholders.hasPlaceholders"(source: String) -> bool {
            Ok(placeholders::has_placeholders(&source))
        }

        /// The mode in which a mock response's body is rendered.
        fn "placeholders.responseTemplateMode"(
            body: String,
            headers: Option<StringMap>,
        ) -> TemplateMode {
            Ok(placeholders::response_template_mode(&body, &headers.unwrap_or_default()))
        }

        /// Lists the placeholders, as written, whose first key is not in `roots`.
        fn "placeholders.unknownPlaceholders"(source: String, roots: Vec<String>) -> Vec<String> {
            Ok(placeholders::unknown_placeholders(&source, &roots))
        }

        /// Lists the placeholders in a JSON template whose first key is not in `roots`.
        fn "placeholders.unknownJsonPlaceholders"(
            template: Value,
            roots: Vec<String>,
        ) -> Vec<String> {
            Ok(placeholders::unknown_json_placeholders(&template, &roots))
        }

        /// The values that a template can use for an HTTP capture.
        fn "placeholders.requestTemplateContext"(
            request: Capture,
            endpoint: Option<EndpointLabel>,
        ) -> TemplateContext {
            Ok(placeholders::request_template_context(&request.0, &endpoint.unwrap_or_default()))
        }

        /// The values that a template can use for a mail.
        fn "placeholders.emailTemplateContext"(
            request: Capture,
            endpoint: Option<EndpointLabel>,
            options: EmailJsonOptions,
        ) -> TemplateContext {
            email::email_template_context(&request.0, &endpoint.unwrap_or_default(), &options)
        }
    }
}
