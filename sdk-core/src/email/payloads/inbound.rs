//! A mail as the inbound webhooks of four mail services would post it.

use hmac::{Hmac, KeyInit, Mac};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{NULL, email_header_list, smtp, without_nulls};
use crate::{
    Request, Result, Secret, Timestamp,
    email::{EmailAddress, EmailCapture, mailbox_list, parse_reply, reply_text},
    inspect::FORM_TYPE,
    json::value_to_text,
};

/// Postmark gives these their own members.
const POSTMARK_OWN_HEADERS: [&str; 7] = ["from", "to", "cc", "bcc", "subject", "date", "reply-to"];

/// A mail service whose inbound webhook can be imitated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum InboundEmailFormat {
    /// Postmark's inbound JSON.
    Postmark,
    /// SendGrid's Inbound Parse, a multipart form.
    Sendgrid,
    /// A Mailgun route's URL-encoded form.
    Mailgun,
    /// CloudMailin's normalised JSON.
    Cloudmailin,
}

/// Every format, with the name of its service.
pub const INBOUND_EMAIL_FORMATS: [(InboundEmailFormat, &str); 4] = [
    (InboundEmailFormat::Postmark, "Postmark"),
    (InboundEmailFormat::Sendgrid, "SendGrid"),
    (InboundEmailFormat::Mailgun, "Mailgun"),
    (InboundEmailFormat::Cloudmailin, "CloudMailin"),
];

/// How a Mailgun payload is signed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct InboundEmailOptions {
    /// The key to sign with. Without one, `signature` is empty.
    pub mailgun_signing_key: Option<Secret>,
    /// The moment of signing. Default: this machine's clock.
    #[serde(default, deserialize_with = "crate::time::options::moment")]
    pub now: Option<Timestamp>,
}

/// The body of an inbound webhook.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InboundEmail {
    /// The `Content-Type` to send it with.
    pub content_type: String,
    /// The text to post.
    pub body: String,
}

/// A mail as a service would post it. No format carries the contents of attachments.
pub fn render_inbound_email(
    format: InboundEmailFormat,
    request: &Request,
    options: &InboundEmailOptions,
) -> Result<InboundEmail> {
    let payload = inbound_email_payload(format, request, options)?;
    let fields =
        payload.as_object().into_iter().flatten().map(|(name, it)| (name, value_to_text(it)));
    let (content_type, body) = match format {
        InboundEmailFormat::Postmark | InboundEmailFormat::Cloudmailin => {
            ("application/json".to_owned(), payload.to_string())
        }
        InboundEmailFormat::Mailgun => {
            let mut form = form_urlencoded::Serializer::new(String::new());
            (FORM_TYPE.to_owned(), form.extend_pairs(fields).finish())
        }
        InboundEmailFormat::Sendgrid => {
            // Random, so that no mail can hold it.
            let boundary = uuid::Uuid::new_v4().simple();
            let part = |(name, value)| {
                format!(
                    "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n"
                )
            };
            let parts: String = fields.map(part).collect();
            (
                format!("multipart/form-data; boundary={boundary}"),
                format!("{parts}--{boundary}--\r\n"),
            )
        }
    };
    Ok(InboundEmail { content_type, body })
}

/// The members or form fields that [`render_inbound_email`] encodes.
pub fn inbound_email_payload(
    format: InboundEmailFormat,
    request: &Request,
    options: &InboundEmailOptions,
) -> Result<Value> {
    let mail =
        Mail { request, email: request.parsed_email()?, headers: email_header_list(request) };
    Ok(match format {
        InboundEmailFormat::Postmark => mail.postmark(),
        InboundEmailFormat::Sendgrid => mail.sendgrid(),
        InboundEmailFormat::Mailgun => mail.mailgun(options),
        InboundEmailFormat::Cloudmailin => mail.cloudmailin(),
    })
}

struct Mail<'a> {
    request: &'a Request,
    email: &'a EmailCapture,
    headers: Vec<(String, String)>,
}

fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}

