use std::{borrow::Cow, fmt, time::Duration};

use bytes::Bytes;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Result};

/// What the receiver of a webhook answered.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Its usual wording, such as `Not Found`.
    pub status_text: String,
    /// The URL that was called.
    pub url: String,
    /// Every value of each header, with names in lower case.
    pub headers: IndexMap<String, Vec<String>>,
    /// The first 10 MiB of the body.
    #[serde(with = "base64_bytes")]
    pub body: Bytes,
    /// Whether there was more.
    pub truncated: bool,
    /// The time from sending to the end of the body.
    #[serde(rename = "elapsedMs", with = "crate::time::millis")]
    pub elapsed: Duration,
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Response {
    fn schema_name() -> Cow<'static, str> {
        "Response".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let description = "What the receiver of a webhook answered.";
        schemars::json_schema!({ "description": description, "x-native": true })
    }
}

/// Leaves out the URL, whose path is often a secret.
impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("status", &self.status)
            .field("body", &self.body)
            .finish_non_exhaustive()
    }
}

impl Response {
    /// Whether the status is in the 2xx range.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The first value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_ascii_lowercase())?.first().map(String::as_str)
    }

    /// The body as text. Bytes that are not UTF-8 show as U+FFFD.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The body parsed as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body)
            .map_err(|error| Error::invalid_input(format!("The answer is not that JSON: {error}")))
    }
}

/// Bytes in JSON.
pub(super) mod base64_bytes {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Bytes::from).map_err(de::Error::custom)
    }
}
