//! From the bytes of a message to what is recorded of it.

use std::borrow::Cow;

use mail_parser::{Address, Message, MessageParser};
use serde_json::Map;
use webhooks_cc::{
    Request, RequestKind, StringMap,
    email::{EmailAddress, EmailCapture, email_header_list, html_to_text},
};

use super::parts::{Parts, lines};
use crate::captures::recording::body_members;

/// Past this size, only the headers are kept as the capture's body.
const MAX_RAW: usize = 1 << 20;
/// For the text and for the HTML.
const MAX_TEXT: usize = 256 << 10;
/// For each address header, and for the attachments.
const MAX_LISTED: usize = 100;
const MAX_HEADERS: usize = 1000;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The capture of a message, still without its id, its recipient and its envelope. Nothing if it
/// has too many parts, or too many levels of them.
pub(super) fn record(raw: &[u8]) -> Option<Request> {
    let (head, rest) = split_head(without_file_marks(raw));
    // As mail servers do, supply the blank line that a quick script leaves out.
    let blank_line: &[u8] =
        if matches!(rest, [b'\n', ..] | [b'\r', b'\n', ..]) { b"" } else { b"\r\n" };
    let whole = [head, blank_line, rest].concat();

    let mut cuts = Cuts::default();
    let mut email = read_bodies(Parts::of(&whole)?, &mut cuts);
    if let Some(message) = MessageParser::default().parse_headers(&whole) {
        email = read_headers(&message, email, &mut cuts);
    }
    let kept_head = &head[..head.len().min(MAX_RAW)];
    cuts.raw = raw.len() > MAX_RAW;
    cuts.headers = kept_head.len() < head.len();
    let headers = headers(kept_head, &mut cuts.headers);
    email.truncated = cuts.into_members();
    let (body, body_raw) = body_members(if raw.len() > MAX_RAW { kept_head } else { raw });
    Some(Request {
        method: "EMAIL".into(),
        kind: Some(RequestKind::Email),
        content_type: Some("message/rfc822".into()),
        size: raw.len() as u64,
        email: Some(Box::new(email)),
        body: Some(body),
        body_raw,
        headers,
        ..Request::default()
    })
}

/// Which parts did not fit.
#[derive(Default)]
struct Cuts {
    raw: bool,
    text: bool,
    html: bool,
    headers: bool,
    addresses: bool,
    attachments: bool,
}

impl Cuts {
    fn into_members(self) -> Map<String, serde_json::Value> {
        let members = [
            ("raw", self.raw),
            ("text", self.text),
            ("html", self.html),
            ("headers", self.headers),
            ("addresses", self.addresses),
            ("attachments", self.attachments),
        ];
        members.into_iter().map(|(part, is_cut)| (part.into(), is_cut.into())).collect()
    }
}

/// A message that was saved to a file may start with a byte order mark, or with mbox's own line.
fn without_file_marks(raw: &[u8]) -> &[u8] {
    let raw = raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw);
    let is_mbox = |line: &&[u8]| line.starts_with(b"From ") && split_head(line).0.is_empty();
    let rest = &raw[lines(raw).next().filter(is_mbox).map_or(0, <[u8]>::len)..];
    if split_head(rest).0.is_empty() { raw } else { rest }
}

/// Splits before the first line that is neither a header nor the continuation of one.
fn split_head(message: &[u8]) -> (&[u8], &[u8]) {
    let is_header = |(index, line): &(usize, &[u8])| match line.iter().position(|&it| it == b':') {
        _ if matches!(line, [b' ' | b'\t', ..]) => *index > 0,
        Some(colon @ 1..) => line[..colon].trim_ascii_end().iter().all(u8::is_ascii_graphic),
        _ => false,
    };
    message.split_at(lines(message).enumerate().take_while(is_header).map(|it| it.1.len()).sum())
}

fn headers(head: &[u8], is_cut: &mut bool) -> StringMap {
    let head = Request { body: Some(String::from_utf8_lossy(head).into()), ..Request::default() };
    let mut headers = StringMap::new();
    for (name, value) in first(email_header_list(&head), MAX_HEADERS, is_cut) {
        let entry = headers.entry(name.to_ascii_lowercase());
        entry.and_modify(|earlier| earlier.extend(["\n", &value])).or_insert(value);
    }
    headers
}

fn read_bodies(parts: Parts, cuts: &mut Cuts) -> EmailCapture {
    let [plain, html] = [parts.plain, parts.html].map(|it| (!it.is_empty()).then(|| it.join("\n")));
    let text_from_html = html.is_some() && plain.as_deref().is_none_or(|it| it.trim().is_empty());
    let text = if text_from_html { html.as_deref().map(html_to_text) } else { plain };
    EmailCapture {
        text: text.map(|text| shortened(text, &mut cuts.text)),
        html: html.map(|html| shortened(html, &mut cuts.html)),
        text_from_html,
        parse_error: parts.is_malformed,
        attachments: first(parts.attachments, MAX_LISTED, &mut cuts.attachments),
        ..EmailCapture::default()
    }
}

fn read_headers(message: &Message, bodies: EmailCapture, cuts: &mut Cuts) -> EmailCapture {
    let mut mailboxes = |header: Option<&Address>| {
        let all = header.into_iter().flat_map(Address::iter).map(|mailbox| EmailAddress {
            name: mailbox.name().map(str::to_owned),
            address: mailbox.address().map(str::to_owned),
        });
        first(all, MAX_LISTED, &mut cuts.addresses)
    };
    let answered = message.in_reply_to().as_text_list().unwrap_or_default();
    EmailCapture {
        subject: message.subject().map(str::to_owned),
        date: message.date().filter(|date| date.is_valid()).map(|date| date.to_rfc3339()),
        message_id: message.message_id().map(str::to_owned),
        from: mailboxes(message.from()),
        to: mailboxes(message.to()),
        cc: mailboxes(message.cc()),
        reply_to: mailboxes(message.reply_to()),
        sender: mailboxes(message.sender()),
        in_reply_to: first(answered.iter().map(Cow::to_string), MAX_LISTED, &mut cuts.headers),
        ..bodies
    }
}

fn first<T>(items: impl IntoIterator<Item = T>, most: usize, is_cut: &mut bool) -> Vec<T> {
    let mut items = items.into_iter();
    let kept = items.by_ref().take(most).collect();
    *is_cut |= items.next().is_some();
    kept
}

fn shortened(mut text: String, is_cut: &mut bool) -> String {
    *is_cut = text.len() > MAX_TEXT;
    text.truncate(text.floor_char_boundary(MAX_TEXT));
    text
}
