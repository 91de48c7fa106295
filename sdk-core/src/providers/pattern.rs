//! Text with `{{placeholders}}`, split once so that filling it in is mostly copying.
//!
//! | Placeholder | Becomes |
//! |---|---|
//! | `event`, `resource` | The event's name, and its part before the first dot |
//! | `uuid` | A random UUID |
//! | `hex:N`, `base62:N`, `base32:N`, `digits:N` | N random characters |
//! | `iso`, `seconds`, `millis` | The clock; `iso:-60` is a minute ago |
//! | `signed` | The signature's time in milliseconds |
//!
//! `@label` after a placeholder repeats the first value that has the label. In JSON, `#` before it
//! drops the quotes around it, which makes it a number.

use std::{
    fmt::Write,
    ops::Range,
    time::{SystemTime, UNIX_EPOCH},
};

use crate::{IsoTime, Timestamp};

pub(super) const HEX: &[u8] = b"0123456789abcdef";
const BASE32: &[u8] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const BASE62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Ids that only have to differ from one another; nothing secret comes from here.
pub(super) struct Random(fastrand::Rng);

impl Random {
    /// The clock is mixed in because forked workers inherit one and the same generator.
    pub fn new() -> Self {
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
        Self(fastrand::Rng::with_seed(fastrand::u64(..) ^ u64::from(nanos)))
    }

    fn push(&mut self, out: &mut String, alphabet: &[u8], length: usize) {
        out.extend((0..length).map(|_| char::from(alphabet[self.0.usize(..alphabet.len())])));
    }

    pub fn text(&mut self, alphabet: &[u8], length: usize) -> String {
        let mut text = String::with_capacity(length);
        self.push(&mut text, alphabet, length);
        text
    }

    pub fn uuid(&mut self) -> uuid::Uuid {
        uuid::Builder::from_random_bytes(self.0.u128(..).to_ne_bytes()).into_uuid()
    }
}

/// The values that one request's placeholders draw on.
pub(super) struct Context<'a> {
    pub event: &'a str,
    pub now: Timestamp,
    pub signed_at: Timestamp,
    pub random: Random,
}

enum Piece {
    Text(String),
    Event,
    Resource,
    Uuid,
    Random(&'static [u8], usize),
    Digits(usize),
    Iso(i64),
    Seconds(i64),
    Millis,
    Signed,
    /// What the piece at this position became.
    Repeat(usize),
}

pub(super) struct Pattern {
    pieces: Vec<Piece>,
    is_json: bool,
    capacity: usize,
}

impl Pattern {
    /// Panics on an unknown placeholder: patterns are this crate's own data, and tests fill them all.
    pub fn new(source: &str, is_json: bool) -> Self {
        let mut pieces = Vec::new();
        let mut seen: Vec<(&str, usize)> = Vec::new();
        let mut rest = source;
        while let Some(start) = rest.find("{{") {
            // In `{{{uuid}}}`, the outer braces are text.
            let start = start + usize::from(rest[start + 2..].starts_with('{'));
            let (before, after) = (&rest[..start], &rest[start + 2..]);
            let (name, after) = after.split_once("}}").expect("a placeholder is closed");
            let quotes = usize::from(name.starts_with('#'));
            let name = &name[quotes..];
            pieces.push(Piece::Text(before[..before.len() - quotes].to_owned()));
            rest = &after[quotes..];
            match seen.iter().find(|(earlier, _)| *earlier == name) {
                // Printing a date costs more than copying it.
                Some((_, position)) if name.contains('@') || name.starts_with("iso") => {
                    pieces.push(Piece::Repeat(*position));
                }
                _ => {
                    seen.push((name, pieces.len()));
                    pieces.push(Piece::parse(name));
                }
            }
        }
        pieces.push(Piece::Text(rest.to_owned()));
        let capacity = source.len() + 16 * (pieces.len() - 1);
        Self { pieces, is_json, capacity }
    }

    pub fn fill(&self, context: &mut Context) -> String {
        if let [Piece::Text(text)] = &self.pieces[..] {
            return text.clone();
        }
        let mut out = String::with_capacity(self.capacity);
        let mut spans: Vec<Range<usize>> = Vec::with_capacity(self.pieces.len());
        let Context { event, now, signed_at, random } = context;
        for piece in &self.pieces {
            let start = out.len();
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Event => self.push_name(&mut out, event),
                Piece::Resource => {
                    self.push_name(&mut out, event.split('.').next().unwrap_or_default())
                }
                Piece::Uuid => out.push_str(random.uuid().hyphenated().encode_lower(&mut [0; 36])),
                Piece::Random(alphabet, length) => random.push(&mut out, alphabet, *length),
                Piece::Digits(length) => {
                    // A JSON number cannot begin with a zero.
                    random.push(&mut out, &HEX[1..9], 1);
                    random.push(&mut out, &HEX[..10], length - 1);
                }
                Piece::Iso(offset) => {
                    _ = write!(
                        out,
                        "{}",
                        IsoTime(Timestamp::from_millis(now.as_millis() + offset * 1000))
                    );
                }
                Piece::Seconds(offset) => _ = write!(out, "{}", now.as_secs() + offset),
                Piece::Millis => _ = write!(out, "{}", now.as_millis()),
                Piece::Signed => _ = write!(out, "{}", signed_at.as_millis()),
                Piece::Repeat(position) => out.extend_from_within(spans[*position].clone()),
            }
            spans.push(start..out.len());
        }
        out
    }

    /// The event's name is the caller's text, so in JSON it is escaped.
    fn push_name(&self, out: &mut String, name: &str) {
        if self.is_json {
            let quoted = serde_json::Value::from(name).to_string();
            out.push_str(&quoted[1..quoted.len() - 1]);
        } else {
            out.push_str(name);
        }
    }
}

impl Piece {
    fn parse(placeholder: &str) -> Self {
        let unlabelled = placeholder.split('@').next().unwrap_or_default();
        let (name, argument) = unlabelled.split_once(':').unwrap_or((unlabelled, "0"));
        let number: i64 = argument.parse().expect("a placeholder's argument is a number");
        let length = number.unsigned_abs() as usize;
        match name {
            "event" => Self::Event,
            "resource" => Self::Resource,
            "uuid" => Self::Uuid,
            "hex" => Self::Random(HEX, length),
            "base32" => Self::Random(BASE32, length),
            "base62" => Self::Random(BASE62, length),
            "digits" => Self::Digits(length),
            "iso" => Self::Iso(number),
            "seconds" => Self::Seconds(number),
            "millis" => Self::Millis,
            "signed" => Self::Signed,
            _ => panic!("unknown placeholder {placeholder}"),
        }
    }
}
