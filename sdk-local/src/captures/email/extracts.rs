//! What `extracts=true` adds to mail. It is worked out at each read, because settings change.

use std::ops::Range;

use serde_json::json;
use webhooks_cc::Request;

use crate::{app::App, captures::intake::Target, http::Outcome};

/// `json` with codes, links, named fields and reply text in each of the objects at `mails`.
pub(crate) fn add_extracts(
    app: &App,
    slug: &str,
    json: Vec<u8>,
    mails: &[Range<usize>],
) -> Outcome<Vec<u8>> {
    if mails.is_empty() {
        return Ok(json);
    }
    let outlets = Target::find(app, slug, app.clock.now())?.behaviour.outlets.clone();
    let (mut out, mut copied) = (Vec::with_capacity(json.len() + 1024), 0);
    for mail in mails {
        let mut request: Request = serde_json::from_slice(&json[mail.clone()])?;
        request.add_email_extracts(&outlets.fields, outlets.include_extracts);
        let more = serde_json::to_vec(&json!({
            "extracts": request.extracts,
            "emailFields": request.email_fields,
            "replyText": request.reply_text,
        }))?;
        // The two objects become one where their braces meet.
        for part in [&json[copied..mail.end - 1], b",", &more[1..]] {
            out.extend_from_slice(part);
        }
        copied = mail.end;
    }
    out.extend_from_slice(&json[copied..]);
    Ok(out)
}
