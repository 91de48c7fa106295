//! Verifying a request that an endpoint has captured.

use serde::{Deserialize, Serialize};

use super::{
    CertificateFetcher, DetectedWebhook, Expiry, PayPalCertificate, SignatureCheck, Verifier,
    VerifyKey, Webhook, check_signature, detect_webhook, paypal_certificate_url, refuse,
    verify::GENERIC_HMAC,
};
use crate::{Request, Result, Secret, Timestamp};

/// How to verify a captured request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct VerifyOptions {
    /// The provider's id, or `generic-hmac`. It is never guessed from the request, or the sender
    /// could choose the weakest scheme.
    pub provider: String,
    /// The signing secret; for PayPal, the webhook id.
    pub secret: Option<Secret>,
    /// The public key, for Discord and SendGrid.
    pub public_key: Option<String>,
    /// The header that holds the signature, for `generic-hmac`.
    pub signature_header: Option<String>,
    /// The URL that the provider called, for Twilio, Square and HubSpot.
    pub url: Option<String>,
    /// The moment from which age is measured. The default is when the request was captured.
    #[serde(default, deserialize_with = "crate::time::options::moment")]
    pub now: Option<Timestamp>,
    /// How far a signed timestamp may be from that moment. The default is 300.
    pub tolerance_seconds: Option<f64>,
    /// Accept a signature of any age.
    pub ignore_age: bool,
    /// PayPal's certificate or public key in PEM, to use instead of downloading it.
    pub certificate: Option<String>,
}

impl VerifyOptions {
    /// Options for `provider`, with `key` as its secret or public key.
    pub fn new(provider: &str, key: &str) -> Self {
        let public = super::Provider::find(provider).is_ok_and(super::Provider::uses_public_key);
        Self {
            provider: provider.to_owned(),
            secret: (!public).then(|| key.into()),
            public_key: public.then(|| key.to_owned()),
            ..Self::default()
        }
    }
}

impl Request {
    /// The provider and event that the request looks like. This proves nothing about its sender.
    pub fn detect(&self) -> Option<DetectedWebhook> {
        (!self.is_email()).then(|| detect_webhook(&self.headers, self.text()))?
    }

    /// Checks the signature as it stood when the request arrived, however long ago that was.
    ///
    /// Downloading PayPal's certificate blocks the thread; [`Request::verify_async`] does not.
    pub fn verify(&self, options: &VerifyOptions) -> Result<SignatureCheck> {
        match &options.certificate {
            Some(pem) => self.verify_with(options, Some(&|_| Ok(PayPalCertificate::trusted(pem)))),
            None => self.verify_with(options, None),
        }
    }

    /// [`Request::verify`] for async code.
    pub async fn verify_async(&self, options: &VerifyOptions) -> Result<SignatureCheck> {
        let has_id = options.secret.as_ref().is_some_and(|id| !id.expose().is_empty());
        let downloads = options.provider == "paypal" && has_id && options.certificate.is_none();
        let Some(url) = downloads.then(|| paypal_certificate_url(&self.headers)).flatten() else {
            return self.verify(options);
        };
        let certificate = PayPalCertificate::download(&url).await?;
        self.verify_with(options, Some(&|_| Ok(certificate.clone())))
    }

    fn verify_with(
        &self,
        options: &VerifyOptions,
        fetch_certificate: Option<CertificateFetcher>,
    ) -> Result<SignatureCheck> {
        if self.is_email() {
            return Err(refuse("not_a_webhook", "An email has no webhook signature to verify"));
        }
        let body = self.body_bytes();
        let webhook = Webhook {
            url: options.url.as_deref(),
            method: Some(&self.method),
            now: Some(options.now.unwrap_or(self.received_at)),
            expiry: Expiry::new(options.tolerance_seconds, options.ignore_age)?,
            fetch_certificate,
            ..Webhook::new(&body, &self.headers)
        };
        let secret = options.secret.as_ref().map(Secret::expose);
        if options.provider == GENERIC_HMAC {
            let header = options.signature_header.as_deref().unwrap_or_default();
            return Verifier::generic_hmac(header, secret.unwrap_or_default())?.check(&webhook);
        }
        let key = VerifyKey { secret, public_key: options.public_key.as_deref() };
        check_signature(&options.provider, key, &webhook)
    }
}
