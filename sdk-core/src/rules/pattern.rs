//! Globs and regular expressions. Both run in time linear in the text.

use regex::{Regex, RegexBuilder};

use crate::{Error, Result};

/// Whether all of `input` fits a glob: `*` is any run without `/`, `**` is anything and takes in
/// one `/` after it, and `?` is one character other than `/`.
pub fn glob_match(pattern: &str, input: &str) -> Result<bool> {
    Ok(compile_glob(pattern)?.is_match(input))
}

/// Whether an RE2 expression matches anywhere in `input`.
pub fn regex_match(pattern: &str, input: &str) -> Result<bool> {
    Ok(compile_re2(pattern)?.is_match(input))
}

/// A regular expression that means the same as a glob, in RE2 and in JavaScript.
pub fn glob_to_regex_source(pattern: &str) -> String {
    let mut source = String::from("^");
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' if characters.next_if_eq(&'*').is_some() => {
                characters.next_if_eq(&'/');
                source.push_str(r"[\s\S]*");
            }
            '*' => source.push_str("[^/]*"),
            '?' => source.push_str("[^/]"),
            _ if r"\.+()|[]{}^$".contains(character) => source.extend(['\\', character]),
            _ => source.push(character),
        }
    }
    source + "$"
}

pub(crate) fn compile_glob(pattern: &str) -> Result<Regex> {
    Regex::new(&glob_to_regex_source(pattern)).map_err(|error| refusal(&error))
}

pub(crate) fn compile_re2(pattern: &str) -> Result<Regex> {
    Regex::new(&respell(pattern, true)).map_err(|error| refusal(&error))
}

/// Whether an expression takes much memory once compiled, as `.{5000}` does.
pub(crate) fn is_large_re2(pattern: &str) -> bool {
    const SMALL_BYTES: usize = 256 << 10;
    // Only counts and Unicode classes can make a short pattern large.
    (pattern.contains('{') || pattern.contains(r"\p") || pattern.contains(r"\P"))
        && matches!(
            RegexBuilder::new(&respell(pattern, true)).size_limit(SMALL_BYTES).build(),
            Err(regex::Error::CompiledTooBig(_))
        )
}

/// Compiles a pattern from the caller's own language, where `\w` takes in every script.
pub(crate) fn compile_search(pattern: &str, ignore_case: bool) -> Result<Regex> {
    let built = RegexBuilder::new(&respell(pattern, false)).case_insensitive(ignore_case).build();
    built.map_err(|error| refusal(&error))
}

fn refusal(error: &regex::Error) -> Error {
    // The lines before the last one point into the respelled pattern, which the user never saw.
    let text = error.to_string();
    let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Error::invalid_input(format!("not a valid RE2 expression: {cause}"))
        .with_code("invalid_pattern")
}

/// Respells what the `regex` crate reads differently from RE2: a `{` that starts no count, set
/// operators in a class, `\<` and `\>`, and (if `ascii`) the meaning of `\d`, `\s`, `\w` and `\b`.
fn respell(pattern: &str, ascii: bool) -> String {
    let mut out = String::new();
    let mut class_start = None;
    let mut rest = pattern;
    while let Some(character) = rest.chars().next() {
        let token = &rest[..token_length(rest, class_start.is_some())];
        rest = &rest[token.len()..];
        match (token, class_start) {
            ("[", None) => class_start = Some(out.len()),
            ("]", Some(start)) if !matches!(&out[start..], "[" | "[^") => class_start = None,
            ("[" | "&" | "~", Some(_)) | ("{", None) => out.push('\\'),
            _ => {}
        }
        match token {
            r"\<" | r"\>" => out.push_str(&token[1..]),
            // Python's spelling of the end of the text.
            r"\Z" if !ascii => out.push_str(r"\z"),
            _ if ascii && character == '\\' => out.push_str(ascii_class(token)),
            _ => out.push_str(token),
        }
    }
    out
}

/// The length of the escape, count, named class or single character that starts `text`.
fn token_length(text: &str, in_class: bool) -> usize {
    let through = |end: &str| text.find(end).map(|at| at + end.len());
    let characters = |count| text.chars().take(count).map(char::len_utf8).sum();
    let is_count =
        |length: &usize| text[1..length - 1].bytes().all(|b| b"0123456789,".contains(&b));
    match text.as_bytes() {
        [b'\\', b'p' | b'P' | b'x' | b'u', b'{', ..] => through("}"),
        [b'\\', ..] => Some(characters(2)),
        [b'[', b':', ..] if in_class => through(":]"),
        [b'{', b'0'..=b'9', ..] if !in_class => through("}").filter(is_count),
        _ => None,
    }
    .unwrap_or_else(|| characters(1))
}

fn ascii_class(escape: &str) -> &str {
    match escape {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[[:word:]]",
        r"\W" => "[[:^word:]]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\b" => r"(?-u:\b)",
        other => other,
    }
}
