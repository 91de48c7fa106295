use webhooks_cc::{
    SendOptions, Timestamp, build_request,
    providers::{
        FailureReason, PayPalCertificate, Webhook, check_signature, paypal_certificate_url,
    },
};

use super::{SECRET, URL, check, check_with, options, sample, test_key};

#[test]
fn private_keys_are_read_as_people_save_them() {
    for provider in ["discord", "sendgrid", "paypal"] {
        let pem = test_key(provider, "privateKey").unwrap();
        let build = |key: &str| {
            build_request(URL, &SendOptions { private_key: Some(key.into()), ..options(provider) })
        };
        let saved = [
            format!("\u{feff}{}", pem.replace('\n', "\r\n")),
            pem.replace('\n', "\n    "),
            pem.replace('\n', "\\n"),
        ];
        for key in saved.iter().map(String::as_str).chain(test_key(provider, "seed")) {
            assert!(check(provider, &build(key).unwrap()).valid, "{provider}");
        }
        let error = build("private and wrong").unwrap_err();
        assert!(error.has_code("invalid_key") && !error.to_string().contains("wrong"));
    }
}

#[test]
fn paypals_placeholder_reveals_nothing_and_never_verifies() {
    let request = build_request(URL, &SendOptions::signed("paypal", SECRET)).unwrap();
    assert!(request.headers["paypal-transmission-sig"].len() < SECRET.len());
    assert!(!check("paypal", &request).valid);
}

#[test]
fn a_certificate_must_be_current_and_paypals() {
    let request = sample("paypal");
    let reason = |certificate: PayPalCertificate| {
        let fetch = |_: &str| Ok(certificate.clone());
        let webhook =
            Webhook::new(request.text().unwrap(), &request.headers).fetch_certificate(&fetch);
        check_signature("paypal", SECRET, &webhook).unwrap().reason
    };
    let untrusted = Some(FailureReason::UntrustedCertificate);
    let other = test_key("paypal", "otherCertificate").unwrap();
    assert_eq!(reason(PayPalCertificate::served(other)), untrusted);
    assert_eq!(reason(PayPalCertificate::trusted(other)), None);

    for millis in [1_500_000_000_000, 5_000_000_000_000] {
        let now = Timestamp::from_millis(millis);
        assert_eq!(check_with("paypal", &request, |webhook| webhook.at(now)).reason, untrusted);
        assert!(check_with("paypal", &request, |webhook| webhook.at(now).ignore_age()).valid);
    }
}

#[test]
fn only_paypals_own_addresses_are_asked_for() {
    let mut request = sample("paypal");
    let certs = "https://api.paypal.com/v1/notifications/certs";
    for (given, fetched) in [
        (format!("{certs}/a/../b#c"), Some(format!("{certs}/b"))),
        (format!("{certs}/../secrets"), None),
        ("https://api.paypal.com.example/v1/notifications/certs/a".into(), None),
    ] {
        request.set_header("paypal-cert-url", &given);
        assert_eq!(paypal_certificate_url(&request.headers), fetched);
    }
}
