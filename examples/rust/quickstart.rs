//! From no key to a captured webhook, and on to a connection that survives a restart.
//!
//! It runs offline on the embedded server. With `WHK_BASE_URL` it uses that server and the shared
//! credential file, and a real person connects it: give their email address as the argument.

use std::{env, error::Error, io, time::Instant};

use serde_json::json;
use webhooks_cc::{ClientOptions, SendOptions, WaitOptions, WebhooksCC, build_request, match_path};
use webhooks_cc_local::LocalServer;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[tokio::main]
async fn main() -> Outcome {
    match env::var("WHK_BASE_URL") {
        Ok(url) if !url.trim().is_empty() => {
            let email = env::args().nth(1).map_or_else(ask_for_email, Ok)?;
            tour(ClientOptions::default(), &email, None).await
        }
        _ => tour_offline().await,
    }
}

async fn tour_offline() -> Outcome {
    let (server, folder) = (LocalServer::start().await?, tempfile::tempdir()?);
    println!("Started the embedded server at {}", server.base_url());
    let credentials_file = Some(folder.path().join("agent.json").into());
    let options = ClientOptions { credentials_file, ..server.client_options() };
    tour(options, server.person_email(), Some(&server)).await
}

/// `stand_in` plays the person, when there is no real one.
async fn tour(options: ClientOptions, email: &str, stand_in: Option<&LocalServer>) -> Outcome {
    let started = Instant::now();
    let sandbox = WebhooksCC::sandbox().options(options.clone()).client_name("quickstart").await?;
    println!("Opened a sandbox with no key in {} ms", started.elapsed().as_millis());

    let endpoint = sandbox.endpoints().create().await?;
    println!("Capturing at {}", endpoint.url);

    let order = SendOptions::body(json!({ "event": "order.paid", "amount": 4200 }));
    build_request(&format!("{}/orders", endpoint.url), &order)?.send(&options).await?;
    let wanted = WaitOptions::matching(match_path("/orders"));
    let request = sandbox.requests().wait_for(&endpoint.slug, wanted).await?;
    println!("Captured {} {} {}", request.method, request.path, request.text());

    let claim = sandbox.claim(email).await?;
    println!("To connect, {email} opens {} and types {}", claim.verification_uri, claim.user_code);
    if let Some(server) = stand_in {
        server.approve(&claim.user_code).await?;
    }
    let account = sandbox.wait_for_claim(None).await?;
    if claim.moves_endpoints {
        let moved = account.endpoints().get(&endpoint.slug).await?;
        println!("Connected; {} has moved to their account", moved.slug);
    } else {
        println!("Connected; the sandbox is an earlier run's, so its endpoints stay in it");
    }

    let restarted = WebhooksCC::connected().options(options).await?;
    let restarted = restarted.ok_or("the connection was not saved")?;
    let endpoints = restarted.endpoints().list(Default::default()).await?;
    println!("Reconnected from the credential file; endpoints in the account: {}", endpoints.len());
    Ok(())
}

fn ask_for_email() -> Outcome<String> {
    println!("Email address of the person who will connect this agent:");
    let line = io::stdin().lines().next().ok_or("give an email address as the argument")??;
    Ok(line.trim().to_owned())
}

#[tokio::test]
async fn the_offline_tour_ends_reconnected() {
    tour_offline().await.unwrap();
}
