//! The calls on an endpoint's destinations.

use http::Method;
use serde_json::json;

use super::{
    Destination, DestinationFormat, DestinationInput, DestinationPreview, DestinationTestResult,
    ListDestinationsOptions, PreviewDestinationOptions, TestDestinationOptions, calls::read_secret,
    template_warnings, validate::ensure_templates_are_used, validate_destination_input,
};
use crate::{
    Error, Result, Secret, WebhooksCC,
    endpoints::endpoint_path,
    transport::{Call, path_segment},
};

/// The URLs to which the account's endpoints deliver their captures.
#[derive(Debug, Clone, Copy)]
pub struct Destinations<'a>(&'a WebhooksCC);

impl WebhooksCC {
    /// The URLs to which the account's endpoints deliver their captures.
    pub fn destinations(&self) -> Destinations<'_> {
        Destinations(self)
    }
}

impl Destinations<'_> {
    /// An endpoint's destinations, by position.
    pub async fn list(
        self,
        slug: &str,
        options: ListDestinationsOptions,
    ) -> Result<Vec<Destination>> {
        let call = Call::get(all(slug)?).query("summary", options.summary.filter(|&on| on));
        self.0.api.json(call).await
    }

    /// Adds a destination. An endpoint has at most 10.
    pub async fn create(self, slug: &str, input: DestinationInput) -> Result<Destination> {
        if input.url.is_none() {
            return Err(Error::invalid_input("A new destination needs a url"));
        }
        let input = input.with_template_read()?;
        ensure_templates_are_used(&input, input.format.unwrap_or(DestinationFormat::Auto))?;
        self.0.api.json(checked(Call::post(all(slug)?).json(&input), Some(&input))?).await
    }

    /// One destination.
    pub async fn get(self, slug: &str, id: &str) -> Result<Destination> {
        self.0.api.json(Call::get(one(slug, id)?)).await
    }

    /// Changes some of a destination's settings.
    pub async fn update(
        self,
        slug: &str,
        id: &str,
        input: DestinationInput,
    ) -> Result<Destination> {
        let input = input.with_template_read()?;
        let call = Call::new(Method::PATCH, one(slug, id)?).json(&input);
        self.0.api.json(checked(call, Some(&input))?).await
    }

    /// Removes a destination. The deliveries that wait for it fail.
    pub async fn delete(self, slug: &str, id: &str) -> Result<()> {
        self.0.api.run(Call::delete(one(slug, id)?)).await
    }

    /// Puts the destinations in the order of `ids`, which names each of them once.
    pub async fn reorder(self, slug: &str, ids: &[String]) -> Result<Vec<Destination>> {
        let call = Call::new(Method::PUT, all(slug)? + "/order");
        self.0.api.json(call.json(&json!({ "ids": ids }))).await
    }

    /// The secret that signs a destination's deliveries.
    pub async fn secret(self, slug: &str, id: &str) -> Result<Secret> {
        read_secret(self.0, Call::get(one(slug, id)? + "/secret")).await
    }

    /// Replaces that secret, and gives the new one.
    pub async fn rotate_secret(self, slug: &str, id: &str) -> Result<Secret> {
        read_secret(self.0, Call::post(one(slug, id)? + "/secret")).await
    }

    /// Sends one delivery, whatever the filter says, and logs nothing. A failure is a result.
    pub async fn test(
        self,
        slug: &str,
        id: &str,
        options: TestDestinationOptions,
    ) -> Result<DestinationTestResult> {
        let call = Call::post(one(slug, id)? + "/test").json(&options);
        self.0.api.json(call).await.map(DestinationTestResult::completed)
    }

    /// What a destination would be sent. Sends and saves nothing.
    pub async fn preview(
        self,
        slug: &str,
        mut options: PreviewDestinationOptions,
    ) -> Result<DestinationPreview> {
        options.destination =
            options.destination.map(DestinationInput::with_template_read).transpose()?;
        let draft = options.destination.as_ref();
        if options.destination_id.is_none() && draft.is_none_or(|draft| draft.url.is_none()) {
            let problem = "A preview needs a destination's id, or a destination with a url";
            return Err(Error::invalid_input(problem));
        }
        let call = Call::post(all(slug)? + "/preview").json(&options).idempotent(true);
        let mut preview: DestinationPreview = self.0.api.json(checked(call, draft)?).await?;
        // The hosted service gives no warnings.
        if let Some(draft) = draft.filter(|_| preview.warnings.is_empty()) {
            preview.warnings =
                template_warnings(draft.body_template.value(), draft.message_template.value());
        }
        Ok(preview)
    }
}

fn all(slug: &str) -> Result<String> {
    Ok(endpoint_path(slug)? + "/destinations")
}

fn one(slug: &str, id: &str) -> Result<String> {
    Ok(format!("{}/{}", all(slug)?, path_segment("destination id", id)?))
}

fn checked(call: Call, input: Option<&DestinationInput>) -> Result<Call> {
    input.map_or(Ok(()), validate_destination_input)?;
    Ok(input.into_iter().flat_map(DestinationInput::secrets).fold(call, Call::holding))
}
