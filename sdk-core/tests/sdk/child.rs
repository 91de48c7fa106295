//! What other tests run in a process of its own. These are not tests themselves.

use webhooks_cc::{
    ClientOptions, WebhooksCC,
    credentials::{AgentCredentialStore, SlotName},
};

use crate::credential_file::slot;

#[tokio::test]
#[ignore = "run by other tests"]
async fn open_sandbox() {
    let sandbox = WebhooksCC::sandbox().await.unwrap();
    sandbox.endpoints().list().await.unwrap();
    println!("result: {}", sandbox.registration_id());
}

#[tokio::test]
#[ignore = "run by other tests"]
async fn read_usage() {
    match WebhooksCC::with_options(ClientOptions::default()).unwrap().usage().await {
        Ok(usage) => println!("result: {}", usage.plan),
        Err(error) => println!("result: {error}"),
    }
}

#[test]
#[ignore = "run by other tests"]
fn save_own_issuer() {
    let issuer = format!("https://{}.example", std::process::id());
    let is_saved = AgentCredentialStore::shared().save(&issuer, SlotName::Claimed, slot("r"), None);
    println!("result: {}", if is_saved { &issuer } else { "not saved" });
}

#[test]
#[ignore = "run by other tests"]
fn write_until_killed() {
    let store = AgentCredentialStore::shared();
    for round in 0..100_000 {
        let padded = slot(&format!("{round}{}", "-".repeat(round % 7 * 20_000)));
        assert!(store.save("https://busy.example", SlotName::Sandbox, padded, None));
        println!("wrote");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "run by other tests"]
fn hold_write_lock() {
    let path = std::env::var("WHK_AGENT_FILE").unwrap() + ".lock";
    let file = std::fs::File::create(path).unwrap();
    rustix::fs::fcntl_lock(&file, rustix::fs::FlockOperation::LockExclusive).unwrap();
    println!("locked");
    std::io::stdin().read_line(&mut String::new()).unwrap();
}

#[test]
#[ignore = "run by other tests"]
fn load_agent_key() {
    let agent = webhooks_cc::aauth::SigningAgent::new("https://ap.example", Default::default());
    println!("result: {}", agent.unwrap().key_thumbprint());
}
