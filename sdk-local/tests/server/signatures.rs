use base64::{Engine, prelude::BASE64_STANDARD};
use ring::hmac;
use serde_json::{Value, json};

use crate::fixture::*;

const SECRET: &str = "It's a Secret to Everybody";

fn sha256_hex(message: &[u8]) -> String {
    hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), message))
}

async fn signed_by(server: &Fixture, provider: &str) -> String {
    server.endpoint_with(json!({ "signingProvider": provider, "signingSecret": SECRET })).await
}

/// Whether the newest capture verified, its error's code and the provider that was checked.
async fn verdict(server: &Fixture, slug: &str) -> Value {
    let request = server.requests(slug).await[0].clone();
    let error: Value =
        serde_json::from_str(request["signatureError"].as_str().unwrap_or("null")).unwrap();
    json!([request["signatureVerified"], error["code"], request["signingProvider"]])
}

#[tokio::test]
async fn a_capture_is_detected_and_its_signature_judged() {
    let server = Fixture::start().await;
    let slug = signed_by(&server, "github").await;
    let signature = format!("sha256={}", sha256_hex(b"{}"));
    let post = |body| {
        let request = server.webhook(&slug).header("x-github-event", "push").body(body);
        send(request.header("x-hub-signature-256", &signature))
    };
    post("{}").await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([true, null, "github"]));
    let request = server.requests(&slug).await[0].clone();
    assert_eq!(
        json!([request["detectedProvider"], request["detectedEvent"]]),
        json!(["github", "push"])
    );
    post("{ }").await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([false, "mismatch", "github"]));
    server.capture(&slug, "{}").await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([null, "missing_header", "github"]));

    let endpoint = server.get(&format!("/api/endpoints/{slug}"), server.api_key()).await;
    assert!(endpoint.json["hasSigningSecret"] == true && !endpoint.text.contains(SECRET));
    let cleared = server.update(&slug, json!({ "signingProvider": null })).await.expect(200);
    assert_eq!(cleared["hasSigningSecret"], false);
    post("{}").await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([null, null, null]));
}

#[tokio::test]
async fn generic_hmac_covers_the_exact_bytes() {
    let server = Fixture::start().await;
    let settings = json!({ "signingProvider": "generic-hmac", "signingSecret": SECRET, "signingHeader": "X-Sig" });
    let (slug, body) = (server.endpoint_with(settings).await, vec![0xff, 0xfe, 0]);
    send(server.webhook(&slug).header("x-sig", sha256_hex(&body)).body(body)).await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([true, null, "generic-hmac"]));
}

#[tokio::test]
async fn a_signatures_age_is_measured_on_the_servers_clock() {
    let server = Fixture::start().await;
    let (slug, time) = (signed_by(&server, "stripe").await, START / 1000);
    let header = format!("t={time},v1={}", sha256_hex(format!("{time}.{{}}").as_bytes()));
    for expected in [json!([true, null, "stripe"]), json!([false, "too_old", "stripe"])] {
        send(server.webhook(&slug).header("stripe-signature", &header).body("{}"))
            .await
            .expect(200);
        assert_eq!(verdict(&server, &slug).await, expected);
        server.advance_clock(6 * MINUTE);
    }
}

#[tokio::test]
async fn a_signed_url_is_the_one_that_the_tunnel_was_called_by() {
    let server = Fixture::start().await;
    let slug = signed_by(&server, "twilio").await;
    let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, SECRET.as_bytes());
    let signed = format!("https://tunnel.example/w/{slug}/sms?a=1BodyHi");
    let request = server
        .webhook(&format!("{slug}/sms?a=1"))
        .header("host", "tunnel.example")
        .header("x-forwarded-proto", "https")
        .header("content-type", "application/x-www-form-urlencoded")
        .header("x-twilio-signature", BASE64_STANDARD.encode(hmac::sign(&key, signed.as_bytes())));
    send(request.body("Body=Hi")).await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([true, null, "twilio"]));
}

#[tokio::test]
async fn a_late_verdict_is_null_until_its_time() {
    let server = Fixture::start().await;
    let slug = signed_by(&server, "github").await;
    server.inject_late_verdicts(1, MINUTE);
    let signature = format!("sha256={}", sha256_hex(b""));
    send(server.webhook(&slug).header("x-hub-signature-256", signature)).await.expect(200);
    assert_eq!(verdict(&server, &slug).await, json!([null, null, null]));
    server.advance_clock(MINUTE);
    let arrival = async { while verdict(&server, &slug).await != json!([true, null, "github"]) {} };
    tokio::time::timeout(MINUTE, arrival).await.unwrap();
}

#[tokio::test]
async fn signing_that_could_check_nothing_is_refused() {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    for settings in [
        json!({ "signingSecret": SECRET }),
        json!({ "signingProvider": "github" }),
        json!({ "signingProvider": "nobody", "signingSecret": SECRET }),
        json!({ "signingProvider": "paypal", "signingSecret": SECRET }),
        json!({ "signingProvider": "discord", "signingSecret": SECRET }),
        json!({ "signingProvider": "generic-hmac", "signingSecret": SECRET }),
        json!({ "signingProvider": "github", "signingSecret": SECRET, "signingHeader": "x-sig" }),
    ] {
        let reply = server.update(&slug, settings.clone()).await;
        assert!(reply.status == 400 && !reply.text.contains(SECRET), "{settings}: {}", reply.text);
    }
}
