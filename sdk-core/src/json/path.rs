//! Paths into JSON values.

use serde_json::Value;

/// Splits a path such as `data.items[0]["odd.key"]` into its keys. Empty segments are skipped, and
/// a `[` that opens neither an index nor a quoted key is an ordinary character.
pub fn parse_path(path: &str) -> Vec<String> {
    let mut keys = Vec::new();
    let mut plain = String::new();
    let mut rest = path;
    while let Some(next) = rest.chars().next() {
        let bracket = bracketed_key(rest);
        if (next == '.' || bracket.is_some()) && !plain.is_empty() {
            keys.push(std::mem::take(&mut plain));
        }
        if let Some((key, after)) = bracket {
            keys.push(key);
            rest = after;
            continue;
        }
        if next != '.' {
            plain.push(next);
        }
        rest = &rest[next.len_utf8()..];
    }
    keys.extend(Some(plain).filter(|key| !key.is_empty()));
    keys
}

/// Reads a leading `[12]` or `["key"]`, giving the key and the text after it.
pub(crate) fn bracketed_key(text: &str) -> Option<(String, &str)> {
    let inner = text.strip_prefix('[')?;
    let after_digits = inner.trim_start_matches(|c: char| c.is_ascii_digit());
    let (key, rest) = match &inner[..inner.len() - after_digits.len()] {
        "" => quoted(inner)?,
        digits => (digits.to_owned(), after_digits),
    };
    Some((key, rest.strip_prefix(']')?))
}

/// Reads a leading double-quoted string in which a backslash escapes the next character.
pub(crate) fn quoted(text: &str) -> Option<(String, &str)> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut content = String::new();
    loop {
        match characters.next()? {
            '"' => return Some((content, characters.as_str())),
            '\\' => content.push(characters.next()?),
            other => content.push(other),
        }
    }
}

/// The value that `keys` lead to. Digits index an array.
pub fn walk_path(value: &Value, keys: impl IntoIterator<Item = impl AsRef<str>>) -> Option<&Value> {
    keys.into_iter().try_fold(value, |value, key| match (value, key.as_ref()) {
        (Value::Object(fields), key) => fields.get(key),
        (Value::Array(items), key) => items.get(index(key)?),
        _ => None,
    })
}

pub(super) fn index(key: &str) -> Option<usize> {
    key.parse().ok().filter(|_| !key.starts_with('+'))
}

/// The value at a path that is split on dots only, such as `0.event`.
pub fn at_dots<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    walk_path(value, path.split('.'))
}
