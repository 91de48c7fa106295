//! Storing a message for one of its recipients.

use std::sync::Arc;

use serde_json::json;
use webhooks_cc::{Request, email::CaptureAddress};

use crate::{
    app::App,
    captures::intake::Target,
    endpoints::Owner,
    http::{Outcome, Refusal},
    keys::new_ordered_id,
};

/// Who sent a message, and to whom, apart from what its headers say.
#[derive(Default)]
pub(super) struct Envelope {
    /// Absent for a test mail, which came over no connection.
    pub(super) client_ip: Option<String>,
    pub(super) helo: Option<String>,
    pub(super) from: String,
    pub(super) to: Vec<CaptureAddress>,
}

/// The endpoint at an address, if it takes mail.
pub(super) fn mailbox(app: &App, recipient: &CaptureAddress) -> Outcome<Target> {
    let target = Target::find(app, &recipient.slug, app.clock.now())?;
    match target.endpoint.owner {
        Owner::Account(_) => Ok(target),
        Owner::Sandbox(_) => Err(Refusal::plain(403, "A sandbox takes no mail")),
    }
}

/// Captures a recorded message for one recipient, and gives the capture's id.
pub(super) fn deliver(
    app: &Arc<App>,
    mut request: Request,
    envelope: &Envelope,
    recipient: &CaptureAddress,
) -> Outcome<String> {
    let target = mailbox(app, recipient)?;
    request.received_at = app.clock.now();
    request.id = new_ordered_id(request.received_at);
    request.endpoint_id = target.endpoint.id.clone();
    request.path = recipient.address.clone();
    request.ip = envelope.client_ip.clone().unwrap_or_default();

    // Another endpoint's address may be a blind copy, and its owner someone else.
    let own = envelope.to.iter().filter(|other| other.slug == recipient.slug);
    let smtp = json!({
        "clientIp": envelope.client_ip,
        "clientRdns": null,
        "helo": envelope.helo,
        "tls": null,
        "envelopeFrom": envelope.from,
        "envelopeTo": own.map(|it| &it.address).collect::<Vec<_>>(),
        "size": request.size,
        "test": envelope.client_ip.is_none(),
    });
    let email = request.email.get_or_insert_default();
    (email.tag, email.smtp) = (recipient.tag.clone(), serde_json::from_value(smtp)?);
    target.accept(app, &mut request, None, None)?;
    Ok(request.id)
}
