//! Telling from a request which provider sent it, and about what.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::{HeaderLookup, skim::Skim};
use crate::json;

/// The part of a request that gave its provider away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DetectedVia {
    /// A header.
    Header,
    /// The shape of the body.
    Body,
}

/// The provider and event that a request looks like.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DetectedWebhook {
    /// The provider's id.
    pub provider: String,
    /// The provider's name for the event, if the request gives one.
    pub event: Option<String>,
    /// Where the evidence is.
    pub via: DetectedVia,
    /// The header, or the path in the body, that matched.
    pub matched_on: String,
}

/// Recognises a request by its headers and body. Anyone can imitate these: verify before trusting.
pub fn detect_webhook(headers: &dyn HeaderLookup, body: &str) -> Option<DetectedWebhook> {
    let request = Evidence { headers, text: body, json: OnceCell::new() };
    RULES.iter().find_map(|(provider, signs, event)| {
        let (via, matched_on) = signs.iter().find_map(|sign| sign.find(&request))?;
        let event = event.read(&request);
        Some(DetectedWebhook {
            provider: (*provider).into(),
            event,
            via,
            matched_on: matched_on.into(),
        })
    })
}

/// A request whose body is read at most once, and only if a rule asks.
struct Evidence<'a> {
    headers: &'a dyn HeaderLookup,
    text: &'a str,
    json: OnceCell<Skim<'a>>,
}

impl<'a> Evidence<'a> {
    fn json(&self) -> &Skim<'a> {
        self.json.get_or_init(|| Skim::new(json::trim(self.text)).unwrap_or_default())
    }

    fn has_header(&self, name: &str) -> bool {
        self.headers.header(name).is_some()
    }

    fn has_field(&self, path: &str) -> bool {
        self.json().raw(path).is_some_and(|raw| raw != "null")
    }

    fn header(&self, name: &str) -> Option<String> {
        tidy(&self.headers.header(name)?)
    }

    fn field(&self, path: &str) -> Option<String> {
        tidy(&self.json().string(path)?)
    }
}

fn tidy(text: &str) -> Option<String> {
    Some(json::trim(text)).filter(|text| !text.is_empty()).map(str::to_owned)
}

type Test = fn(&Evidence) -> bool;

