//! Tests, which send once and log nothing, and previews, which send nothing.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use webhooks_cc::{
    RequestKind,
    forwarding::{
        DeliveryAttempt, DestinationPreview, DestinationRequest, DestinationTestResult,
        PreviewDestinationOptions, SavedDestination, TestDestinationOptions, template_warnings,
    },
    rules::Subject,
};

use super::{
    Outlets,
    destinations::{MAX_BODY, Named, saved},
    list::{blank, change},
};
use crate::{
    accounts::Account,
    app::{App, Shared},
    captures::{self, Example},
    clock::MINUTE,
    endpoints::owned,
    http::{Outcome, Refusal, account_body},
    limits::{Allowance, Limit},
};

const TESTS: Limit = Limit::new("test delivery", 10, MINUTE);

pub(super) async fn read_options<T: DeserializeOwned>(body: Body) -> Outcome<T> {
    let members = account_body(body, MAX_BODY).await?.0;
    T::deserialize(Value::Object(members)).map_err(|error| Refusal::plain(400, error.to_string()))
}

/// The capture to try `destination` with, and the endpoint's settings that shape its delivery.
fn prepare(
    app: &App,
    account: &str,
    slug: &str,
    destination: &SavedDestination,
    TestDestinationOptions { kind, request_id }: TestDestinationOptions,
) -> Outcome<(Example, Outlets)> {
    let kind = kind.or(match (destination.shown.http, destination.shown.email) {
        (true, true) => None,
        (true, false) => Some(RequestKind::Http),
        (false, _) => Some(RequestKind::Email),
    });
    let db = app.db();
    let endpoint = owned(app, &db, account, slug)?;
    let example = captures::example(&db, &endpoint, request_id.as_deref(), kind, app.clock.now())?;
    Ok((example, Outlets::of(&endpoint.settings(&db)?, &endpoint)?))
}

fn describe(Example { stored, is_sample }: &Example) -> DestinationRequest {
    let request = &stored.request;
    DestinationRequest {
        id: (!is_sample).then(|| request.id.clone()),
        kind: request.kind,
        method: request.method.clone(),
        path: request.path.clone(),
        subject: request.email.as_ref().and_then(|email| email.subject.clone()),
        received_at: request.received_at,
        sample: *is_sample,
    }
}

pub(super) async fn test(
    State(app): Shared,
    Account(account): Account,
    Path(named): Path<Named>,
    body: Body,
) -> Outcome<(Allowance, Json<DestinationTestResult>)> {
    let allowance = app.limit_account(&TESTS, &account)?;
    let options = read_options(body).await?;
    let list = saved(&app, &account, &named.slug)?;
    let destination = &list.0[named.index_in(&list, 400)?];
    let (mut example, outlets) = prepare(&app, &account, &named.slug, destination, options)?;
    let (request, now) = (describe(&example), app.clock.now());
    let parcel = outlets.wrap(&mut example.stored.request, example.stored.raw_query.as_deref());
    let (target, attempt) = match destination.build(&parcel, 1, now) {
        Ok(built) => (Some(built.url.clone()), app.lanes.courier.send(built, now).await),
        Err(error) => {
            (None, DeliveryAttempt { error: Some(error.to_string()), ..Default::default() })
        }
    };
    let result = DestinationTestResult {
        status: attempt.status,
        duration_ms: attempt.duration_ms,
        excerpt: attempt.response_excerpt,
        delivered: attempt.error.is_none(),
        error: attempt.error,
        sample: request.sample,
        filter_passes: destination.filter().passes(&Subject::of(parcel.request)),
        kind: request.kind,
        format: Some(destination.format_for(parcel.request).as_str().into()),
        url: Some(destination.shown.url.clone()),
        target,
        request: Some(request),
        sender: parcel.sender_time(destination.shown.sent_field.as_deref()),
        ..Default::default()
    };
    Ok((allowance, Json(result)))
}

pub(super) async fn preview(
    State(app): Shared,
    Account(account): Account,
    Path(slug): Path<String>,
    body: Body,
) -> Outcome<Json<DestinationPreview>> {
    let options: PreviewDestinationOptions = read_options(body).await?;
    let (list, now) = (saved(&app, &account, &slug)?, app.clock.now());
    let base = match &options.destination_id {
        Some(id) => list.0[list.index_of(id)?].clone(),
        None => blank(now),
    };
    let destination = change(base, options.destination.unwrap_or_default(), now)
        .map_err(|problem| Refusal::plain(400, problem))?;
    let choice = TestDestinationOptions { kind: None, request_id: options.request_id };
    let (mut example, outlets) = prepare(&app, &account, &slug, &destination, choice)?;
    let request = describe(&example);
    let parcel = outlets.wrap(&mut example.stored.request, example.stored.raw_query.as_deref());
    let delivery = destination.preview(&parcel, now);
    let shown = &destination.shown;
    Ok(Json(DestinationPreview {
        request,
        warnings: template_warnings(shown.body_template.as_ref(), shown.message_template.as_ref()),
        takes_kind: destination.takes_kind(parcel.request),
        filter_passes: destination.filter().passes(&Subject::of(parcel.request)),
        format: destination.format_for(parcel.request).as_str().into(),
        error: delivery.as_ref().err().map(ToString::to_string),
        delivery: delivery.ok(),
        ..Default::default()
    }))
}
