use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A parsed mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailCapture {
    /// The decoded subject.
    pub subject: Option<String>,
    /// The `Date` header, in RFC 3339.
    pub date: Option<String>,
    /// The `Message-ID` header.
    pub message_id: Option<String>,
    /// What follows the `+` in the recipient.
    pub tag: Option<String>,
    /// The authors.
    pub from: Vec<EmailAddress>,
    /// The `To` header.
    pub to: Vec<EmailAddress>,
    /// The `Cc` header.
    pub cc: Vec<EmailAddress>,
    /// The `Reply-To` header.
    pub reply_to: Vec<EmailAddress>,
    /// The `Sender` header.
    pub sender: Vec<EmailAddress>,
    /// The ids of the messages that this one answers.
    pub in_reply_to: Vec<String>,
    /// The plain text.
    pub text: Option<String>,
    /// The HTML part.
    pub html: Option<String>,
    /// Whether `text` was made from the HTML.
    pub text_from_html: bool,
    /// Whether the message could not be parsed.
    pub parse_error: bool,
    /// The attachments, without their contents.
    pub attachments: Vec<EmailAttachment>,
    /// The results of SPF, DKIM, DMARC and reverse DNS.
    pub auth: Option<Map<String, Value>>,
    /// The spam filter's score and reasons.
    pub spam: Option<Map<String, Value>>,
    /// The SMTP envelope and connection.
    pub smtp: Option<Map<String, Value>>,
    /// Which parts were cut to fit the limits.
    pub truncated: Map<String, Value>,
}

/// A mailbox in a header.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailAddress {
    /// The display name.
    pub name: Option<String>,
    /// The address itself.
    pub address: Option<String>,
}

/// A file in a mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailAttachment {
    /// The name that the sender gave it.
    pub filename: Option<String>,
    /// Its media type.
    pub content_type: String,
    /// Its decoded size in bytes.
    pub size: u64,
    /// The id by which the HTML refers to it.
    pub content_id: Option<String>,
    /// Whether it is shown inside the message.
    pub inline: bool,
}

/// What a test usually wants from a mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailExtracts {
    /// One-time codes, the likeliest first.
    pub codes: Vec<String>,
    /// Links, those that act on an account first.
    pub links: Vec<ExtractedLink>,
}

/// A link in a mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ExtractedLink {
    /// Where it leads.
    pub url: String,
    /// Its text in the HTML.
    pub label: Option<String>,
    /// Whether it confirms, resets, signs in or the like.
    pub action: bool,
}

/// A named value that the server reads from each mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct EmailField {
    /// The name under which the value appears.
    pub name: String,
    /// Where to look: `subject`, `text`, `html`, `from`, `to` or `header`.
    pub from: String,
    /// A regular expression; its first group, or else the whole match, is the value.
    pub pattern: String,
    /// The header to read when `from` is `header`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
}

impl EmailCapture {
    /// The To addresses, then the Cc addresses.
    pub fn recipients(&self) -> impl Iterator<Item = &EmailAddress> {
        self.to.iter().chain(&self.cc)
    }

    /// The verdict of `spf`, `dkim` or `dmarc`. Among several DKIM signatures, any pass wins.
    pub fn auth_verdict(&self, check: &str) -> Option<&str> {
        match self.auth.as_ref()?.get(check)? {
            Value::Array(signatures) => signatures
                .iter()
                .filter_map(|signature| signature["result"].as_str())
                .min_by_key(|result| *result != "pass"),
            single => single["result"].as_str(),
        }
    }

    /// The spam filter's score.
    pub fn spam_score(&self) -> Option<f64> {
        self.spam.as_ref()?.get("score")?.as_f64()
    }
}

/// `Name <address>`, or whichever of the two there is.
impl fmt::Display for EmailAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [&self.name, &self.address].map(|part| part.as_deref().unwrap_or_default()) {
            ["", only] | [only, ""] => f.write_str(only),
            [name, address] => write!(f, "{name} <{address}>"),
        }
    }
}

/// Mailboxes as a header lists them.
#[cfg(feature = "email")]
pub(super) fn mailbox_list<'a>(mailboxes: impl IntoIterator<Item = &'a EmailAddress>) -> String {
    mailboxes.into_iter().map(EmailAddress::to_string).collect::<Vec<_>>().join(", ")
}
