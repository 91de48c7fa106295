//! What can be set on an endpoint. Whatever the server would not honour is refused.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use webhooks_cc::{
    Endpoint, Error, MockResponse, ResponseRule, Secret, Timestamp,
    email::{EmailField, FieldReader, validate_email_fields},
    placeholders::EndpointLabel,
    providers::Verifier,
    rules::{Responder, validate_mock_response, validate_response_rules},
};

use super::Record;
use crate::{
    forwarding::DestinationList,
    http::{Fields, Outcome, Refusal, merged},
};

const GENERIC_HMAC: &str = "generic-hmac";

/// Stored as JSON, so a new member needs no migration.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    name: Option<String>,
    mock_response: Option<MockResponse>,
    response_rules: Vec<ResponseRule>,
    pub(crate) destinations: DestinationList,
    signing_provider: Option<String>,
    signing_secret: Option<Secret>,
    signing_header: Option<String>,
    show_email_extracts: Option<bool>,
    email_fields: Vec<EmailField>,
}

fn invalid(problem: impl Into<String>) -> Refusal {
    Refusal::plain(400, problem)
}

fn refused_by_core(error: Error) -> Refusal {
    invalid(error.message())
}

/// A member's value; `None` for null.
fn parse<T: DeserializeOwned>(key: &str, value: &Value) -> Outcome<Option<T>> {
    Option::deserialize(value).map_err(|error| invalid(format!("Invalid {key}: {error}")))
}

/// Text, for which `""` means the same as null. A refusal does not repeat the value.
fn text(key: &str, value: &Value) -> Outcome<Option<String>> {
    let text = parse::<String>(key, value).map_err(|_| invalid(format!("{key} must be text")))?;
    Ok(text.filter(|text| !text.is_empty()))
}

fn name(value: &Value) -> Outcome<Option<String>> {
    match parse::<String>("name", value)?.as_deref().map(str::trim) {
        Some(name) if !(1..=100).contains(&name.chars().count()) => {
            Err(invalid("name must have 1 to 100 characters"))
        }
        name => Ok(name.map(str::to_owned)),
    }
}

/// Whether a mock response has all the members that a new one needs.
pub(super) fn is_whole_response(value: &Value) -> bool {
    ["status", "body", "headers"].iter().all(|member| value.get(member).is_some())
}

/// A whole response replaces the saved one, and a part of one changes it.
fn mock_response(saved: Option<MockResponse>, value: &Value) -> Outcome<Option<MockResponse>> {
    let is_known = |key: &&String| ["status", "body", "headers", "delay"].contains(&key.as_str());
    if let Some(key) = value.as_object().and_then(|given| given.keys().find(|key| !is_known(key))) {
        return Err(invalid(format!("mockResponse has no member {key}")));
    }
    let value = match saved {
        Some(saved) if value.is_object() && !is_whole_response(value) => {
            &merged(json!(saved), value.clone())
        }
        _ => value,
    };
    let mut mock: Option<MockResponse> = parse("mockResponse", value)?;
    if let Some(mock) = &mut mock {
        validate_mock_response(mock).map_err(refused_by_core)?;
        make_sendable(mock)?;
    }
    Ok(mock)
}

fn response_rules(value: &Value) -> Outcome<Vec<ResponseRule>> {
    let mut rules: Vec<ResponseRule> = parse("responseRules", value)?.unwrap_or_default();
    validate_response_rules(&rules).map_err(refused_by_core)?;
    rules.iter_mut().try_for_each(|rule| make_sendable(&mut rule.response))?;
    Ok(rules)
}

fn make_sendable(response: &mut MockResponse) -> Outcome<()> {
    response.delay.take_if(|delay| delay.is_zero());
    if response.status < 200 {
        return Err(invalid("The local server cannot end an exchange with a status below 200"));
    }
    Ok(())
}

