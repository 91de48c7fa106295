use serde_json::{Value, json};
use url::Url;
use webhooks_cc::{
    Callback, Secret, StringMap, Timestamp,
    aauth::{
        AgentVerifier, AgentVerifierOptions, Message, PrivateKey, Signature, SignatureKey,
        SignatureRefusal, content_digest, verify_key_holder,
    },
    documents::Document,
};

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../../conformance/vectors/aauth.json")).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn key(file: &Value, name: &Value) -> PrivateKey {
    PrivateKey::from_jwk(&file["keys"][text(name)]).unwrap()
}

fn headers(request: &Value) -> StringMap {
    serde_json::from_value(request["headers"].clone()).unwrap()
}

fn message<'a>(request: &'a Value, headers: &'a StringMap) -> Message<'a> {
    let body = text(&request["body"]).as_bytes();
    Message::new(text(&request["method"]), text(&request["url"]), headers, body).unwrap()
}

#[test]
fn keys_tokens_and_digests() {
    let file = vectors();
    for (name, jwk) in file["keys"].as_object().unwrap() {
        assert_eq!(key(&file, &json!(name)).public().thumbprint(), jwk["jkt"]);
    }
    let token = &file["agent_token"];
    let signed = key(&file, &token["key"]).sign_jwt(&token["header"], &token["claims"]);
    assert_eq!(signed.expose(), token["jwt"]);
    for case in file["content_digest"].as_array().unwrap() {
        assert_eq!(content_digest(text(&case["body"]).as_bytes()), case["header"]);
    }
}

#[test]
fn signing_and_the_example_of_rfc_9421() {
    let file = vectors();
    for case in file["signing"].as_array().unwrap().iter().chain([&file["rfc9421_b26"]]) {
        let (key, request) = (key(&file, &case["key"]), &case["request"]);
        let signature = Signature {
            label: case["label"].as_str().unwrap_or("sig").into(),
            components: serde_json::from_value(case["components"].clone()).unwrap(),
            created: case["created"].as_i64().unwrap(),
            key_id: case["keyid"].as_str().map(str::to_owned),
        };
        let token = Secret::from(text(&case["jwt"]));
        let scheme = case["scheme"].as_str().map(|scheme| match scheme {
            "hwk" => SignatureKey::Inline,
            "jwt" => SignatureKey::Token(&token),
            _ => SignatureKey::Named(&token),
        });
        let mut added = StringMap::new();
        added.extend(scheme.map(|it| ("signature-key".into(), it.header(&key).unwrap())));
        if signature.components.contains(&"content-digest".into()) {
            let digest = content_digest(text(&request["body"]).as_bytes());
            added.insert("content-digest".into(), digest);
        }
        let all = headers(request).into_iter().chain(added.clone()).collect();
        let message = message(request, &all);
        assert_eq!(signature.base(&message).unwrap(), case["expect"]["signature_base"]);
        added.extend(signature.headers(&key, &message).unwrap());
        assert_eq!(added, headers(&case["expect"]), "{}", case["name"]);
    }
}

fn resource(file: &Value, case: &Value) -> AgentVerifier {
    let [metadata, keys] =
        ["metadata", "jwks"].map(|name| case.get(name).unwrap_or(&file[name]).to_string());
    let fetch = Callback::from_fn(move |url: Url| {
        let body = if url.path().ends_with("jwks.json") { &keys } else { &metadata };
        Document { body: body.clone().into(), max_age: None }
    });
    AgentVerifier::new(AgentVerifierOptions {
        trusted_issuers: vec![text(&file["issuer"]).into()],
        authorities: vec!["api.example".into()],
        fetch: Some(fetch),
        ..Default::default()
    })
    .unwrap()
}

fn refused(refusal: SignatureRefusal, expected: &Value) -> Value {
    let mut outcome = json!({ "ok": false, "status": refusal.status, "error": refusal.code });
    let mut header = format!("error={}", refusal.code);
    if let Some(required) = expected.get("required_input") {
        let names: Vec<_> = required.as_array().unwrap().iter().map(Value::to_string).collect();
        header += &format!(", required_input=({})", names.join(" "));
        outcome["required_input"] = required.clone();
    }
    assert_eq!(refusal.headers["signature-error"], header);
    outcome
}

#[tokio::test]
async fn verifying() {
    let file = vectors();
    for case in file["verifying"].as_array().unwrap() {
        let now = Timestamp::from_millis(case["now"].as_i64().unwrap() * 1000);
        let headers = headers(&case["request"]);
        let message = message(&case["request"], &headers);
        let outcome = if case["role"] == "resource" {
            let agent = resource(&file, case).verify_at(&message, now).await;
            agent.map(|agent| json!({ "ok": true, "sub": agent.agent }))
        } else {
            let key = verify_key_holder(&message, &["ap.example".into()], now);
            key.map(|key| json!({ "ok": true, "jkt": key.durable.thumbprint() }))
        };
        let mut expected = case["expect"].clone();
        expected.as_object_mut().unwrap().shift_remove("draft_11_error");
        let outcome = outcome.unwrap_or_else(|refusal| refused(refusal, &expected));
        assert_eq!(outcome, expected, "{}", case["name"]);
    }
}

#[tokio::test]
async fn no_change_to_a_signed_request_makes_another_agent() {
    let file = vectors();
    let case = &file["verifying"][1];
    let (verifier, mut random) = (resource(&file, case), fastrand::Rng::with_seed(9421));
    let now = Timestamp::from_millis(case["now"].as_i64().unwrap() * 1000);
    let mut refusals = 0;
    for _ in 0..300 {
        let mut headers = headers(&case["request"]);
        let index = random.usize(..headers.len());
        let at = random.usize(..headers[index].len());
        let piece = random.choice(["", "\"", ";", "(", ":", "=", ",", "9", "é", "\n"]).unwrap();
        headers[index].replace_range(at..=at, piece);
        match verifier.verify_at(&message(&case["request"], &headers), now).await {
            Ok(agent) => assert_eq!(agent.agent, case["expect"]["sub"]),
            Err(_) => refusals += 1,
        }
    }
    assert!(refusals > 280, "{refusals}");
}
