//! A capture on its way out, and what can be said of it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    Request, Result, Timestamp,
    email::{EmailJsonOptions, build_email_json, email_template_context},
    forwarding::SenderTime,
    json,
    placeholders::{
        EMAIL_TEMPLATE_ROOTS, EndpointLabel, REQUEST_TEMPLATE_ROOTS, TemplateContext,
        request_template_context,
    },
    rules::parse_structured_body,
};

/// The `type` of the event that carries a webhook.
pub const REQUEST_RECEIVED: &str = "request.received";

/// The ids of the endpoints that a delivery has come through.
pub(super) const VIA: &str = "webhooks-cc-via";
const MAX_HOPS: usize = 5;
/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLIS: f64 = 1e11;

/// A capture, with what a delivery needs to know beside it.
#[derive(Debug, Clone, Copy)]
pub struct Parcel<'a> {
    /// The capture. A mail's `email_fields` should be filled in.
    pub request: &'a Request,
    /// Its query as it was sent, without the `?`.
    pub raw_query: Option<&'a str>,
    /// The endpoint that captured it.
    pub endpoint: &'a EndpointLabel,
    /// Whether a mail's codes and links go with it.
    pub include_extracts: bool,
}

impl Parcel<'_> {
    /// Whether it is itself a delivery that has been through this endpoint, or through too many.
    pub fn has_looped(&self) -> bool {
        self.hops().count() >= MAX_HOPS || self.hops().any(|id| id == self.request.endpoint_id)
    }

    pub(super) fn via(&self) -> String {
        let earlier = self.hops().take(MAX_HOPS);
        earlier.chain([self.request.endpoint_id.as_str()]).collect::<Vec<_>>().join(", ")
    }

    fn hops(&self) -> impl Iterator<Item = &str> {
        let via = self.request.header(VIA).filter(|_| !self.request.is_email());
        via.into_iter().flat_map(|via| via.split(',')).map(str::trim)
    }

    /// The time at `sent_field` in a webhook's body, or the `Date` of a mail.
    pub fn sender_time(&self, sent_field: Option<&str>) -> Option<SenderTime> {
        let (source, text) = match &self.request.email {
            Some(email) => ("date", email.date.clone()?),
            None => {
                let path = sent_field?;
                let body =
                    parse_structured_body(self.request.text(), self.request.declared_type())?;
                (path, json::value_to_text(json::walk_path(&body, json::parse_path(path))?).into())
            }
        };
        let (at, whole_seconds) = match json::parse_number(&text).filter(|&number| number > 0.0) {
            Some(millis) if millis >= LEAST_MILLIS => (millis as i64, false),
            Some(seconds) => ((seconds * 1000.0).round() as i64, seconds.fract() == 0.0),
            None => (text.parse::<jiff::Timestamp>().ok()?.as_millisecond(), !text.contains('.')),
        };
        jiff::Timestamp::from_millisecond(at).ok()?;
        Some(SenderTime { at: Timestamp::from_millis(at), source: source.into(), whole_seconds })
    }

    /// The `request.received` or `email.received` event.
    pub(super) fn event(&self) -> Result<Value> {
        let Self { request, endpoint, .. } = *self;
        if request.is_email() {
            return build_email_json(request, endpoint, &self.email_options());
        }
        let (bytes, received_at) = (request.body_bytes(), request.received_at.to_iso());
        let text = str::from_utf8(&bytes).ok();
        let data = json!({
            "id": request.id,
            "endpoint": endpoint,
            "receivedAt": received_at,
            "method": request.method,
            "path": request.path,
            "query": self.raw_query,
            "headers": request.headers,
            "contentType": request.declared_type(),
            "ip": request.ip,
            "size": request.size,
            "body": text.filter(|text| !text.is_empty()),
            "bodyBase64": text.is_none().then(|| BASE64_STANDARD.encode(&bytes)),
        });
        Ok(json!({ "type": REQUEST_RECEIVED, "timestamp": received_at, "data": data }))
    }

    /// One template may serve both kinds, so what only the other kind has is null.
    pub(super) fn template_context(&self) -> Result<TemplateContext> {
        let mut context = if self.request.is_email() {
            email_template_context(self.request, self.endpoint, &self.email_options())?
        } else {
            request_template_context(self.request, self.endpoint)
        };
        let roots = REQUEST_TEMPLATE_ROOTS.iter().chain(EMAIL_TEMPLATE_ROOTS);
        for root in roots.filter(|root| !matches!(**root, "uuid" | "now")) {
            context.entry(*root).or_insert(Value::Null);
        }
        Ok(context)
    }

    fn email_options(&self) -> EmailJsonOptions {
        EmailJsonOptions { include_extracts: Some(self.include_extracts), fields: None }
    }
}
