use serde_json::{Value, from_value, json};
use webhooks_cc::{
    Result, SendOptions, build_request,
    providers::{Provider, template_metadata},
};

use super::{URL, check, options, sample};

fn payload(options: &SendOptions) -> Result<Value> {
    Ok(serde_json::from_str(build_request(URL, options)?.text().unwrap()).unwrap())
}

fn overridden(provider: &str, overrides: Value) -> SendOptions {
    SendOptions { overrides: from_value(overrides).unwrap(), ..options(provider) }
}

#[test]
fn every_template_is_filled_in_signed_and_fresh() {
    for (provider, info) in template_metadata() {
        for template in info.templates {
            let options = SendOptions { template: Some(template.clone()), ..options(&provider) };
            let request = build_request(URL, &options).unwrap();
            let body = request.text().unwrap();
            assert!(!body.contains("{{") && !body.contains("%7B%7B"), "{provider} {template}");
            if request.headers["content-type"] == "application/json" {
                serde_json::from_str::<Value>(body).unwrap();
            }
            assert_ne!(build_request(URL, &options).unwrap().body, request.body);
            assert!(info.signature_header.iter().all(|name| request.headers.contains_key(name)));
            assert!(
                provider == "plaid" || check(&provider, &request).valid,
                "{provider} {template}"
            );
        }
    }
}

#[test]
fn metadata_describes_each_provider() {
    let metadata = template_metadata();
    assert_eq!(metadata.len(), 34);
    assert_eq!(
        json!(metadata["vercel"]),
        json!({
            "provider": "vercel",
            "templates": ["deployment.created", "deployment.succeeded", "deployment.error"],
            "defaultTemplate": "deployment.created",
            "secretRequired": true,
            "signatureHeader": "x-vercel-signature",
            "signatureAlgorithm": "hmac-sha1",
        })
    );
    assert_eq!(metadata["standard-webhooks"].default_template, None);
    let keyless: Vec<_> =
        metadata.values().filter(|info| !info.secret_required).map(|info| &info.provider).collect();
    assert_eq!(keyless, ["sendgrid", "discord", "plaid"]);
    assert!(Provider::find("GitHub ").unwrap_err().to_string().contains("\"github\""));
}

#[test]
fn an_id_that_recurs_in_a_sample_keeps_its_value() {
    let push = payload(&options("github")).unwrap();
    assert_eq!(push["after"], push["head_commit"]["id"]);
    assert_ne!(push["after"], push["before"]);
    assert!(push["repository"]["id"].is_u64());
}

#[test]
fn an_event_name_stays_text() {
    let event = "a\",\"b\":\"{{uuid}}\\";
    let sent = payload(&SendOptions { event: Some(event.into()), ..options("stripe") }).unwrap();
    assert_eq!(sent["type"], event);
}

#[test]
fn overrides_change_fields_before_signing() {
    let options = overridden(
        "stripe",
        json!({
            "data.object.amount": 1,
            "data.object.metadata[\"order.id\"]": "A-1",
            "data.object.payment_method_types[1]": "link",
            "data.previous.status": null,
        }),
    );
    let data = &payload(&options).unwrap()["data"];
    assert_eq!(
        (&data["object"]["amount"], &data["object"]["currency"]),
        (&json!(1), &json!("usd"))
    );
    assert_eq!(data["object"]["metadata"], json!({ "order.id": "A-1" }));
    assert_eq!(data["object"]["payment_method_types"], json!(["card", "link"]));
    assert_eq!(data["previous"], json!({ "status": null }));
    assert!(check("stripe", &build_request(URL, &options).unwrap()).valid);

    let form = build_request(URL, &overridden("twilio", json!({ "Body": "a&b c" }))).unwrap();
    assert!(form.text().unwrap().contains("&Body=a%26b+c&") && check("twilio", &form).valid);
    assert!(sample("twilio").text().unwrap().starts_with("AccountSid=AC"));
}

#[test]
fn an_override_that_leads_nowhere_is_refused() {
    for path in
        ["", "type.name", "data.object.payment_method_types.999999999999", &"a.".repeat(500)]
    {
        let error = payload(&overridden("stripe", json!({ path: 1 }))).unwrap_err();
        assert!(error.has_code("invalid_override"), "{path}");
    }
    let text = SendOptions { body: Some("{}".into()), ..overridden("stripe", json!({ "a": 1 })) };
    assert!(payload(&text).unwrap_err().has_code("invalid_override"));
}
