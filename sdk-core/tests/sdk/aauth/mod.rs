mod agent;
mod key_file;
mod vectors;
mod verifier;

use webhooks_cc::{
    BuiltRequest, SendOptions,
    aauth::{SigningAgent, SigningAgentOptions},
    build_request,
};

fn agent_of(provider: &str) -> SigningAgent {
    let options = SigningAgentOptions { temporary_key: true, ..Default::default() };
    SigningAgent::new(provider, options).unwrap()
}

fn get(url: &str) -> BuiltRequest {
    build_request(url, &SendOptions { method: Some("GET".into()), ..Default::default() }).unwrap()
}
