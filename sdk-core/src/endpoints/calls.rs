use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    CreateEndpointOptions, Endpoint, ListEndpointsOptions, PreviewResponseOptions,
    UpdateEndpointOptions,
};
use crate::{
    Error, MockResponse, ResponseRule, Result, WebhooksCC,
    email::validate_email_fields,
    forwarding::header_secrets,
    rules::{ResponsePreview, validate_mock_response, validate_response_rules},
    transport::{Call, path_segment},
};

/// The endpoints that an account can see.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EndpointGroups {
    /// Its own, newest first.
    pub owned: Vec<Endpoint>,
    /// Those that its teams share with it.
    pub shared: Vec<Endpoint>,
}

/// The account's endpoints.
#[derive(Debug, Clone, Copy)]
pub struct Endpoints<'a>(pub(crate) &'a WebhooksCC);

impl WebhooksCC {
    /// The account's endpoints.
    pub fn endpoints(&self) -> Endpoints<'_> {
        Endpoints(self)
    }
}

impl Endpoints<'_> {
    /// Creates a capture URL.
    pub async fn create(self, options: CreateEndpointOptions) -> Result<Endpoint> {
        validate_answers(options.mock_response.as_ref(), options.response_rules.as_ref())?;
        if options.expires_in.is_some_and(|life| life.is_zero()) {
            return Err(Error::invalid_input("An endpoint's life must be more than zero")
                .with_hint("Leave it out for an endpoint that does not expire"));
        }
        let now = self.0.api.settings.transport.server_clock.now();
        let mut body = json!({
            "name": options.name,
            "isEphemeral": options.expires_in.map(|_| true).or(options.ephemeral),
            "expiresAt": options.expires_in.map(|life| now + life),
            "mockResponse": options.mock_response,
            "notificationUrl": options.notification_url,
            "responseRules": options.response_rules,
        });
        body.as_object_mut().into_iter().for_each(|body| body.retain(|_, value| !value.is_null()));
        self.fetch(Call::post("/api/endpoints").json(&body)).await
    }

    /// The account's own endpoints, newest first, and then those shared with it.
    pub async fn list(self, options: ListEndpointsOptions) -> Result<Vec<Endpoint>> {
        let EndpointGroups { mut owned, shared } = self.list_grouped(options).await?;
        owned.extend(shared);
        Ok(owned)
    }

    /// The same endpoints as [`list`](Self::list), with own and shared ones apart.
    pub async fn list_grouped(self, options: ListEndpointsOptions) -> Result<EndpointGroups> {
        let team = match &options.team {
            Some(team) => Some(self.0.teams().find(team).await?),
            None => None,
        };
        let mut groups: EndpointGroups = self.0.api.json(Call::get("/api/endpoints")).await?;
        for group in [&mut groups.owned, &mut groups.shared] {
            group.iter_mut().for_each(|endpoint| self.complete(endpoint));
            group.retain(|endpoint| {
                let mut shares = endpoint.shared_with.iter().chain(&endpoint.from_teams);
                team.as_ref().is_none_or(|team| shares.any(|share| share.team_id == team.id))
            });
        }
        Ok(groups)
    }

    /// One endpoint.
    pub async fn get(self, slug: &str) -> Result<Endpoint> {
        self.fetch(Call::get(endpoint_path(slug)?)).await
    }

    /// Changes some of an endpoint's settings.
    pub async fn update(self, slug: &str, options: UpdateEndpointOptions) -> Result<Endpoint> {
        validate_answers(options.mock_response.value(), options.response_rules.value())?;
        options.email_fields.value().map_or(Ok(()), |fields| validate_email_fields(fields))?;
        let call = Call::new(Method::PATCH, endpoint_path(slug)?).json(&options);
        let secrets =
            header_secrets(&options.forward_headers).chain(options.signing_secret.value());
        self.fetch(secrets.fold(call, Call::holding)).await
    }

    /// Deletes an endpoint and its captures.
    pub async fn delete(self, slug: &str) -> Result<()> {
        self.0.api.run(Call::delete(endpoint_path(slug)?)).await
    }

    /// The answer that a capture would get, with the saved settings or others. Saves nothing.
    pub async fn preview_response(
        self,
        slug: &str,
        options: PreviewResponseOptions,
    ) -> Result<ResponsePreview> {
        validate_answers(options.mock_response.value(), options.response_rules.value())?;
        let call = Call::post(format!("{}/responses/preview", endpoint_path(slug)?));
        self.0.api.json(call.json(&options).idempotent(true)).await
    }

    /// Where to send webhooks for `slug`. Another server than the hosted one is asked.
    pub async fn capture_url(self, slug: &str) -> Result<String> {
        match &self.0.api.settings.webhook_url {
            Some(origin) => Ok(format!("{origin}/w/{}", path_segment("slug", slug)?)),
            None => Ok(self.get(slug).await?.url),
        }
    }

    pub(crate) async fn fetch(self, call: Call) -> Result<Endpoint> {
        let mut endpoint = self.0.api.json(call).await?;
        self.complete(&mut endpoint);
        Ok(endpoint)
    }

    fn complete(self, endpoint: &mut Endpoint) {
        self.0.api.settings.fill_url(endpoint);
        if endpoint.from_teams.is_empty() {
            endpoint.from_teams.extend(endpoint.from_team.clone());
        }
    }
}

pub(crate) fn endpoint_path(slug: &str) -> Result<String> {
    Ok(format!("/api/endpoints/{}", path_segment("slug", slug)?))
}

fn validate_answers(mock: Option<&MockResponse>, rules: Option<&Vec<ResponseRule>>) -> Result<()> {
    mock.map_or(Ok(()), validate_mock_response)?;
    rules.map_or(Ok(()), |rules| validate_response_rules(rules))
}
