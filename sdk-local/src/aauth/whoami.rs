//! A resource that trusts this server's own provider.

use axum::{
    Json,
    extract::{Request, State},
};
use serde_json::json;
use url::Url;
use webhooks_cc::{
    Callback,
    aauth::{AgentVerifier, AgentVerifierOptions, METADATA_DOCUMENT, Message, VerifiedAgent},
    documents::Document,
};

use super::{
    provider::{Problem, authorities, metadata, read},
    published_keys,
};
use crate::{app::Shared, http::Refusal};

pub(super) async fn answer(
    State(app): Shared,
    request: Request,
) -> Result<Json<VerifiedAgent>, Problem> {
    let (head, body) = read(request).await?;
    // A new verifier each time, on the keys as they are, so that a reset shows at once.
    let (metadata, keys) = (metadata(&app), json!({ "keys": published_keys(&app)? }));
    let fetch = Callback::from_fn(move |url: Url| {
        let document = if url.path().ends_with(METADATA_DOCUMENT) { &metadata } else { &keys };
        Document { body: document.to_string().into(), max_age: None }
    });
    let options = AgentVerifierOptions {
        trusted_issuers: vec![app.base_url.clone()],
        authorities: authorities(&app),
        fetch: Some(fetch),
        ..Default::default()
    };
    let verifier = AgentVerifier::new(options).map_err(Refusal::internal)?;
    Ok(Json(verifier.verify_at(&Message::from_parts(&head, &body), app.clock.now()).await?))
}
