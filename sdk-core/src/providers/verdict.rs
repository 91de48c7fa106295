//! Why a request does not verify.

use std::{borrow::Cow, fmt, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The ways in which a request can fail verification.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FailureReason {
    /// A header that the provider always sends is absent or empty.
    MissingHeader,
    /// A header is not in the provider's format.
    MalformedHeader,
    /// The body does not hold what the provider signs.
    MalformedBody,
    /// The signature is not the one for this request and key.
    Mismatch,
    /// The signature is right, but its timestamp is not a number.
    InvalidTimestamp,
    /// The signature is right, but older than the tolerance.
    TooOld,
    /// The signature is right, but dated further ahead than the tolerance.
    TooNew,
    /// The key is not in the provider's format, so nothing verifies with it.
    InvalidKey,
    /// PayPal's certificate cannot be trusted.
    UntrustedCertificate,
}

impl FailureReason {
    /// The name that other languages and JSON use, such as `too_old`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::MissingHeader => "missing_header",
            Self::MalformedHeader => "malformed_header",
            Self::MalformedBody => "malformed_body",
            Self::Mismatch => "mismatch",
            Self::InvalidTimestamp => "invalid_timestamp",
            Self::TooOld => "too_old",
            Self::TooNew => "too_new",
            Self::InvalidKey => "invalid_key",
            Self::UntrustedCertificate => "untrusted_certificate",
        }
    }
}

/// The verdict on a signature. It never holds the secret or the expected signature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SignatureCheck {
    /// Whether the request is genuine and fresh.
    pub valid: bool,
    /// Why it is not.
    pub reason: Option<FailureReason>,
    /// The same in words, with what to look at next.
    pub message: Option<String>,
    /// The signature's age when it is too old, or below zero when it is too new.
    pub age_seconds: Option<f64>,
}

impl SignatureCheck {
    pub(super) fn of(verdict: Verdict) -> Result<Self> {
        let failure = failure_of(verdict)?;
        Ok(Self {
            valid: failure.is_none(),
            reason: failure.as_ref().map(Failure::reason),
            message: failure.as_ref().map(Failure::to_string),
            age_seconds: match failure {
                Some(Failure::OutOfWindow { age_seconds, .. }) => Some(age_seconds),
                _ => None,
            },
        })
    }
}

/// The outcome of a check, or of one step of it.
pub(super) type Verdict<T = ()> = Result<T, Stop>;

/// What ends a check early. The sender can only cause the first kind.
pub(super) enum Stop {
    Invalid(Failure),
    Error(Error),
}

/// Separates a bad request, which is an answer, from a bad call, which is an error.
pub(super) fn failure_of(verdict: Verdict) -> Result<Option<Failure>> {
    match verdict {
        Ok(()) => Ok(None),
        Err(Stop::Invalid(failure)) => Ok(Some(failure)),
        Err(Stop::Error(error)) => Err(error),
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Invalid(failure)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A reason with its particulars. None of them is text from the sender, so messages are safe to log.
pub(super) enum Failure {
    MissingHeader(Cow<'static, str>),
    MalformedHeader(&'static str),
    MalformedBody(&'static str),
    Mismatch,
    /// A mismatch with a likely cause.
    MismatchBecause(&'static str),
    InvalidTimestamp,
    OutOfWindow {
        age_seconds: f64,
        tolerance: Duration,
    },
    InvalidKey(&'static str),
    UntrustedCertificate(&'static str),
}

impl Failure {
    pub fn missing(header: &'static str) -> Self {
        Self::MissingHeader(header.into())
    }

    pub fn reason(&self) -> FailureReason {
        match self {
            Self::MissingHeader(_) => FailureReason::MissingHeader,
            Self::MalformedHeader(_) => FailureReason::MalformedHeader,
            Self::MalformedBody(_) => FailureReason::MalformedBody,
            Self::Mismatch | Self::MismatchBecause(_) => FailureReason::Mismatch,
            Self::InvalidTimestamp => FailureReason::InvalidTimestamp,
            Self::OutOfWindow { age_seconds: ..0.0, .. } => FailureReason::TooNew,
            Self::OutOfWindow { .. } => FailureReason::TooOld,
            Self::InvalidKey(_) => FailureReason::InvalidKey,
            Self::UntrustedCertificate(_) => FailureReason::UntrustedCertificate,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingHeader(name) => write!(f, "The {name} header is missing"),
            Self::MalformedHeader(name) => {
                write!(f, "The {name} header is not in the provider's format")
            }
            Self::MalformedBody(cause) => write!(f, "The body {cause}"),
            Self::Mismatch => f.write_str(
                "The signature does not match: check the key, and that the body is the raw bytes received",
            ),
            Self::MismatchBecause(cause) => write!(f, "The signature does not match: {cause}"),
            Self::InvalidTimestamp => f.write_str("The signed timestamp is not a number"),
            Self::OutOfWindow { age_seconds, tolerance } => {
                let (distance, allowed) = (age_seconds.abs(), tolerance.as_secs_f64());
                let side = if *age_seconds < 0.0 { "in the future" } else { "old" };
                let seconds = |span: f64| crate::json::number_text((span * 1e3).round() / 1e3);
                write!(
                    f,
                    "The signed timestamp is {} s {side}, {} s more than the {allowed} s allowed",
                    seconds(distance),
                    seconds(distance - allowed),
                )
            }
            Self::InvalidKey(format) => write!(f, "The key is not {format}"),
            Self::UntrustedCertificate(cause) => write!(f, "PayPal's certificate {cause}"),
        }
    }
}
