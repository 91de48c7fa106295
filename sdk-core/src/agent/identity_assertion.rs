//! Registering with an identity provider's word for who the person is (ID-JAG).

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Client, ServiceAuthRegistration, answers::ServiceAuthAnswer, steps::IDENTITY_PATH};
use crate::{
    Error, ErrorKind, IsoTime, PendingConnection, Result, Secret, WebhooksCC,
    credentials::{AgentSlot, SlotName},
    transport::Call,
    wire::unexpected_answer,
};

/// The `assertion_type` of an ID-JAG.
pub const ID_JAG_TYPE: &str = "urn:ietf:params:oauth:token-type:id-jag";

/// The answer to an identity assertion. Exactly one of its members is present.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct IdentityAssertionResult {
    /// The connection, when the provider's word was enough.
    pub connected: Option<AssertedRegistration>,
    /// The claim that the account's owner must approve first, when it was not.
    pub interaction: Option<ServiceAuthRegistration>,
}

/// A registration that is connected to an account from the start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AssertedRegistration {
    /// The registration's id.
    #[serde(alias = "registration_id")]
    pub registration_id: String,
    /// What is exchanged for access tokens.
    #[serde(alias = "identity_assertion")]
    pub identity_assertion: Secret,
    /// When the connection ends.
    #[serde(alias = "assertion_expires")]
    pub assertion_expires: IsoTime,
    /// What its tokens may do.
    #[serde(default)]
    pub scopes: Vec<String>,
}

enum Answer {
    Connected(AssertedRegistration),
    Interaction(ServiceAuthRegistration),
}

impl Client {
    /// Registers with an ID-JAG from an identity provider that the server trusts. Each works once.
    pub async fn register_identity_assertion(
        &self,
        assertion: &Secret,
    ) -> Result<IdentityAssertionResult> {
        let (connected, interaction) = match self.present(assertion).await? {
            Answer::Connected(registration) => (Some(registration), None),
            Answer::Interaction(registration) => (None, Some(registration)),
        };
        Ok(IdentityAssertionResult { connected, interaction })
    }

    async fn present(&self, assertion: &Secret) -> Result<Answer> {
        let assertion = Secret::from(crate::json::trim(assertion.expose()));
        // Anything else, such as an API key given by mistake, is not sent.
        claims_of(&assertion)?;
        let call = Call::post(IDENTITY_PATH).holding(&assertion).json(&json!({
            "type": "identity_assertion",
            "assertion_type": ID_JAG_TYPE,
            "assertion": assertion,
            "client_name": self.settings().client_name,
        }));
        match self.api.json(call).await {
            Err(refusal) if refusal.has_code("interaction_required") => {
                let answer = ServiceAuthAnswer::deserialize(refusal.details());
                Ok(Answer::Interaction(answer.map_err(|error| unexpected_answer(&error))?.into()))
            }
            outcome => outcome.map(Answer::Connected),
        }
    }

    /// Registers, sees any claim through, and saves the connection.
    pub(crate) async fn connect_asserted(self, assertion: &Secret) -> Result<WebhooksCC> {
        let settings = self.settings().clone();
        let claims = claims_of(assertion)?;
        let email = claims["email"].as_str().map(crate::connection::normalize_email);
        match self.present(assertion).await? {
            Answer::Connected(it) => {
                let (id, name) = (&it.registration_id, &settings.client_name);
                let slot = AgentSlot::new(id, &it.identity_assertion, it.assertion_expires, name);
                let slot = AgentSlot { email, scope: Some(it.scopes.join(" ")), ..slot };
                settings.slot(SlotName::Claimed).save(slot.clone()).await;
                Ok(WebhooksCC::for_connection(settings, &slot))
            }
            Answer::Interaction(registration) => {
                let show = settings.on_interaction.as_ref().ok_or_else(nobody_to_ask)?;
                let pending = PendingConnection::of(self, email.unwrap_or_default(), registration);
                show.call(pending.attempt()).await?;
                pending.wait(None).await
            }
        }
    }
}

/// The claims, unchecked: the server checks them.
fn claims_of(assertion: &Secret) -> Result<Value> {
    let claims = match crate::json::trim(assertion.expose()).split('.').collect::<Vec<_>>()[..] {
        [_, claims, _] => BASE64_URL_SAFE_NO_PAD.decode(claims).ok(),
        _ => None,
    };
    claims.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| {
        Error::invalid_input("The identity assertion is not a JWT")
            .with_hint("Pass the ID-JAG as the provider issued it: three parts joined by dots")
    })
}

fn nobody_to_ask() -> Error {
    let message = "interaction_required: the account's owner must approve this identity once";
    Error::new(ErrorKind::AgentAuth, message).with_status(401).with_code("interaction_required").with_hint(
        "Send a new assertion with an on_interaction function that shows them the link and the code",
    )
}
