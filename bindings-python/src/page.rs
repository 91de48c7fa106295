//! Finding the members of a page's objects without reading the text in them.
//!
//! Most of a page is bodies, in which serde would stop at every escaped quote.

use serde_json::{Deserializer, value::RawValue};

/// An object's text, and that of each key and value in it.
pub type Object<'a> = (&'a str, Vec<(&'a str, &'a str)>);

/// The objects of an array. Nothing if it is empty, spaced or broken, or holds anything else.
pub fn objects(array: &str) -> Option<Vec<Object<'_>>> {
    let (mut objects, mut rest) = (Vec::new(), array.strip_prefix('[')?);
    loop {
        let (start, mut members) = (rest, Vec::with_capacity(20));
        let mut next = rest.strip_prefix('{');
        while let Some(member) = next {
            let (key, after) = string(member)?;
            let (value, after) = value(after.strip_prefix(':')?)?;
            members.push((key, value));
            (rest, next) = (after, after.strip_prefix(','));
        }
        rest = rest.strip_prefix('}').filter(|_| !members.is_empty())?;
        objects.push((&start[..start.len() - rest.len()], members));
        if rest == "]" {
            return Some(objects);
        }
        rest = rest.strip_prefix(',')?;
    }
}

/// The value that `json` starts with, and what follows it.
fn value(json: &str) -> Option<(&str, &str)> {
    if json.starts_with('"') {
        return string(json);
    }
    if json.starts_with("null") {
        return Some(json.split_at("null".len()));
    }
    let mut values = Deserializer::from_str(json).into_iter::<&RawValue>();
    Some((values.next()?.ok()?.get(), &json[values.byte_offset()..]))
}

fn string(json: &str) -> Option<(&str, &str)> {
    const STEP: usize = 32;
    let (bytes, mut at) = (json.as_bytes(), 1);
    json.strip_prefix('"')?;
    loop {
        let end = at + STEP;
        while at < end {
            match bytes.get(at)? {
                b'"' => return Some(json.split_at(at + 1)),
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
        // A quote after exactly one backslash ends nothing. With no branch, this becomes SIMD.
        let may_end = |window: &[u8; STEP + 2]| {
            (0..STEP).fold(false, |found, i| {
                found | (window[i + 2] == b'"') & ((window[i + 1] != b'\\') | (window[i] == b'\\'))
            })
        };
        while bytes.get(at - 2..)?.first_chunk().is_some_and(|window| !may_end(window)) {
            at += STEP;
        }
        // The steps may have stopped inside an escape.
        at += bytes.get(..at)?.iter().rev().take_while(|byte| **byte == b'\\').count() % 2;
    }
}
