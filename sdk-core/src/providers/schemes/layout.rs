//! How a signature is written into its header, and found there again.

use crate::json::trim;

#[derive(Clone, Copy)]
pub(in crate::providers) enum Layout {
    /// The signature and nothing else.
    Whole,
    /// After a prefix, in any case.
    Prefix(&'static str),
    /// Sent after a prefix, and accepted without it.
    OptionalPrefix(&'static str),
    /// Sent alone, and accepted after a prefix in any case.
    ToleratedPrefix(&'static str),
    /// Sent alone, and accepted after any `label=`.
    AnyLabel,
    /// `name=value` pairs: one timestamp and a signature for each active secret.
    Pairs { time: &'static str, signature: &'static str, separator: &'static str },
    /// `v1,<base64>` for each active secret.
    Versioned,
}

impl Layout {
    pub fn write(self, signature: &str, timestamp: &str) -> String {
        match self {
            Self::Whole | Self::ToleratedPrefix(_) | Self::AnyLabel => signature.to_owned(),
            Self::Prefix(prefix) | Self::OptionalPrefix(prefix) => [prefix, signature].concat(),
            Self::Pairs { time, signature: name, separator } => {
                [time, "=", timestamp, separator, name, "=", signature].concat()
            }
            Self::Versioned => ["v1,", signature].concat(),
        }
    }

    /// Whether `accept` holds for any of the signatures in a header's value.
    pub fn any(self, value: &str, accept: impl Fn(&str) -> bool) -> bool {
        let value = trim(value);
        match self {
            Self::Whole => accept(value),
            Self::Prefix(prefix) => strip_any_case(value, prefix).is_some_and(accept),
            Self::OptionalPrefix(prefix) => accept(value.strip_prefix(prefix).unwrap_or(value)),
            Self::ToleratedPrefix(prefix) => accept(strip_any_case(value, prefix).unwrap_or(value)),
            Self::AnyLabel => accept(value.split_once('=').map_or(value, |(_, rest)| rest)),
            Self::Pairs { signature, separator, .. } => {
                named(value, signature, separator).any(accept)
            }
            Self::Versioned => any_versioned(value, accept),
        }
    }

    /// For a layout that holds the timestamp: the last one, if there is any.
    pub fn timestamp(self, value: &str) -> Option<&str> {
        let Self::Pairs { time, separator, .. } = self else { return None };
        named(value, time, separator).last()
    }
}

pub(in crate::providers) fn strip_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The values called `name`. Paddle, which separates pairs with `;`, is also read with commas and
/// with names in any case.
fn named<'a>(value: &'a str, name: &str, separator: &str) -> impl Iterator<Item = &'a str> {
    let lenient = separator == ";";
    let pairs = value
        .split(',')
        .flat_map(move |part| part.splitn(if lenient { usize::MAX } else { 1 }, ';'));
    pairs.filter_map(move |pair| {
        let (key, value) = pair.split_at(pair.bytes().position(|byte| byte == b'=')?);
        let (key, value) = (trim(key), trim(&value[1..]));
        let is_named = key == name || (lenient && key.eq_ignore_ascii_case(name));
        (is_named && !value.is_empty()).then_some(value)
    })
}

fn any_versioned(value: &str, accept: impl Fn(&str) -> bool) -> bool {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    let mut found = false;
    for (comma, _) in value.match_indices(',').filter(|(at, _)| value[..*at].ends_with("v1")) {
        let rest = &value[comma + 1..];
        let signature = &rest[..rest.bytes().take_while(is_base64).count()];
        if accept(signature) && !signature.is_empty() {
            return true;
        }
        found |= !signature.is_empty();
    }
    // Some senders put a space after the comma.
    let mut parts = value.split(',').map(trim);
    !found && parts.next() == Some("v1") && parts.next().is_some_and(accept)
}
