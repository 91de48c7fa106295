//! How endpoints and captures look to people.

use webhooks_cc::email::{EmailAddress, EmailCapture, extract_from_email};
use webhooks_cc::{Endpoint, Request, StringMap, Timestamp};

use super::{Cell, bad, bold, fields, good, plain, printable, table};

/// In UTC, to the second.
pub fn time(time: Timestamp) -> Cell {
    let iso = time.to_iso().replace('T', " ");
    plain(format_args!("{} UTC", iso.split('.').next().unwrap_or_default()))
}

pub fn status(status: u16) -> Cell {
    if status < 400 { good(status) } else { bad(status) }
}

/// An endpoint's settings, and then any `more` rows.
pub fn endpoint<'a>(
    endpoint: &Endpoint,
    more: impl IntoIterator<Item = (&'a str, Option<Cell>)>,
) -> String {
    let rules = Some(endpoint.response_rules.len()).filter(|&count| count > 0);
    let rows = [
        ("Slug", Some(bold(&endpoint.slug))),
        ("Name", endpoint.name.as_ref().map(plain)),
        ("URL", Some(good(&endpoint.url))),
        ("Email", endpoint.email_address.as_ref().map(plain)),
        ("Created", Some(time(endpoint.created_at))),
        ("Expires", endpoint.expires_at.map(time)),
        ("Mock status", endpoint.mock_response.as_ref().map(|mock| plain(mock.status))),
        ("Response rules", rules.map(plain)),
        (
            "Forwarded to",
            endpoint.forward_url.as_ref().filter(|_| endpoint.forward_enabled).map(plain),
        ),
        ("Signing", endpoint.signing_provider.as_ref().map(plain)),
    ];
    fields(rows.into_iter().chain(more))
}

pub fn requests(requests: &[Request]) -> String {
    let rows = requests.iter().map(|request| {
        let [received, method, target, size, id] = summary(request);
        [id, received, method, size, target]
    });
    table(["ID", "RECEIVED", "METHOD", "SIZE", "PATH"], rows, "No requests.")
}

pub fn emails(mails: &[Request]) -> String {
    let rows = mails.iter().filter_map(|mail| {
        let email = mail.email.as_deref()?;
        let from = mailboxes(&email.from).unwrap_or(plain(""));
        let subject = plain(email.subject.as_deref().unwrap_or_default());
        Some([plain(&mail.id), time(mail.received_at), from, plain(&mail.path), subject])
    });
    table(["ID", "RECEIVED", "FROM", "TO", "SUBJECT"], rows, "No mail.")
}

fn mailboxes(list: &[EmailAddress]) -> Option<Cell> {
    let written: Vec<_> = list.iter().map(EmailAddress::to_string).collect();
    (!list.is_empty()).then(|| plain(written.join(", ")))
}

fn email(mail: &Request, email: &EmailCapture) -> String {
    let extracts = extract_from_email(&email.into());
    let facts = [
        ("Subject", email.subject.as_ref().map(bold)),
        ("ID", Some(plain(&mail.id))),
        ("Received", Some(time(mail.received_at))),
        ("From", mailboxes(&email.from)),
        ("To", mailboxes(&email.to)),
        ("Cc", mailboxes(&email.cc)),
        ("Delivered to", Some(plain(&mail.path))),
        ("Code", extracts.first_code().map(good)),
        ("Link", extracts.first_link(false).map(good)),
    ];
    let files = email.attachments.iter().map(|file| {
        let name = file.filename.as_ref().unwrap_or(&file.content_type);
        ("Attachment", Some(plain(format_args!("{name} ({} B)", file.size))))
    });
    let text = email.text.as_deref().unwrap_or_default().replace("\r\n", "\n");
    format!("{}\n\n{}", fields(facts.into_iter().chain(files)), printable(text.trim_end()))
}

/// One line of a live feed.
pub fn request_line(request: &Request) -> String {
    summary(request).map(|cell| cell.to_string()).join("  ")
}

fn summary(request: &Request) -> [Cell; 5] {
    let size = plain(format_args!("{} B", request.size));
    [
        time(request.received_at),
        bold(&request.method),
        plain(&request.path),
        size,
        plain(&request.id),
    ]
}

pub fn request(request: &Request) -> String {
    if let Some(message) = &request.email {
        return email(request, message);
    }
    let verdict = |verified| if verified { good("valid") } else { bad("invalid") };
    let mut sections = vec![fields([
        ("Request", Some(bold(format_args!("{} {}", request.method, request.path)))),
        ("ID", Some(plain(&request.id))),
        ("Received", Some(time(request.received_at))),
        ("From", (!request.ip.is_empty()).then(|| plain(&request.ip))),
        ("Provider", request.detected_provider.as_ref().map(plain)),
        ("Event", request.detected_event.as_ref().map(plain)),
        ("Signature", request.signature_verified.map(verdict)),
    ])];
    sections.extend(pairs("Query", &request.query_params));
    sections.extend(pairs("Headers", &request.headers));
    if !request.text().is_empty() {
        let body = match request.body_raw {
            Some(_) => {
                format!("{} bytes that are not text; --json has them as bodyRaw", request.size)
            }
            None => printable(request.text().trim_end()),
        };
        sections.push(format!("{}\n{body}", bold("Body")));
    }
    sections.join("\n\n")
}

fn pairs(title: &str, pairs: &StringMap) -> Option<String> {
    let rows = pairs.iter().map(|(name, value)| (name.as_str(), Some(plain(value))));
    (!pairs.is_empty()).then(|| format!("{}\n{}", bold(title), fields(rows)))
}

/// What a person needs to approve a connection or a login.
pub fn link_and_code(link: &str, code: &str, expires_at: Timestamp) -> String {
    fields([
        ("Link", Some(good(link))),
        ("Code", Some(bold(code))),
        ("Expires", Some(time(expires_at))),
    ])
}
