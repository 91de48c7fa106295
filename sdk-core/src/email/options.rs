use serde::{Deserialize, Serialize};

use crate::{
    BuiltRequest, Callback, EmailCriteria, Matcher, Request, Secret, StringMap, Timestamp,
    WaitOptions, match_all, match_email,
};

/// Which of an endpoint's mails to read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ListEmailsOptions {
    /// Which mail is wanted.
    #[serde(flatten)]
    pub criteria: EmailCriteria,
    /// How many of the newest mails to test. Default: 50, or 100 for the latest; most: 1000.
    pub limit: Option<u32>,
    /// Only those that arrived at or after this moment.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// What else a mail must look like.
    #[serde(rename = "match")]
    pub matcher: Option<Matcher>,
    /// A further test of the caller's, which may be async. Its failure ends the call.
    #[serde(skip)]
    pub predicate: Option<Callback<Request, bool>>,
}

/// Which mail to wait for, and how long.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WaitForEmailOptions {
    /// Which mail is wanted.
    #[serde(flatten)]
    pub criteria: EmailCriteria,
    /// How long to wait, since when, and any further test.
    #[serde(flatten)]
    pub wait: WaitOptions,
}

impl From<EmailCriteria> for ListEmailsOptions {
    fn from(criteria: EmailCriteria) -> Self {
        Self { criteria, ..Self::default() }
    }
}

impl From<EmailCriteria> for WaitForEmailOptions {
    fn from(criteria: EmailCriteria) -> Self {
        Self { criteria, ..Self::default() }
    }
}

/// The criteria come first, so that a caller's own test only ever sees mail.
pub(super) fn mail_matching(criteria: EmailCriteria, further: Option<Matcher>) -> Matcher {
    match further {
        Some(further) => match_all([match_email(criteria), further]),
        None => match_email(criteria),
    }
}

/// Where a test mail goes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SendTestEmailOptions {
    /// What follows the `+` in the recipient. Default: no tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

/// What became of a test mail.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SendTestEmailResult {
    /// `captured`.
    pub status: String,
    /// The id of the capture, if the server knows it yet.
    pub request_id: Option<String>,
}

/// A webhook that the server can make of a mail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RenderFormat {
    /// The `email.received` event, unsigned.
    #[default]
    Json,
    /// Postmark's inbound JSON.
    Postmark,
    /// SendGrid's Inbound Parse, a multipart form.
    Sendgrid,
    /// A Mailgun route's URL-encoded form.
    Mailgun,
    /// CloudMailin's normalised JSON.
    Cloudmailin,
}

/// What to make of a mail.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RenderEmailOptions {
    /// Whose webhook to imitate.
    pub format: RenderFormat,
    /// The key that signs the `mailgun` format, of at most 200 characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mailgun_signing_key: Option<Secret>,
}

/// A mail as a webhook, ready to post.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RenderedEmail {
    /// Whose webhook it imitates.
    pub format: RenderFormat,
    /// `POST`.
    pub method: String,
    /// The headers to send it with.
    pub headers: StringMap,
    /// The text to post.
    pub body: String,
}

impl RenderedEmail {
    /// The request that takes it to `url`, for [`send_built`](crate::WebhooksCC::send_built).
    pub fn addressed_to(self, url: impl Into<String>) -> BuiltRequest {
        let Self { method, headers, body, .. } = self;
        BuiltRequest { method, url: url.into(), headers, body: Some(body.into()) }
    }
}
