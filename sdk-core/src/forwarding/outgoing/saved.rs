//! A destination as a server keeps it, with what the API never shows.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    Error, Field, Request, Result, Secret, Timestamp,
    forwarding::{
        Destination, DestinationFormat, DestinationHeader, DestinationHeaderInput,
        DestinationInput, validate::ensure_templates_are_used, validate_destination_input,
    },
    rules::Filter,
};

const CHAT_HOSTS: [&str; 3] = ["hooks.slack.com", "discord.com", "discordapp.com"];
/// The seconds between one failed try and the next.
const RETRY_PAUSES: [u32; 8] = [30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200];

/// A destination with its secrets. Serializing it reveals them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedDestination {
    /// What the API shows.
    pub shown: Destination,
    /// What signs its deliveries.
    pub secret: Secret,
    pub(super) format: DestinationFormat,
    pub(super) headers: Vec<(String, Secret)>,
    pub(super) mailgun_signing_key: Option<Secret>,
}

impl SavedDestination {
    /// A destination with the default settings and no URL yet.
    pub fn new(id: String, secret: Secret, now: Timestamp) -> Self {
        let shown = Destination {
            id,
            enabled: true,
            has_secret: true,
            http: true,
            email: true,
            append_path: true,
            retry_seconds: 86_400,
            created_at: now,
            ..Destination::default()
        };
        let format = DestinationFormat::Auto;
        Self { shown, secret, format, headers: Vec::new(), mailgun_signing_key: None }
    }

    /// The destination with `input` applied, apart from `position`, which concerns the whole list.
    pub fn changed(mut self, input: DestinationInput, now: Timestamp) -> Result<Self> {
        let http = input.http.unwrap_or(self.shown.http);
        let email = input.email.unwrap_or(self.shown.email);
        let input = DestinationInput { http: Some(http), email: Some(email), ..input };
        validate_destination_input(&input)?;
        if let Some(url) = &input.url {
            self.shown.url = url.trim().to_owned();
        }
        self.format = input.format.unwrap_or(self.format);
        let is_plain = self.format == DestinationFormat::Auto && !self.is_on(&CHAT_HOSTS);
        let in_use = if is_plain { DestinationFormat::AsReceived } else { self.format };
        ensure_templates_are_used(&input, in_use)?;
        if let Some(headers) = input.headers {
            self.headers = headers.into_iter().map(|it| self.header(it)).collect::<Result<_>>()?;
        }
        input.mailgun_signing_key.apply(&mut self.mailgun_signing_key);
        self.mailgun_signing_key.take_if(|key| key.expose().is_empty());

        let shown = &mut self.shown;
        (shown.http, shown.email, shown.updated_at) = (http, email, now);
        shown.enabled = input.enabled.unwrap_or(shown.enabled);
        shown.append_path = input.append_path.unwrap_or(shown.append_path);
        shown.keep_order = input.keep_order.unwrap_or(shown.keep_order);
        shown.retry_seconds = input.retry_seconds.unwrap_or(shown.retry_seconds);
        shown.throttle_seconds = input.throttle_seconds.unwrap_or(shown.throttle_seconds);
        shown.delay_seconds = input.delay_seconds.unwrap_or(shown.delay_seconds);
        apply_text(input.name, &mut shown.name);
        apply_text(input.sent_field, &mut shown.sent_field);
        apply_text(input.message_template, &mut shown.message_template);
        input.body_template.apply(&mut shown.body_template);
        input.filter.apply(&mut shown.filter);
        shown.filter.take_if(|filter| filter.conditions.is_empty());
        shown.format = self.format.as_str().into();
        shown.has_mailgun_signing_key = self.mailgun_signing_key.is_some();
        shown.headers = (self.headers.iter())
            .map(|(name, value)| DestinationHeader { name: name.clone(), value: mask(value) })
            .collect();

        if shown.url.is_empty() {
            Err(Error::invalid_input("A new destination needs a url"))
        } else if self.format == DestinationFormat::Template && shown.body_template.is_none() {
            Err(Error::invalid_input("The format template needs a bodyTemplate"))
        } else {
            Ok(self)
        }
    }

    /// A list that was read and sent back has masks for values, which must not replace them.
    fn header(&self, given: DestinationHeaderInput) -> Result<(String, Secret)> {
        let DestinationHeaderInput { name, value } = given;
        let saved = self.headers.iter().find(|(saved, _)| saved.eq_ignore_ascii_case(&name));
        match (value.filter(|value| !value.expose().starts_with(MASK)), saved) {
            (Some(value), _) => Ok((name, value)),
            (None, Some((_, saved))) => Ok((name, saved.clone())),
            (None, None) => Err(Error::invalid_input(format!(
                "The header {name} needs a value, since none is saved"
            ))),
        }
    }

    /// Whether it takes captures of this one's kind.
    pub fn takes_kind(&self, request: &Request) -> bool {
        if request.is_email() { self.shown.email } else { self.shown.http }
    }

    /// Its filter, compiled.
    pub fn filter(&self) -> Filter {
        let filter = self.shown.filter.clone().unwrap_or_default();
        Filter::new(filter.logic, &filter.conditions)
    }

    /// The form in which this capture goes to it; never `auto`.
    pub fn format_for(&self, request: &Request) -> DestinationFormat {
        use DestinationFormat::{AsReceived, Auto, Chat, Json, Template};

        match (self.format, request.is_email()) {
            (Auto, _) if self.is_on(&CHAT_HOSTS) => Chat,
            (Auto | AsReceived, true) => Json,
            (format @ (Json | Template | Chat), _) | (format, true) => format,
            (_, false) => AsReceived,
        }
    }

    /// The pause after the try numbered `attempt`, from 1, has failed; none after the last.
    ///
    /// Only pauses count against `retrySeconds`, so that a delivery which waited for its turn, or
    /// for a stopped server, still gets all its tries.
    pub fn pause_after(&self, attempt: usize) -> Option<Duration> {
        let pauses = RETRY_PAUSES.get(..attempt)?;
        let is_allowed = pauses.iter().sum::<u32>() <= self.shown.retry_seconds;
        pauses.last().filter(|_| is_allowed).map(|&pause| Duration::from_secs(pause.into()))
    }

    pub(super) fn is_on(&self, domains: &[&str]) -> bool {
        let url = Url::parse(&self.shown.url).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        let mut prefixes = domains.iter().filter_map(|domain| host.strip_suffix(domain));
        prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    }
}

/// Blank text clears, as null does.
fn apply_text(given: Field<String>, saved: &mut Option<String>) {
    given.apply(saved);
    *saved = saved.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
}

const MASK: &str = "••••";

fn mask(value: &Secret) -> String {
    let length = value.expose().chars().count();
    let hidden = if length > 8 { length - 4 } else { length };
    MASK.chars().chain(value.expose().chars().skip(hidden)).collect()
}
