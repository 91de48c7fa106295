//! Text that must not be printed.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A key, token or assertion. `Debug` hides it and there is no `Display`; serializing reveals it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(Arc<str>);

impl Secret {
    /// The text itself.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// What a message may show of text in which a key or a JWT may have been given by mistake.
    pub fn hide_lookalike(text: &str) -> &str {
        let is_jwt = text.contains("eyJ") && text.contains('.');
        if is_jwt || text.contains("whcc_") || text.contains("whsec_") {
            "<a secret>"
        } else {
            text
        }
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<&Secret> for Secret {
    fn from(secret: &Secret) -> Self {
        secret.clone()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

crate::wire::scalar_schema!(Secret, "string", "secret");
