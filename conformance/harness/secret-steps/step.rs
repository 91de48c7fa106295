//! Rust's part in the search for secrets: it prints every value, error and `tracing` event, those
//! of its own local server and of the libraries included.

use std::{env, fmt::Debug, time::Duration};

use tracing::{Event, Metadata, Subscriber, span};
use webhooks_cc::{
    ClientOptions, Result, Secret, SendOptions, UpdateEndpointOptions, WebhooksCC,
    aauth::{SigningAgent, SigningAgentOptions},
    agent, build_request,
    forwarding::{DestinationHeaderInput, DestinationInput},
    providers::{Verifier, VerifyOptions},
};
use webhooks_cc_local::{LocalServer, LocalServerOptions};

const SECRET: &str = "PLANTED/0123456789";

struct Everything;

impl Subscriber for Everything {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn new_span(&self, span: &span::Attributes) -> span::Id {
        println!("{:?}", span.values());
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, values: &span::Record) {
        println!("{values:?}");
    }

    fn event(&self, event: &Event) {
        println!("{event:?}");
    }

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

fn show<T: Debug>(value: T) -> T {
    println!("{value:?}");
    value
}

fn report(outcome: Result<impl Debug>) {
    if let Err(error) = show(outcome) {
        println!("{error} {}", serde_json::json!(error));
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    tracing::subscriber::set_global_default(Everything).expect("the first subscriber");
    let parrot_url = env::var("PARROT_URL").expect("set by the test");
    let server = LocalServer::start_with(show(LocalServerOptions {
        pow_secret: Some(SECRET.into()),
        pow_difficulty: Some(8),
        claim_interval: Some(Duration::ZERO),
        ..Default::default()
    }));
    let server = show(server.await?);
    let endpoint = show(server.client().endpoints().create(Default::default()).await?);
    let (slug, jwt) = (&endpoint.slug, Secret::from("e30.e30.PLANTED0123456789"));

    for url in [server.base_url(), &parrot_url] {
        let options = show(ClientOptions {
            base_url: Some(url.into()),
            api_key: Some(server.api_key().into()),
            proxy: Some("http://me:PLANTED@127.0.0.1".into()),
            ..server.client_options()
        });
        let (client, steps) =
            show((WebhooksCC::with_options(options.clone())?, agent::Client::new(&options)?));
        let update = show(UpdateEndpointOptions {
            signing_provider: "stripe".to_owned().into(),
            signing_secret: Secret::from(SECRET).into(),
            ..Default::default()
        });
        report(client.endpoints().update(slug, update).await);
        let header =
            DestinationHeaderInput { name: "Authorization".into(), value: Some(SECRET.into()) };
        let input = DestinationInput {
            headers: Some(vec![header]),
            ..DestinationInput::to(format!("{}/health", server.webhook_url()))
        };
        report(client.destinations().create(slug, show(input)).await);
        report(steps.exchange(&jwt).await);
        report(steps.poll_claim(&jwt).await);
        report(steps.register_identity_assertion(&jwt).await);
        let enrolling =
            SigningAgentOptions { enrollment_token: Some(SECRET.into()), ..Default::default() };
        report(show(SigningAgent::new(url, show(enrolling))?).token().await);
    }

    let client = server.client();
    let id = &show(client.destinations().list(slug, Default::default()).await?)[0].id;
    report(client.destinations().secret(slug, id).await);
    report(client.send_to(&endpoint.url, &SendOptions::signed("stripe", SECRET)).await);
    report(client.destinations().test(slug, id, Default::default()).await);
    report(client.forwarding().deliveries(slug, Default::default()).await);
    report(client.requests().wait_for(slug, Default::default()).await);

    let headers = [("Authorization".to_owned(), format!("{SECRET}\nx"))].into();
    let sending = show(SendOptions { headers, ..SendOptions::signed("gitlab", SECRET) });
    report(build_request(&parrot_url, &sending));
    report(client.send_to(&parrot_url, &sending).await);
    report(Verifier::new("stripe", [SECRET]));
    report(Verifier::new("discord", [SECRET]));
    show(VerifyOptions::new("stripe", SECRET));
    report(WebhooksCC::sandbox().proxy("http://me:PLANTED@[").await);

    let sandbox = show(WebhooksCC::sandbox().base_url(server.base_url()).await?);
    show((
        sandbox.registration(),
        ClientOptions::default().credential_store().resolve(server.base_url()),
    ));
    server.approve(&show(sandbox.claim("ada@example.com").await?).user_code).await?;
    report(sandbox.wait_for_claim(None).await);
    report(WebhooksCC::connect("ada@example.com").options(server.client_options()).await);
    Ok(())
}