impl Settings {
    /// Changes the settings that `body` names. Null clears one.
    pub(super) fn apply(&mut self, body: &Fields, now: Timestamp) -> Outcome<()> {
        for (key, value) in &body.0 {
            match key.as_str() {
                "name" => self.name = name(value)?,
                "mockResponse" => {
                    self.mock_response = mock_response(self.mock_response.take(), value)?;
                }
                "responseRules" => self.response_rules = response_rules(value)?,
                "signingProvider" => self.signing_provider = text(key, value)?,
                "signingSecret" => self.signing_secret = text(key, value)?.map(Secret::from),
                "signingHeader" => self.signing_header = text(key, value)?,
                "showEmailExtracts" => self.show_email_extracts = parse(key, value)?,
                "emailFields" => {
                    self.email_fields = parse(key, value)?.unwrap_or_default();
                    validate_email_fields(&self.email_fields).map_err(refused_by_core)?;
                }
                _ if DestinationList::is_key(key) => {}
                _ => return Err(invalid(format!("The local server cannot honour {key}"))),
            }
        }
        self.destinations.apply(body, now)?;
        self.settle_signing(body)
    }

    /// Drops the signing settings that a change has made meaningless, unless it set them.
    fn settle_signing(&mut self, body: &Fields) -> Outcome<()> {
        let is_set = |key: &str| body.text(key).is_some_and(|text| !text.is_empty());
        let provider = self.signing_provider.as_deref();
        if provider.is_none() && self.signing_secret.take().is_some() && is_set("signingSecret") {
            return Err(invalid("signingSecret needs a signingProvider"));
        }
        if provider != Some(GENERIC_HMAC)
            && self.signing_header.take().is_some()
            && is_set("signingHeader")
        {
            return Err(invalid("signingHeader is only for the signingProvider generic-hmac"));
        }
        if is_set("signingProvider") && self.signing_secret.is_none() {
            return Err(invalid("signingProvider needs a signingSecret"));
        }
        self.verifier().map(drop)
    }

    /// What checks the signatures of captures, if a secret is saved.
    pub(crate) fn verifier(&self) -> Outcome<Option<Verifier>> {
        let (Some(provider), Some(secret)) = (&self.signing_provider, &self.signing_secret) else {
            return Ok(None);
        };
        let header = self.signing_header.as_deref().unwrap_or_default();
        let verifier = match provider.as_str() {
            GENERIC_HMAC => Verifier::generic_hmac(header, secret.expose()),
            provider => Verifier::new(provider, [secret.expose()]),
        };
        match verifier.map_err(refused_by_core)? {
            verifier if verifier.provider() == "paypal" => Err(invalid(
                "The local server cannot check paypal, which takes a certificate from the internet",
            )),
            verifier => Ok(Some(verifier)),
        }
    }

    pub(crate) fn responder(&self) -> Responder {
        Responder::new(self.mock_response.as_ref(), &self.response_rules)
    }

    /// Whether mails carry their codes and links.
    pub(crate) fn shows_extracts(&self) -> bool {
        self.show_email_extracts.unwrap_or(true)
    }

    pub(crate) fn field_reader(&self) -> Outcome<FieldReader> {
        FieldReader::new(&self.email_fields).map_err(refused_by_core)
    }

    /// The endpoint as placeholders see it.
    pub(crate) fn label(&self, endpoint: &Record) -> EndpointLabel {
        EndpointLabel { slug: endpoint.slug.clone(), name: self.name.clone() }
    }

    pub(super) fn into_wire(self) -> Endpoint {
        Endpoint {
            show_email_extracts: Some(self.shows_extracts()),
            name: self.name,
            mock_response: self.mock_response,
            response_rules: self.response_rules,
            signing_provider: self.signing_provider,
            signing_header: self.signing_header,
            has_signing_secret: self.signing_secret.is_some(),
            email_fields: self.email_fields,
            ..self.destinations.mirror()
        }
    }
}
