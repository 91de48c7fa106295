use serde_json::json;
use webhooks_cc::{
    Request, RequestKind, SendOptions, build_request,
    providers::{Provider, detect_webhook},
};

use super::{URL, options, sample};

#[test]
fn every_template_is_recognised_with_its_event() {
    for provider in Provider::all() {
        for template in provider.template_info().templates {
            let id = provider.id();
            let request = build_request(
                URL,
                &SendOptions { template: Some(template.clone()), ..options(id) },
            )
            .unwrap();
            let event = match (id, template.as_str()) {
                ("twilio" | "telegram", _) => None,
                ("github", "pull_request.opened") => Some("pull_request"),
                ("slack", "slash_command") => Some("/deploy"),
                ("sendgrid", "spam_report") => Some("spamreport"),
                ("typeform", "payment") => Some("form_response"),
                ("meta", "whatsapp.messages") => Some("whatsapp_business_account"),
                ("meta", name) => name.split('.').next(),
                (_, name) => Some(name),
            };
            let found = detect_webhook(&request.headers, request.text().unwrap()).unwrap();
            assert_eq!((found.provider.as_str(), found.event.as_deref()), (id, event));
        }
    }
}

#[test]
fn the_evidence_is_named() {
    let detect = |provider| {
        let request = sample(provider);
        json!(detect_webhook(&request.headers, request.text().unwrap()))
    };
    assert_eq!(
        detect("standard-webhooks"),
        json!({ "provider": "standard-webhooks", "event": null, "via": "header", "matchedOn": "webhook-signature" })
    );
    assert_eq!(
        detect("mailgun"),
        json!({ "provider": "mailgun", "event": "delivered", "via": "body", "matchedOn": "signature.token" })
    );
}

#[test]
fn clerks_email_events_are_not_resends() {
    let headers = [("Svix-Id", "msg_1")];
    let provider = |body| detect_webhook(&headers, body).unwrap().provider;
    assert_eq!(provider(r#"{"type":"email.created","object":"event"}"#), "clerk");
    assert_eq!(provider(r#"{"type":"email.opened"}"#), "resend");
}

#[test]
fn plain_requests_and_mail_have_no_provider() {
    assert_eq!(detect_webhook(&[("content-type", "application/json")], r#"{"type":"a"}"#), None);
    let mut request = Request { headers: sample("stripe").headers, ..Default::default() };
    assert_eq!(request.detect().unwrap().provider, "stripe");
    request.kind = Some(RequestKind::Email);
    assert_eq!(request.detect(), None);
}