impl Mail<'_> {
    fn header(&self, wanted: &str) -> &str {
        let found = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map_or("", |(_, value)| value)
    }

    fn envelope(&self, member: &str) -> &str {
        smtp(self.email, member).as_str().unwrap_or_default()
    }

    fn envelope_recipients(&self) -> Value {
        match smtp(self.email, "envelopeTo") {
            Value::Null => json!([self.request.path]),
            recipients => recipients.clone(),
        }
    }

    fn check(&self, name: &str) -> &Value {
        self.email.auth.as_ref().and_then(|auth| auth.get(name)).unwrap_or(&NULL)
    }

    fn postmark(&self) -> Value {
        let email = self.email;
        let full = |mailbox: &EmailAddress| {
            let address = or_empty(&mailbox.address);
            let local = address.rsplit_once('@').map_or(address, |(local, _)| local);
            let hash = local.split_once('+').map_or("", |(_, tag)| tag);
            json!({ "Email": address, "Name": or_empty(&mailbox.name), "MailboxHash": hash })
        };
        let author = email.from.first().cloned().unwrap_or_default();
        let is_own =
            |name: &str| POSTMARK_OWN_HEADERS.iter().any(|own| own.eq_ignore_ascii_case(name));
        let others = self.headers.iter().filter(|(name, _)| !is_own(name));
        json!({
            "FromName": or_empty(&author.name),
            "MessageStream": "inbound",
            "From": or_empty(&author.address),
            "FromFull": full(&author),
            "To": mailbox_list(&email.to),
            "ToFull": email.to.iter().map(full).collect::<Value>(),
            "Cc": mailbox_list(&email.cc),
            "CcFull": email.cc.iter().map(full).collect::<Value>(),
            "Bcc": "",
            "BccFull": [],
            "OriginalRecipient": self.request.path,
            "Subject": or_empty(&email.subject),
            "MessageID": self.request.id,
            "ReplyTo": mailbox_list(&email.reply_to),
            "MailboxHash": or_empty(&email.tag),
            "Date": self.header("date"),
            "TextBody": or_empty(&email.text),
            "HtmlBody": or_empty(&email.html),
            "StrippedTextReply": reply_text(or_empty(&email.text)).unwrap_or_default(),
            "Tag": "",
            "Headers": others.map(|(name, it)| json!({ "Name": name, "Value": it })).collect::<Value>(),
            "Attachments": [],
        })
    }

    fn sendgrid(&self) -> Value {
        let email = self.email;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let verdict = |signature: &Value| {
            format!("@{} : {}", text(&signature["domain"]), text(&signature["result"]))
        };
        let dkim: Vec<_> =
            self.check("dkim").as_array().into_iter().flatten().map(verdict).collect();
        let symbols = email.spam.as_ref().and_then(|spam| spam.get("symbols")?.as_array());
        let reason = |symbol: &Value| {
            format!("{} {}\n", value_to_text(&symbol["score"]), text(&symbol["name"]))
        };
        let charsets =
            ["to", "from", "subject", "text", "html"].into_iter().map(|it| (it, "UTF-8"));
        let envelope =
            json!({ "to": self.envelope_recipients(), "from": self.envelope("envelopeFrom") });
        let fields = json!({
            "headers": self.headers.iter().map(|(name, it)| format!("{name}: {it}\n")).collect::<String>(),
            "dkim": if dkim.is_empty() { "none".to_owned() } else { format!("{{{}}}", dkim.join(", ")) },
            "to": mailbox_list(&email.to),
            "from": mailbox_list(&email.from),
            "text": or_empty(&email.text),
            "html": email.html,
            "sender_ip": self.request.ip,
            "spam_report": symbols.map(|symbols| symbols.iter().map(reason).collect::<String>()),
            "spam_score": email.spam_score().map(crate::json::number_text),
            "envelope": envelope.to_string(),
            "attachments": "0",
            "charsets": charsets.collect::<Value>().to_string(),
            "SPF": email.auth_verdict("spf").unwrap_or("none"),
            "subject": or_empty(&email.subject),
        });
        without_nulls(fields, &["html", "spam_report", "spam_score"])
    }

    fn mailgun(&self, options: &InboundEmailOptions) -> Value {
        let email = self.email;
        let reply = parse_reply(or_empty(&email.text));
        let timestamp = options.now.unwrap_or_else(Timestamp::now).as_secs().to_string();
        let token: String = std::iter::repeat_with(|| fastrand::digit(16)).take(50).collect();
        let signature = options.mailgun_signing_key.as_ref().map(|key| {
            let mac = Hmac::<Sha256>::new_from_slice(key.expose().as_bytes());
            let mac = mac.expect("HMAC takes a key of any length");
            hex::encode(mac.chain_update(&timestamp).chain_update(&token).finalize().into_bytes())
        });
        let fields = json!({
            "recipient": self.request.path,
            "sender": self.envelope("envelopeFrom"),
            "from": mailbox_list(&email.from),
            "subject": or_empty(&email.subject),
            "body-plain": or_empty(&email.text),
            "body-html": email.html,
            "stripped-text": reply.text,
            "stripped-signature": reply.signature,
            "message-headers": json!(self.headers).to_string(),
            "timestamp": timestamp,
            "token": token,
            "signature": signature.unwrap_or_default(),
        });
        without_nulls(fields, &["body-html", "stripped-signature"])
    }

    fn cloudmailin(&self) -> Value {
        let email = self.email;
        let mut repeats = IndexMap::<_, Vec<&str>>::new();
        for (name, value) in &self.headers {
            repeats.entry(name.to_ascii_lowercase().replace('-', "_")).or_default().push(value);
        }
        let header = |(name, values): (String, Vec<&str>)| match values[..] {
            [only] => (name, json!(only)),
            _ => (name, json!(values)),
        };
        let spf = json!({
            "result": email.auth_verdict("spf").unwrap_or("none"),
            "domain": self.check("spf")["domain"].as_str().unwrap_or_default(),
        });
        let payload = json!({
            "headers": repeats.into_iter().map(header).collect::<Value>(),
            "envelope": {
                "to": self.request.path,
                "recipients": self.envelope_recipients(),
                "from": self.envelope("envelopeFrom"),
                "helo_domain": self.envelope("helo"),
                "remote_ip": self.request.ip,
                "spf": spf,
                "tls": !smtp(email, "tls").is_null(),
            },
            "plain": or_empty(&email.text),
            "html": email.html,
            "reply_plain": reply_text(or_empty(&email.text)),
            "attachments": [],
        });
        without_nulls(payload, &["html", "reply_plain"])
    }
}
