//! The sample payloads and everyday headers of each provider, read from `samples/<id>.json`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Provider,
    keys::Hash,
    pattern::Pattern,
    refuse,
    schemes::{Scheme, recipe::Recipe},
};
use crate::{Result, StringMap};

/// One file of `samples/`. Every string in it is a [`Pattern`].
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct File {
    headers: StringMap,
    message_id: Option<String>,
    /// Used instead when the caller names an event.
    message_id_with_event: Option<String>,
    /// Whether the caller's event has nowhere to go.
    fixed_events: bool,
    templates: IndexMap<String, Entry>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    /// The event's name, where it is not the template's.
    event: Option<String>,
    form: bool,
    headers: StringMap,
    body: Value,
}

pub(super) struct Samples {
    pub message_id: Option<Pattern>,
    pub message_id_with_event: Option<Pattern>,
    pub fixed_events: bool,
    templates: Vec<Template>,
    /// For a specification, which has no payloads of its own.
    blank: Template,
}

pub(super) struct Template {
    pub name: String,
    pub event: String,
    pub is_form: bool,
    pub headers: Vec<(String, Pattern)>,
    pub body: Pattern,
}

impl Samples {
    pub fn parse(source: &str) -> Self {
        let file: File = serde_json::from_str(source).expect("the sample files are tested");
        let text = |source: &String| Pattern::new(source, false);
        let template = |name: &str, entry: &Entry| Template {
            name: name.to_owned(),
            event: entry.event.as_deref().unwrap_or(name).to_owned(),
            is_form: entry.form,
            headers: (entry.headers.iter().chain(&file.headers))
                .map(|(name, value)| (name.clone(), text(value)))
                .collect(),
            body: Pattern::new(&entry.body.to_string(), true),
        };
        Self {
            message_id: file.message_id.as_ref().map(text),
            message_id_with_event: file.message_id_with_event.as_ref().map(text),
            fixed_events: file.fixed_events,
            templates: file.templates.iter().map(|(name, entry)| template(name, entry)).collect(),
            blank: template("", &Entry { body: serde_json::json!({}), ..Entry::default() }),
        }
    }

    /// The template called `name`, or by default the first.
    pub fn template(&self, provider: &str, name: Option<&str>) -> Result<&Template> {
        let Some((name, _)) = name.zip(self.templates.first()) else {
            return Ok(self.templates.first().unwrap_or(&self.blank));
        };
        self.templates.iter().find(|template| template.name == name).ok_or_else(|| {
            let names = self.names().join(", ");
            refuse(
                "unknown_template",
                format!("Unknown template \"{name}\" for {provider}, which has: {names}"),
            )
            .with_hint("For another event, pass its name as the event, with a body or overrides")
        })
    }

    /// The name of the template for an event, if it has one.
    pub fn template_of(&self, event: &str) -> Option<&str> {
        let found = self.templates.iter().find(|it| it.name == event || it.event == event);
        found.map(|template| template.name.as_str())
    }

    fn names(&self) -> Vec<String> {
        self.templates.iter().map(|template| template.name.clone()).collect()
    }
}

/// What can be built for one provider.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TemplateProviderInfo {
    /// The provider's id.
    pub provider: String,
    /// The names of its sample payloads.
    pub templates: Vec<String>,
    /// The one that is used when none is named.
    pub default_template: Option<String>,
    /// Whether building a request needs a secret.
    pub secret_required: bool,
    /// The header that a request built with a secret is signed in, if there is one.
    pub signature_header: Option<String>,
    /// The algorithm of that signature, such as `hmac-sha256`.
    pub signature_algorithm: Option<String>,
}

impl Provider {
    /// Its templates, and how requests built from them are signed.
    pub fn template_info(&self) -> TemplateProviderInfo {
        let algorithm = match self.scheme {
            Scheme::Hmac(Recipe { hash: Hash::Sha1, .. }) | Scheme::Twilio => Some("hmac-sha1"),
            Scheme::Hmac(_) | Scheme::Mailgun | Scheme::Adyen => Some("hmac-sha256"),
            Scheme::Token { .. } => Some("token"),
            Scheme::PayPal => Some("rsa-sha256"),
            Scheme::Plaid => Some("jwt-es256"),
            Scheme::Discord | Scheme::SendGrid => None,
        };
        let header = match &self.scheme {
            Scheme::Hmac(recipe) => Some(recipe.headers.signature),
            Scheme::Adyen | Scheme::Discord | Scheme::SendGrid => None,
            other => other.headers_read().first().copied(),
        };
        let templates = self.samples().names();
        TemplateProviderInfo {
            provider: self.id().to_owned(),
            default_template: templates.first().cloned(),
            templates,
            secret_required: self.needs_secret(),
            signature_header: header.map(str::to_owned),
            signature_algorithm: algorithm.map(str::to_owned),
        }
    }
}

/// [`Provider::template_info`] for every provider, by id.
pub fn template_metadata() -> IndexMap<String, TemplateProviderInfo> {
    Provider::all()
        .iter()
        .map(|provider| (provider.id().to_owned(), provider.template_info()))
        .collect()
}
