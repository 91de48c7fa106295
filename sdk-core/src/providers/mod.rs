//! Signing, verifying and recognising webhooks the way their providers do.
//!
//! Nothing here needs a client, an API key or a runtime. Only PayPal's certificate comes over the
//! network, and a caller can supply that too.
//!
//! ```
//! use webhooks_cc::providers::{FailureReason, Webhook, check_signature};
//!
//! let headers = [("X-Hub-Signature-256", "sha256=0000")];
//! let check = check_signature("github", "my secret", &Webhook::new("{}", &headers))?;
//! assert_eq!(check.reason, Some(FailureReason::Mismatch));
//! # Ok::<(), webhooks_cc::Error>(())
//! ```

mod build;
mod captured;
mod certificate;
mod detect;
mod download;
mod expiry;
mod forwarded;
mod headers;
mod keys;
mod overrides;
mod pattern;
mod private_key;
mod provider;
mod resign;
mod schemes;
mod sign;
mod skim;
mod table;
mod templates;
mod verdict;
mod verify;
mod webhook;

pub(crate) use build::build;
pub use captured::VerifyOptions;
pub use certificate::{PayPalCertificate, paypal_certificate_url};
pub use detect::{DetectedVia, DetectedWebhook, detect_webhook};
pub use expiry::Expiry;
pub use forwarded::{
    Forwarded, RelayedRequestInfo, sign_forwarded, sign_relayed, verify_forwarded_email,
    verify_forwarded_json, verify_forwarded_request, verify_relayed_request,
};
pub use headers::HeaderLookup;
pub use provider::Provider;
pub use resign::{SignOptions, sign_again};
pub use schemes::paypal::build_paypal_transmission_message;
pub use templates::{TemplateProviderInfo, template_metadata};
pub use verdict::{FailureReason, SignatureCheck};
pub use verify::{Verifier, VerifyKey, check_signature, verify_signature};
pub use webhook::{CertificateFetcher, Payload, Webhook};

use crate::send::refuse;
