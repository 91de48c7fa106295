//! The capture that a preview or a test works with.

use serde_json::json;
use webhooks_cc::{
    Request, RequestKind, StringMap, Timestamp,
    email::{EmailAddress, EmailCapture},
};

use super::rows::{Stored, load, not_found};
use crate::{accounts::MAIL_DOMAIN, endpoints::Record, http::Outcome, keys::new_id, store::Db};

pub(crate) struct Example {
    pub(crate) stored: Stored,
    pub(crate) is_sample: bool,
}

/// The endpoint's capture with this id; without one, its newest of this kind, or else a sample.
pub(crate) fn example(
    db: &Db,
    endpoint: &Record,
    id: Option<&str>,
    kind: Option<RequestKind>,
    now: Timestamp,
) -> Outcome<Example> {
    let id = match id {
        Some(id) => Some(id.to_owned()),
        None => db.first(
            "SELECT id FROM requests WHERE endpoint = ?1 AND (?2 IS NULL OR kind = ?2)
             ORDER BY received_at DESC, seq DESC LIMIT 1",
            (endpoint.key, kind.map(RequestKind::as_str)),
            |row| row.get(0),
        )?,
    };
    if let Some(id) = id {
        let stored = load(db, &id)?.filter(|it| it.request.endpoint_id == endpoint.id);
        return Ok(Example { stored: stored.ok_or_else(not_found)?, is_sample: false });
    }
    let sample = match kind {
        Some(RequestKind::Email) => sample_mail(&format!("{}@{MAIL_DOMAIN}", endpoint.slug), now),
        _ => sample_webhook(now),
    };
    let (id, endpoint_id, size) = (new_id(), endpoint.id.clone(), sample.text().len() as u64);
    let request = Request { id, endpoint_id, size, received_at: now, ..sample };
    Ok(Example { stored: Stored { request, raw_query: None }, is_sample: true })
}

fn sample_webhook(now: Timestamp) -> Request {
    let body = json!({ "type": "webhooks.cc.test", "message": "A sample request", "sentAt": now.to_iso() });
    Request {
        method: "POST".into(),
        path: "/test".into(),
        headers: StringMap::from([("content-type".into(), "application/json".into())]),
        content_type: Some("application/json".into()),
        body: Some(body.to_string()),
        kind: Some(RequestKind::Http),
        ..Request::default()
    }
}

fn sample_mail(recipient: &str, now: Timestamp) -> Request {
    let (sender, subject, text) = ("test@webhooks.cc", "A sample email", "Your code is 123456.");
    let mailbox = |address: &str| vec![EmailAddress { name: None, address: Some(address.into()) }];
    let headers = [("from", sender), ("to", recipient), ("subject", subject)];
    let head: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).concat();
    let smtp = json!({ "envelopeFrom": sender, "envelopeTo": [recipient], "test": true });
    let email = EmailCapture {
        subject: Some(subject.into()),
        date: Some(now.to_iso()),
        from: mailbox(sender),
        to: mailbox(recipient),
        text: Some(text.into()),
        smtp: smtp.as_object().cloned(),
        ..EmailCapture::default()
    };
    Request {
        method: "EMAIL".into(),
        path: recipient.into(),
        headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        content_type: Some("message/rfc822".into()),
        body: Some(format!("{head}\r\n{text}\r\n")),
        kind: Some(RequestKind::Email),
        email: Some(Box::new(email)),
        ..Request::default()
    }
}
