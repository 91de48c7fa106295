//! The request of one try, in each format.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde_json::Value;
use url::Url;

use super::{Parcel, SavedDestination, chat, parcel::VIA};
use crate::{
    BuiltRequest, Error, Result, StringMap, Timestamp,
    email::{InboundEmailFormat, InboundEmailOptions, render_inbound_email},
    forwarding::{DestinationFormat, PreviewedDelivery, validate::is_servers_header},
    placeholders::{RenderOptions, render_json_template},
    providers::{sign_forwarded, sign_relayed},
    send::encode_path,
};

/// The `User-Agent` of what a server makes of a capture.
pub const USER_AGENT: &str = "webhooks.cc (+https://webhooks.cc/docs/forwarding)";
const JSON: &str = "application/json";

impl SavedDestination {
    /// The request that delivers `parcel` in the try numbered `attempt`, from 1.
    pub fn build(
        &self,
        parcel: &Parcel<'_>,
        attempt: usize,
        now: Timestamp,
    ) -> Result<BuiltRequest> {
        let rendering = RenderOptions { now: Some(now), ..RenderOptions::default() };
        let inbound = |format| self.inbound(format, parcel, now);
        let mut built = match self.format_for(parcel.request) {
            DestinationFormat::Auto | DestinationFormat::AsReceived => {
                self.as_received(parcel, attempt)?
            }
            DestinationFormat::Json => self.signed(&parcel.event()?, parcel, now)?,
            DestinationFormat::Template => {
                let template = self.shown.body_template.as_ref().unwrap_or(&Value::Null);
                let body = render_json_template(template, &parcel.template_context()?, &rendering)?;
                self.signed(&body, parcel, now)?
            }
            DestinationFormat::Chat => {
                self.post(JSON, chat::message(self, parcel, &rendering)?.to_string().into())
            }
            DestinationFormat::Postmark => inbound(InboundEmailFormat::Postmark)?,
            DestinationFormat::Sendgrid => inbound(InboundEmailFormat::Sendgrid)?,
            DestinationFormat::Mailgun => inbound(InboundEmailFormat::Mailgun)?,
            DestinationFormat::Cloudmailin => inbound(InboundEmailFormat::Cloudmailin)?,
        };
        built.set_header(VIA, &parcel.via());
        self.headers.iter().for_each(|(name, value)| built.set_header(name, value.expose()));
        Ok(built)
    }

    /// The first try as the API shows it, with the destination's own headers masked.
    pub fn preview(&self, parcel: &Parcel<'_>, now: Timestamp) -> Result<PreviewedDelivery> {
        let mut built = self.build(parcel, 1, now)?;
        self.shown.headers.iter().for_each(|header| built.set_header(&header.name, &header.value));
        let body = built.text().map(str::to_owned);
        let BuiltRequest { method, url, headers, body: bytes } = built;
        let body_base64 = bytes.filter(|_| body.is_none()).map(|it| BASE64_STANDARD.encode(it));
        Ok(PreviewedDelivery { method, url, headers, body, body_base64 })
    }

    fn post(&self, content_type: &str, body: Bytes) -> BuiltRequest {
        let headers = [("content-type", content_type), ("user-agent", USER_AGENT)];
        BuiltRequest {
            method: "POST".into(),
            url: self.shown.url.clone(),
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            body: Some(body),
        }
    }

    fn signed(&self, body: &Value, parcel: &Parcel<'_>, now: Timestamp) -> Result<BuiltRequest> {
        let id = format!("msg_{}", parcel.request.id.replace('-', ""));
        let body = Bytes::from(body.to_string());
        let signature = sign_forwarded(self.secret.expose(), &id, now, &body)?;
        let mut built = self.post(JSON, body);
        signature.iter().for_each(|(name, value)| built.set_header(name, value));
        Ok(built)
    }

    fn inbound(
        &self,
        format: InboundEmailFormat,
        parcel: &Parcel<'_>,
        now: Timestamp,
    ) -> Result<BuiltRequest> {
        let mailgun_signing_key = self.mailgun_signing_key.clone();
        let options = InboundEmailOptions { mailgun_signing_key, now: Some(now) };
        let mail = render_inbound_email(format, parcel.request, &options)?;
        Ok(self.post(&mail.content_type, mail.body.into()))
    }

    fn as_received(&self, parcel: &Parcel<'_>, attempt: usize) -> Result<BuiltRequest> {
        let request = parcel.request;
        let has_body = !matches!(request.method.as_str(), "GET" | "HEAD");
        let body = has_body.then(|| Bytes::from(request.body_bytes().into_owned()));
        let signed = body.as_deref().unwrap_or_default();
        let mut own = sign_relayed(self.secret.expose(), &request.id, request.received_at, signed)?;
        own.push(("webhooks-cc-endpoint", parcel.endpoint.slug.clone()));
        own.push(("webhooks-cc-attempt", attempt.to_string()));

        let mut headers: StringMap = request.headers.clone();
        headers.retain(|name, _| !is_servers_header(name));
        headers.extend(own.into_iter().map(|(name, value)| (name.to_owned(), value)));
        Ok(BuiltRequest {
            method: request.method.clone(),
            url: self.target(parcel)?,
            headers,
            body,
        })
    }

    /// Anyone can choose a capture's path, so it must not climb out of the destination's.
    fn target(&self, parcel: &Parcel<'_>) -> Result<String> {
        let mut url = Url::parse(&self.shown.url)
            .map_err(|error| Error::invalid_input(format!("Invalid URL: {error}")))?;
        let segments = parcel.request.path.split('/').skip(1);
        let kept = segments.filter(|segment| !matches!(*segment, "." | ".."));
        let path = kept.collect::<Vec<_>>().join("/");
        if self.shown.append_path && !path.is_empty() {
            let own = url.path().trim_end_matches('/').to_owned();
            url.set_path(&format!("{own}/{}", encode_path(&path)));
        }
        let queries = [url.query(), parcel.raw_query].into_iter().flatten();
        let query = queries.filter(|query| !query.is_empty()).collect::<Vec<_>>().join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        Ok(url.into())
    }
}
