//! A captured mail as the webhook that forwarding or a mail service would post.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use serde::Deserialize;
use serde_json::Value;
use webhooks_cc::{
    Request, StringMap,
    email::{
        EmailJsonOptions, InboundEmail, InboundEmailFormat, InboundEmailOptions,
        RenderEmailOptions, RenderFormat, RenderedEmail, build_email_json, render_inbound_email,
    },
    forwarding::USER_AGENT,
};

use crate::{
    accounts::Account,
    app::Shared,
    captures::{intake::Target, lists::visible_capture},
    clock::MINUTE,
    http::{Outcome, Refusal, account_body},
    limits::{Allowance, Limit},
};

const RENDERS: Limit = Limit::new("render", 120, MINUTE);
const MAX_BODY: usize = 4 << 10;
const MAX_KEY_CHARS: usize = 200;

pub(super) async fn render(
    State(app): Shared,
    Account(account): Account,
    Path(id): Path<String>,
    body: Body,
) -> Outcome<(Allowance, Json<RenderedEmail>)> {
    let allowance = app.limit_account(&RENDERS, &account)?;
    let RenderEmailOptions { format, mailgun_signing_key } = options(body).await?;
    let (endpoint, json) = visible_capture(&app, &account, &id)?;
    let mut request: Request = serde_json::from_slice(&json.0)?;
    let now = app.clock.now();

    let imitate = |service| {
        let options = InboundEmailOptions { mailgun_signing_key, now: Some(now) };
        render_inbound_email(service, &request, &options)
    };
    let rendered = match format {
        RenderFormat::Postmark => imitate(InboundEmailFormat::Postmark),
        RenderFormat::Sendgrid => imitate(InboundEmailFormat::Sendgrid),
        RenderFormat::Mailgun => imitate(InboundEmailFormat::Mailgun),
        RenderFormat::Cloudmailin => imitate(InboundEmailFormat::Cloudmailin),
        RenderFormat::Json => {
            let behaviour = Target::find(&app, &endpoint.slug, now)?.behaviour;
            request.add_email_extracts(&behaviour.outlets.fields, false);
            let options = EmailJsonOptions {
                include_extracts: Some(behaviour.outlets.include_extracts),
                fields: None,
            };
            build_email_json(&request, &behaviour.label, &options).map(|event| InboundEmail {
                content_type: "application/json".into(),
                body: event.to_string(),
            })
        }
    };
    let InboundEmail { content_type, body } =
        rendered.map_err(|_| Refusal::plain(400, "Only an email can be rendered"))?;
    let headers = StringMap::from([
        ("content-type".into(), content_type),
        ("user-agent".into(), USER_AGENT.into()),
    ]);
    Ok((allowance, Json(RenderedEmail { format, method: "POST".into(), headers, body })))
}

async fn options(body: Body) -> Outcome<RenderEmailOptions> {
    let members = Value::Object(account_body(body, MAX_BODY).await?.0);
    let options = RenderEmailOptions::deserialize(members).ok().filter(|options| {
        options.mailgun_signing_key.iter().all(|key| key.expose().chars().count() <= MAX_KEY_CHARS)
    });
    options.ok_or_else(|| {
        let problem = "format must be json, postmark, sendgrid, mailgun or cloudmailin, \
            and mailgunSigningKey text of at most 200 characters";
        Refusal::plain(400, problem)
    })
}
