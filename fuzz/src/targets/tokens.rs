use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde_json::json;
use webhooks_cc::{ErrorKind, PageOptions, Result, SendOptions, agent};
use webhooks_cc_local::AssertionOptions;

use super::{block_on, server::SITE};

static STEPS: LazyLock<agent::Client> =
    LazyLock::new(|| agent::Client::new(&SITE.server.client_options()).unwrap());

pub fn seeds() -> Vec<String> {
    let header = r#"{"alg":"ES256","typ":"oauth-id-jag+jwt","kid":"k"}"#;
    let claims = r#"{"sub":"a","exp":9e9,"iat":1,"nbf":-1,"auth_time":9007199254740993,"aud":["x"],"jti":"1","email":"A@b.example","email_verified":true}"#;
    let challenge = r#"{"v":1,"id":"a","iat":1,"exp":2,"d":0,"n":1,"aud":"x"}"#;
    let mut seeds: Vec<_> =
        "aip".chars().map(|use_| format!("{use_}\0{header}\0{claims}")).collect();
    seeds.extend([format!("m\0\0{claims}"), format!("w\0{challenge}\0[\"0\"]")]);
    seeds.extend(super::owned(&[
        "m\0\0{\"email\":\"a@b.example\",\"exp\":1900000000}",
        "b\0Bearer whcc_abc",
        "c\0{\"offset\":1,\"limit\":2,\"cutoff\":3}",
    ]));
    seeds
}

/// The first field says where a token goes. The server may refuse it, but never fails itself.
pub fn run(input: &[u8]) {
    let [place, first, second] = super::fields(input);
    let token = [&first, &second, &first].map(|part| BASE64.encode(part)).join(".").into();
    let outcome = match place.as_str() {
        "a" => block_on(STEPS.exchange(&token)).map(drop),
        "i" => block_on(STEPS.register_identity_assertion(&token)).map(drop),
        "p" => block_on(STEPS.poll_claim(&first.into())).map(drop),
        "m" => minted(&second),
        "w" => {
            let challenge = format!("pow1.{}.{}", BASE64.encode(first), BASE64.encode(&second));
            let proof =
                json!({ "challenge": challenge, "nonces": webhooks_cc::json::parse(&second) });
            let body = json!({ "type": "anonymous", "proof_of_work": proof });
            call("/api/agent/identity", SendOptions::body(body))
        }
        "b" => {
            let headers = [("authorization".to_owned(), first)].into();
            call(
                "/api/usage",
                SendOptions { method: Some("GET".into()), headers, ..Default::default() },
            )
        }
        "c" => {
            let page = PageOptions { cursor: Some(BASE64.encode(first)), ..PageOptions::default() };
            block_on(SITE.client.requests().list_paginated(&SITE.slug, page)).map(drop)
        }
        _ => Ok(()),
    };
    if let Err(error) = outcome {
        assert!(error.kind() != ErrorKind::Network && error.status() < Some(500), "{error}");
    }
}

/// Claims with a trusted provider's real signature reach the checks behind it.
fn minted(claims: &str) -> Result<()> {
    let Ok(claims) = serde_json::from_str(claims) else { return Ok(()) };
    let options = AssertionOptions { claims, ..AssertionOptions::default() };
    let assertion = SITE.provider.mint("ada@example.com", options)?;
    block_on(STEPS.register_identity_assertion(&assertion)).map(drop)
}

fn call(path: &str, options: SendOptions) -> Result<()> {
    let url = format!("{}{path}", SITE.server.base_url());
    let answer = block_on(SITE.client.send_to(&url, &options))?;
    assert!(answer.status < 500, "{answer:?}");
    Ok(())
}
