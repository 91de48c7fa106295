//! PayPal's signing certificate: where it may come from, and when it is trusted.

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, SubjectPublicKeyInfoDer, pem::PemObject};
use url::Url;
use x509_cert::{Certificate, der::Decode};

use super::{
    Expiry, HeaderLookup, Webhook,
    keys::tidy_pem,
    schemes::{paypal::Transmission, public_key::key_bits},
    verdict::Failure,
};
use crate::{Error, ErrorKind, Timestamp};

const HOSTS: [&str; 4] =
    ["api.paypal.com", "api-m.paypal.com", "api.sandbox.paypal.com", "api-m.sandbox.paypal.com"];

/// The certificate that a request's signature would be checked with, or `None` if the request is
/// invalid without looking at one. Only this cleaned form of the sender's URL is ever fetched.
pub fn paypal_certificate_url(headers: &dyn HeaderLookup) -> Option<String> {
    Transmission::read(&Webhook::new("", headers)).ok().map(|sent| sent.certificate_url)
}

/// The URL without credentials or fragment, if it names one of PayPal's certificates.
pub(super) fn guard_url(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok()?;
    url.set_fragment(None);
    url.set_password(None).and(url.set_username("")).ok()?;
    let is_paypal = url.scheme() == "https" && HOSTS.contains(&url.host_str()?);
    (is_paypal && url.path().starts_with("/v1/notifications/certs/")).then_some(url)
}

pub(super) fn unavailable(cause: &Error) -> Error {
    const CODE: &str = "certificate_unavailable";
    if cause.has_code(CODE) {
        return cause.clone();
    }
    Error::new(
        ErrorKind::Network,
        format!("Could not get PayPal's certificate: {}", cause.message()),
    )
    .with_code(CODE)
    .with_hint("Answer with a 5xx status, so that PayPal sends the webhook again")
}

/// A certificate to check PayPal's signatures with.
#[derive(Debug, Clone)]
pub struct PayPalCertificate(Result<Arc<Parsed>, &'static str>);

#[derive(Debug)]
struct Parsed {
    key: Vec<u8>,
    /// Absent for a bare public key.
    valid: Option<std::ops::RangeInclusive<Timestamp>>,
}

impl PayPalCertificate {
    /// A certificate or public key in PEM that the caller vouches for, such as a test's own. Its
    /// dates are checked, but it may be issued to any name.
    pub fn trusted(pem: &str) -> Self {
        let pem = tidy_pem(pem);
        match SubjectPublicKeyInfoDer::from_pem_slice(&pem).ok().and_then(|der| key_bits(&der)) {
            Some(key) => Self(Ok(Arc::new(Parsed { key, valid: None }))),
            None => Self::from_pem(&pem, |_| true),
        }
    }

    /// A certificate in PEM as PayPal serves it, which must also be issued to a name under
    /// `paypal.com`.
    pub fn served(pem: &str) -> Self {
        Self::from_pem(&tidy_pem(pem), |name| name.to_ascii_lowercase().ends_with(".paypal.com"))
    }

    fn from_pem(pem: &[u8], accepts_name: fn(&str) -> bool) -> Self {
        let der = CertificateDer::from_pem_slice(pem).ok();
        let Some(certificate) = der.and_then(|der| Certificate::from_der(&der).ok()) else {
            return Self::refused("is not a certificate in PEM");
        };
        let fields = certificate.tbs_certificate();
        let name = fields.subject().common_name().ok().flatten().map(String::from);
        if !accepts_name(&name.unwrap_or_default()) {
            return Self::refused("is not issued to a name under paypal.com");
        }
        let moment = |time: x509_cert::time::Time| Timestamp::default() + time.to_unix_duration();
        Self(Ok(Arc::new(Parsed {
            key: fields.subject_public_key_info().subject_public_key.raw_bytes().to_vec(),
            valid: Some(moment(fields.validity().not_before)..=moment(fields.validity().not_after)),
        })))
    }

    /// Stands for a certificate that the sender named badly, which makes its request invalid.
    pub(super) fn refused(cause: &'static str) -> Self {
        Self(Err(cause))
    }

    pub(super) fn is_usable(&self) -> bool {
        self.0.is_ok()
    }

    /// The public key. Ignoring age covers the certificate's too, so that old requests verify.
    pub(super) fn key(&self, webhook: &Webhook) -> Result<&[u8], Failure> {
        let parsed = self.0.as_ref().map_err(|cause| Failure::UntrustedCertificate(cause))?;
        let is_current = parsed.valid.as_ref().is_none_or(|valid| valid.contains(&webhook.now()));
        if !is_current && webhook.expiry != Expiry::Never {
            return Err(Failure::UntrustedCertificate("has expired, or is not valid yet"));
        }
        Ok(&parsed.key)
    }
}
