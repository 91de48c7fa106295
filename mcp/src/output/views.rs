//! Captures and replies as an agent sees them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use webhooks_cc::{Request, Response};

use super::budget::fits_in;

const MAX_EMAIL_TEXT: usize = 8000;
const MAX_EMAIL_WITH_HEADERS: usize = 30_720;

/// A capture. An email loses its raw message and its HTML, which say the same at far more length.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Capture(#[schemars(with = "Request")] Value);

impl Capture {
    pub(crate) fn all(requests: Vec<Request>) -> Vec<Self> {
        requests.into_iter().map(Self::from).collect()
    }
}

impl From<Request> for Capture {
    fn from(mut request: Request) -> Self {
        if !request.is_email() {
            return Self(json!(request));
        }
        (request.body, request.body_raw) = (None, None);
        let mut view = json!(request);
        view["rawMessageOmitted"] = true.into();
        if let Value::Object(email) = &mut view["email"] {
            let html = email.shift_remove("html").unwrap_or_default();
            email.insert("htmlSize".into(), html.as_str().map_or(0, str::len).into());
            if let Some(Value::String(text)) = email.get_mut("text")
                && let Some((end, _)) = text.char_indices().nth(MAX_EMAIL_TEXT)
            {
                text.truncate(end);
                email.insert("textTruncated".into(), true.into());
            }
        }
        if !fits_in(&view, MAX_EMAIL_WITH_HEADERS) {
            view["headers"] = json!({});
            view["headersOmitted"] = true.into();
        }
        Self(view)
    }
}

/// What a receiver answered.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reply {
    status: u16,
    status_text: String,
    body: String,
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        Self {
            body: response.text().into(),
            status: response.status,
            status_text: response.status_text,
        }
    }
}
