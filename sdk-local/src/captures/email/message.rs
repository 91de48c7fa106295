//! From the bytes of a message to what is recorded of it.

use std::borrow::Cow;

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use serde_json::Map;
use webhooks_cc::{
    Request, RequestKind, StringMap,
    email::{EmailAddress, EmailAttachment, EmailCapture, email_header_list, html_to_text},
};

use crate::captures::recording::body_members;

/// Past this size, only the headers are kept as the capture's body.
const MAX_RAW: usize = 1 << 20;
/// For the text and for the HTML.
const MAX_TEXT: usize = 256 << 10;
/// For each address header, and for the attachments.
const MAX_LISTED: usize = 100;
const MAX_HEADERS: usize = 1000;
/// The parser's nested messages are freed recursively, so their depth must have a bound.
const MAX_PARTS: usize = 1000;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The capture of a message, still without its id, its recipient and its envelope. Nothing if it
/// has too many parts.
pub(super) fn record(raw: &[u8]) -> Option<Request> {
    let (head, rest) = split_head(raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw));
    let starts_part = |line: &&[u8]| {
        line.trim_ascii_start().get(..12).is_some_and(|it| it.eq_ignore_ascii_case(b"content-type"))
    };
    if lines(raw).filter(starts_part).count() > MAX_PARTS {
        return None;
    }
    // As mail servers do, supply the blank line that a quick script leaves out.
    let blank_line: &[u8] =
        if matches!(rest, [b'\n', ..] | [b'\r', b'\n', ..]) { b"" } else { b"\r\n" };
    let whole = [head, blank_line, rest].concat();

    let mut cuts = Cuts::default();
    let mut email = match MessageParser::default().parse(&whole) {
        Some(message) => read(&message, &mut cuts),
        None => EmailCapture { parse_error: true, ..EmailCapture::default() },
    };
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

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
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

fn read(message: &Message, cuts: &mut Cuts) -> EmailCapture {
    // The parser lists a part under both kinds of body when the other kind is missing.
    let is_plain = |part: &&MessagePart| matches!(part.body, PartType::Text(_));
    let html = joined(message.html_bodies().filter(|part| part.is_text_html()));
    let plain = joined(message.text_bodies().filter(is_plain));
    let text_from_html = html.is_some() && plain.as_deref().is_none_or(|it| it.trim().is_empty());
    let text = if text_from_html { html.as_deref().map(html_to_text) } else { plain };

    let mut mailboxes = |header: Option<&Address>| {
        let all = header.into_iter().flat_map(Address::iter).map(|mailbox| EmailAddress {
            name: mailbox.name().map(str::to_owned),
            address: mailbox.address().map(str::to_owned),
        });
        first(all, MAX_LISTED, &mut cuts.addresses)
    };
    let answered = message.in_reply_to().as_text_list().unwrap_or_default();
    let attachments = message.attachments().map(attachment);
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
        text: text.map(|text| shortened(text, &mut cuts.text)),
        html: html.map(|html| shortened(html, &mut cuts.html)),
        text_from_html,
        attachments: first(attachments, MAX_LISTED, &mut cuts.attachments),
        ..EmailCapture::default()
    }
}

fn joined<'a>(parts: impl Iterator<Item = &'a MessagePart<'a>>) -> Option<String> {
    let texts: Vec<_> = parts.filter_map(MessagePart::text_contents).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

fn attachment(part: &MessagePart) -> EmailAttachment {
    let content_type = part.content_type().map_or("text/plain".into(), |kind| {
        [kind.ctype()].into_iter().chain(kind.subtype()).collect::<Vec<_>>().join("/")
    });
    let content_id = part.content_id().map(str::to_owned);
    EmailAttachment {
        filename: part.attachment_name().map(str::to_owned),
        content_type,
        size: part.len() as u64,
        inline: part.content_disposition().map_or(content_id.is_some(), |it| it.is_inline()),
        content_id,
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
