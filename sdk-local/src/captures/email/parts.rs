//! The bodies and attachments of a message.
//!
//! The parser gets one part at a time. Given a whole message, it would open attached messages to
//! any depth, and a few hundred levels overflow the stack.

use mail_parser::{Message, MessageParser, MimeHeaders, PartType};
use webhooks_cc::email::EmailAttachment;

const MAX_PARTS: usize = 1000;
const MAX_DEPTH: usize = 20;

#[derive(Default)]
pub(super) struct Parts {
    pub(super) plain: Vec<String>,
    pub(super) html: Vec<String>,
    pub(super) attachments: Vec<EmailAttachment>,
    /// Some multipart had none of its boundaries.
    pub(super) is_malformed: bool,
    count: usize,
}

impl Parts {
    /// Nothing if there are too many, or they are nested too deeply.
    pub(super) fn of(message: &[u8]) -> Option<Self> {
        let mut parts = Self::default();
        parts.add(message, 0).map(|()| parts)
    }

    fn add(&mut self, part: &[u8], depth: usize) -> Option<()> {
        self.count += 1;
        if self.count > MAX_PARTS || depth > MAX_DEPTH {
            return None;
        }
        let head = MessageParser::default().parse_headers(part);
        let Some((head, kind)) = head.as_ref().and_then(|it| Some((it, it.content_type()?))) else {
            self.add_leaf(part);
            return Some(());
        };
        let body = body_of(part);
        match kind.ctype() {
            "multipart" => {
                let inner = kind.attribute("boundary").map_or(Vec::new(), |it| split(body, it));
                if inner.is_empty() {
                    self.is_malformed = true;
                    self.plain.push(String::from_utf8_lossy(body).into());
                }
                inner.into_iter().try_for_each(|part| self.add(part, depth + 1))?;
            }
            "message" => self.attachments.push(attachment(head, body.len())),
            _ => self.add_leaf(part),
        }
        Some(())
    }

    fn add_leaf(&mut self, part: &[u8]) {
        let Some(parsed) = MessageParser::default().parse(part) else { return };
        let Some(leaf) = parsed.parts.first() else { return };
        let is_file = leaf.attachment_name().is_some()
            || leaf.content_disposition().is_some_and(|it| it.is_attachment());
        let is_plain =
            leaf.content_type().and_then(|it| it.subtype()).is_none_or(|it| it == "plain");
        match &leaf.body {
            PartType::Html(html) if !is_file => self.html.push(html.to_string()),
            PartType::Text(text) if !is_file && is_plain => self.plain.push(text.to_string()),
            _ => self.attachments.push(attachment(&parsed, leaf.len())),
        }
    }
}

pub(super) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

/// What follows the first empty line.
fn body_of(part: &[u8]) -> &[u8] {
    let head = lines(part).take_while(|line| !line.trim_ascii().is_empty()).count();
    &part[lines(part).take(head + 1).map(<[u8]>::len).sum()..]
}

/// The parts between the boundaries, up to one more than a message may have.
fn split<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let delimiter = format!("--{boundary}");
    let (mut parts, mut start, mut position) = (Vec::new(), None, 0);
    for line in lines(body) {
        let rest = line.trim_ascii().strip_prefix(delimiter.as_bytes());
        if let Some(rest @ (b"" | b"--")) = rest {
            // The line break before a boundary belongs to it.
            parts.extend(start.map(|start| without_line_break(&body[start..position])));
            if rest == b"--" || parts.len() > MAX_PARTS {
                return parts;
            }
            start = Some(position + line.len());
        }
        position += line.len();
    }
    parts.extend(start.map(|start| &body[start..]));
    parts
}

fn without_line_break(part: &[u8]) -> &[u8] {
    let part = part.strip_suffix(b"\n").unwrap_or(part);
    part.strip_suffix(b"\r").unwrap_or(part)
}

fn attachment(part: &Message, size: usize) -> EmailAttachment {
    let content_type = part.content_type().map_or("text/plain".into(), |kind| {
        [kind.ctype()].into_iter().chain(kind.subtype()).collect::<Vec<_>>().join("/")
    });
    let content_id = part.content_id().map(str::to_owned);
    EmailAttachment {
        filename: part.attachment_name().map(str::to_owned),
        content_type,
        size: size as u64,
        inline: part.content_disposition().map_or(content_id.is_some(), |it| it.is_inline()),
        content_id,
    }
}