/// Something that marks a provider's requests.
enum Sign {
    Header(&'static str),
    HeaderIf(&'static str, Test),
    Field(&'static str),
    FieldIf(&'static str, Test),
}

impl Sign {
    fn find(&self, request: &Evidence) -> Option<(DetectedVia, &'static str)> {
        let (via, name, found) = match *self {
            Header(name) => (DetectedVia::Header, name, request.has_header(name)),
            HeaderIf(name, test) => {
                (DetectedVia::Header, name, request.has_header(name) && test(request))
            }
            Field(path) => (DetectedVia::Body, path, request.has_field(path)),
            FieldIf(path, test) => {
                (DetectedVia::Body, path, request.has_field(path) && test(request))
            }
        };
        found.then_some((via, name))
    }
}

/// Where a provider names the event.
enum Event {
    Nowhere,
    InHeader(&'static str),
    At(&'static str),
    By(fn(&Evidence) -> Option<String>),
}

impl Event {
    fn read(&self, request: &Evidence) -> Option<String> {
        match *self {
            Nowhere => None,
            InHeader(name) => request.header(name),
            At(path) => request.field(path),
            By(read) => read(request),
        }
    }
}

use Event::{At, By, InHeader, Nowhere};
use Sign::{Field, FieldIf, Header, HeaderIf};

/// The first row that matches wins: Meta shares GitHub's header, and Resend shares Clerk's.
#[rustfmt::skip]
static RULES: &[(&str, &[Sign], Event)] = &[
    ("stripe", &[Header("stripe-signature")], At("type")),
    ("square", &[Header("x-square-hmacsha256-signature")], At("type")),
    ("hubspot", &[Header("x-hubspot-signature-v3")], At("0.subscriptionType")),
    ("mailgun", &[FieldIf("signature.token", |r| r.has_field("signature.timestamp"))], At("event-data.event")),
    ("calendly", &[Header("calendly-webhook-signature")], At("event")),
    ("mux", &[Header("mux-signature")], At("type")),
    ("sentry", &[Header("sentry-hook-signature")], By(sentry_event)),
    ("meta", &[FieldIf("object", is_meta)], At("object")),
    ("github", &[Header("x-github-event"), Header("x-hub-signature-256")], InHeader("x-github-event")),
    ("shopify", &[Header("x-shopify-hmac-sha256"), Header("x-shopify-topic")], InHeader("x-shopify-topic")),
    ("slack", &[Header("x-slack-signature")], By(slack_event)),
    ("twilio", &[Header("x-twilio-signature")], Nowhere),
    ("paddle", &[Header("paddle-signature")], At("event_type")),
    ("linear", &[Header("linear-signature")], By(linear_event)),
    ("sendgrid", &[Field("0.sg_event_id"), Header("x-twilio-email-event-webhook-signature")], At("0.event")),
    ("resend", &[HeaderIf("svix-id", is_resend)], At("type")),
    ("clerk", &[Header("svix-id")], At("type")),
    ("discord", &[HeaderIf("x-signature-ed25519", |r| r.has_header("x-signature-timestamp"))], By(discord_event)),
    ("vercel", &[Header("x-vercel-signature")], At("type")),
    ("gitlab", &[Header("x-gitlab-event"), Header("x-gitlab-token")], By(gitlab_event)),
    ("typeform", &[Header("typeform-signature")], At("event_type")),
    ("standard-webhooks", &[HeaderIf("webhook-signature", is_standard)], At("type")),
    ("lemonsqueezy", &[Field("meta.event_name")], At("meta.event_name")),
    ("coinbase-commerce", &[Header("x-cc-webhook-signature")], At("event.type")),
    ("razorpay", &[Header("x-razorpay-signature")], At("event")),
    ("cal", &[Header("x-cal-signature-256")], At("triggerEvent")),
    ("bitbucket", &[Header("x-event-key")], InHeader("x-event-key")),
    ("intercom", &[HeaderIf("x-hub-signature", is_intercom)], At("topic")),
    ("telegram", &[Header("x-telegram-bot-api-secret-token")], Nowhere),
    ("docusign", &[Header("x-docusign-signature-1")], At("event")),
    ("adyen", &[Field("notificationItems"), Header("hmacsignature")], By(adyen_event)),
    ("paypal", &[Header("paypal-transmission-sig")], At("event_type")),
    ("plaid", &[Header("plaid-verification")], At("webhook_type")),
    ("workos", &[Header("workos-signature")], At("event")),
];

fn is_meta(request: &Evidence) -> bool {
    const OBJECTS: [&str; 5] =
        ["whatsapp_business_account", "page", "instagram", "user", "permissions"];
    request.json().opens_with("entry", &['['])
        && request.field("object").is_some_and(|object| OBJECTS.contains(&object.as_str()))
}

/// Clerk has `email.` events too, but wraps them in an `object` member.
fn is_resend(request: &Evidence) -> bool {
    let is_resend_type =
        |name: String| matches!(name.split_once('.'), Some(("email" | "contact" | "domain", _)));
    !request.has_field("object") && request.field("type").is_some_and(is_resend_type)
}

fn is_standard(request: &Evidence) -> bool {
    request.has_header("webhook-id") && request.has_header("webhook-timestamp")
}

fn is_intercom(request: &Evidence) -> bool {
    request.header("x-hub-signature").is_some_and(|value| value.starts_with("sha1="))
        || request.field("type").is_some_and(|kind| kind == "notification_event")
}

fn sentry_event(request: &Evidence) -> Option<String> {
    let resource = request.header("sentry-hook-resource")?;
    Some(request.field("action").map(|action| format!("{resource}.{action}")).unwrap_or(resource))
}

fn slack_event(request: &Evidence) -> Option<String> {
    request.field("type").or_else(|| {
        let mut form = form_urlencoded::parse(request.text.as_bytes());
        tidy(&form.find(|(name, _)| name == "command")?.1)
    })
}

fn linear_event(request: &Evidence) -> Option<String> {
    Some(format!("{}.{}", request.field("type")?, request.field("action")?).to_lowercase())
}

fn discord_event(request: &Evidence) -> Option<String> {
    let name = match request.json().raw("type")? {
        "1" => "ping",
        "2" => "interaction_create",
        "3" => "message_component",
        _ => return None,
    };
    Some(name.into())
}

fn gitlab_event(request: &Evidence) -> Option<String> {
    let name = request.header("x-gitlab-event")?.to_lowercase();
    Some(name.strip_suffix(" hook").unwrap_or(&name).replace(' ', "_"))
}

fn adyen_event(request: &Evidence) -> Option<String> {
    let code = request.field("notificationItems.0.NotificationRequestItem.eventCode");
    code.or_else(|| request.field("type"))
}
