//! What can be done with a mail without the network.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use webhooks_cc::{
    email::{
        self, EmailContent, EmailExtracts, EmailField, EmailJsonOptions, InboundEmail,
        InboundEmailFormat, InboundEmailOptions, ParsedReply,
    },
    placeholders::EndpointLabel,
};

use super::inspect::Capture;
use crate::row::table;

/// Which links count.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct ExtractLinkOptions {
    /// Only a link that confirms, resets, signs in or the like.
    action_only: bool,
}

table! {
    types { EmailContent }
    operations {
        /// The `type` of the event that carries a mail.
        const "email.EMAIL_RECEIVED"() -> &'static str {
            Ok(email::EMAIL_RECEIVED)
        }

        /// Where a named field can be read from.
        const "email.EMAIL_FIELD_SOURCES"() -> &'static [&'static str] {
            Ok(email::EMAIL_FIELD_SOURCES)
        }

        /// The most named fields on one endpoint.
        const "email.MAX_EMAIL_FIELDS"() -> usize {
            Ok(email::MAX_EMAIL_FIELDS)
        }

        /// The most characters in a named field's pattern.
        const "email.MAX_EMAIL_FIELD_PATTERN_CHARS"() -> usize {
            Ok(email::MAX_EMAIL_FIELD_PATTERN_CHARS)
        }

        /// How many characters of its source a pattern sees.
        const "email.MAX_EMAIL_FIELD_TEXT_CHARS"() -> usize {
            Ok(email::MAX_EMAIL_FIELD_TEXT_CHARS)
        }

        /// The length at which a named field's value is cut.
        const "email.MAX_EMAIL_FIELD_VALUE_CHARS"() -> usize {
            Ok(email::MAX_EMAIL_FIELD_VALUE_CHARS)
        }

        /// The mail services whose inbound webhooks can be imitated.
        const "email.INBOUND_EMAIL_FORMATS"() -> Vec<InboundEmailFormat> {
            Ok(email::INBOUND_EMAIL_FORMATS.map(|(format, _)| format).into())
        }

        /// How each of those services spells its name.
        const "email.INBOUND_EMAIL_FORMAT_NAMES"() -> IndexMap<String, &'static str> {
            Ok(email::INBOUND_EMAIL_FORMATS.map(|(_, name)| (name.to_lowercase(), name)).into())
        }

        /// The address `slug@domain`, or `slug+tag@domain`.
        #[go = "FormatEmailAddress"]
        #[c = "formatEmailAddress"]
        fn "email.emailAddress"(slug: String, tag: Option<String>, domain: Option<String>) -> String {
            email::email_address(&slug, tag.as_deref(), domain.as_deref())
        }

        /// Tells whether `tag` can follow `slug+` in an address.
        #[go_errors = "none"]
        fn "email.isValidEmailTag"(tag: String, slug: Option<String>) -> bool {
            Ok(email::is_valid_email_tag(&tag, slug.as_deref()))
        }

        /// The likeliest one-time code in a mail, if it has one.
        #[node = "-"]
        fn "email.extractCode"(email: Capture) -> Option<String> {
            email::extract_code(&email.0)
        }

        /// The URL of the likeliest link in a mail, if it has one.
        #[node = "-"]
        #[go = "-"]
        fn "email.extractLink"(email: Capture, options: ExtractLinkOptions) -> Option<String> {
            email::extract_link(&email.0, options.action_only)
        }

        /// The one-time codes and the links in a mail, the likeliest first.
        #[node = "-"]
        fn "email.extractFromEmail"(email: Capture) -> EmailExtracts {
            Ok(email::extract_from_email(&email.0.parsed_email()?.into()))
        }

        /// The text that HTML shows, with one line for each block.
        #[go_errors = "none"]
        fn "email.htmlToText"(html: String) -> String {
            Ok(email::html_to_text(&html))
        }

        /// Splits plain text into the sender's own words, the quote and the signature.
        fn "email.parseReply"(text: String) -> ParsedReply {
            Ok(email::parse_reply(&text))
        }

        /// The new text of a reply, or nothing when no quote follows it.
        #[go_errors = "none"]
        fn "email.replyText"(text: Option<String>) -> Option<String> {
            Ok(text.as_deref().and_then(email::reply_text))
        }

        /// Lists every problem in some named fields.
        #[go_errors = "none"]
        fn "email.emailFieldIssues"(fields: Vec<EmailField>) -> Vec<String> {
            Ok(email::email_field_issues(&fields))
        }

        /// Reads named fields from a mail. One that is empty or not found is null.
        fn "email.extractEmailFields"(
            email: Capture,
            fields: Vec<EmailField>,
        ) -> IndexMap<String, Option<String>> {
            email::extract_email_fields(&email.0, &fields)
        }

        /// A mail's headers as pairs of name and value, in the order and spelling of the message.
        fn "email.emailHeaderList"(email: Capture) -> Vec<Vec<String>> {
            let headers = email::email_header_list(&email.0).into_iter();
            Ok(headers.map(|(name, value)| vec![name, value]).collect())
        }

        /// Builds the `email.received` event that forwarding sends for a mail, unsigned.
        fn "email.buildEmailJson"(
            email: Capture,
            endpoint: EndpointLabel,
            options: EmailJsonOptions,
        ) -> Value {
            email::build_email_json(&email.0, &endpoint, &options)
        }

        /// The members or form fields of a mail service's inbound webhook for a mail.
        fn "email.inboundEmailPayload"(
            format: InboundEmailFormat,
            email: Capture,
            options: InboundEmailOptions,
        ) -> Value {
            email::inbound_email_payload(format, &email.0, &options)
        }

        /// Renders a mail as a mail service's inbound webhook would post it.
        #[node_promise = "true"]
        fn "email.renderInboundEmail"(
            format: InboundEmailFormat,
            email: Capture,
            options: InboundEmailOptions,
        ) -> InboundEmail {
            email::render_inbound_email(format, &email.0, &options)
        }
    }
}
