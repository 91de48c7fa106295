//! The test mail, which the server hands to itself.

use std::time::UNIX_EPOCH;

use axum::{Json, body::Body, extract::State, http::StatusCode};
use webhooks_cc::{
    DEFAULT_BASE_URL, Timestamp,
    email::{CaptureAddress, SendTestEmailResult, email_address},
};

use super::{
    delivery::{Envelope, deliver},
    message,
};
use crate::{
    accounts::{Account, MAIL_DOMAIN},
    app::{App, Shared},
    clock::MINUTE,
    endpoints::{self, Record},
    http::{Fields, Outcome, Refusal, account_body},
    keys::{new_id, random_text},
    limits::{Allowance, Limit},
};

const TEST_MAILS: Limit = Limit::new("send test email", 10, MINUTE);
const MAX_BODY: usize = 4 << 10;
const SENDER: &str = "test@webhooks.cc";

pub(super) async fn send(
    State(app): Shared,
    Account(account): Account,
    body: Body,
) -> Outcome<(Allowance, Json<SendTestEmailResult>)> {
    let allowance = app.limit_account(&TEST_MAILS, &account)?;
    let recipient = recipient(&account_body(body, MAX_BODY).await?)?;
    check_access(&app, &account, &recipient.slug)?;

    let request = message::record(compose(&recipient.address, app.clock.now()).as_bytes())
        .ok_or_else(|| Refusal::internal("the test mail was refused"))?;
    let envelope = Envelope { from: SENDER.into(), to: vec![recipient], ..Envelope::default() };
    let id = deliver(&app, request, &envelope, &envelope.to[0]).map_err(|refusal| {
        match refusal.status() {
            // A 429 would tell clients that trying again soon may help.
            StatusCode::TOO_MANY_REQUESTS => Refusal::plain(409, "quota_exceeded"),
            _ => refusal,
        }
    })?;
    Ok((allowance, Json(SendTestEmailResult { status: "captured".into(), request_id: Some(id) })))
}

fn recipient(body: &Fields) -> Outcome<CaptureAddress> {
    let slug = body.text("slug").unwrap_or_default().to_ascii_lowercase();
    // A tag that is not text becomes the empty one, which is refused.
    let tag = body.get("tag").filter(|tag| !tag.is_null()).map(|tag| tag.as_str().unwrap_or(""));
    let address = email_address(&slug, tag, Some(MAIL_DOMAIN))
        .map_err(|error| Refusal::plain(400, error.message()))?;
    Ok(CaptureAddress { slug, tag: tag.map(str::to_owned), address })
}

/// An owner gets past this with an endpoint that has expired, to be told so by the delivery.
fn check_access(app: &App, account: &str, slug: &str) -> Outcome<()> {
    let db = app.db();
    if Record::by_slug(&db, slug)?.is_some_and(|endpoint| endpoint.is_owned_by(account)) {
        return Ok(());
    }
    endpoints::visible(app, &db, account, slug).map(drop)
}

fn compose(to: &str, now: Timestamp) -> String {
    let date = httpdate::fmt_http_date(UNIX_EPOCH + now.since(Timestamp::default()));
    let (id, code) = (new_id(), random_text(10, 6));
    let link = format!("{DEFAULT_BASE_URL}/docs/email-capture");
    let message = format!(
        r#"From: "webhooks.cc" <{SENDER}>
To: {to}
Subject: Test email from webhooks.cc
Date: {date}
Message-ID: <{id}@webhooks.cc>
X-Webhooks-Test: 1
MIME-Version: 1.0
Content-Type: multipart/alternative; boundary="{id}"

--{id}
Content-Type: text/plain; charset=utf-8

This endpoint captures mail.

Your verification code is {code}.

Read on at {link}
--{id}
Content-Type: text/html; charset=utf-8

<p>This endpoint captures mail.</p>
<p>Your verification code is <b>{code}</b>.</p>
<p><a href="{link}">Read on</a></p>
--{id}--
"#
    );
    message.replace('\n', "\r\n")
}
