//! The short notice of a capture that goes to an endpoint's `notificationUrl`.

use std::time::Duration;

use serde_json::json;
use webhooks_cc::{BuiltRequest, ClientOptions, Request, StringMap};

use crate::{app::App, limits::Limit};

const PACE: Limit = Limit::new("notification", 1, Duration::from_secs(1));
const TIMEOUT: Duration = Duration::from_secs(5);

/// Posts the notice in the background, once, and for at most one capture a second.
pub(super) fn notify(app: &App, url: &str, slug: &str, request: &Request) {
    if app.windows.take(&PACE, slug, request.received_at).is_err() {
        return;
    }
    let Request { method, path, ip, received_at, .. } = request;
    let preview = format!("{:.200}", request.text());
    let message = format!("{method:.20} {path:.500} on {slug}\n{preview}");
    let notice = json!({
        "slug": slug,
        "method": method,
        "path": path,
        "ip": ip,
        "receivedAt": received_at.to_iso(),
        "preview": preview,
        // Neither Slack nor Discord may take a sender's text for a mention.
        "text": message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        "content": message,
        "allowed_mentions": { "parse": [] },
    });
    let post = BuiltRequest {
        method: "POST".into(),
        url: url.into(),
        headers: StringMap::from([("content-type".into(), "application/json".into())]),
        body: Some(notice.to_string().into()),
    };
    tokio::spawn(async move {
        let options = ClientOptions { timeout: Some(TIMEOUT), ..ClientOptions::default() };
        if let Err(error) = post.send(&options).await {
            // The message can hold the URL, which for a chat is a secret.
            tracing::warn!(kind = ?error.kind(), "a notification was not delivered");
        }
    });
}
