//! A cap on the values in an answer, because two bytes of JSON can take a hundred once parsed.

use crate::{Result, wire::invalid_response};

/// A page of 1,000 captures with 100 headers each has about an eighth of this.
const MAX_VALUES: usize = 1_000_000;

/// Refuses JSON that holds too many values, without parsing it.
pub(crate) fn check_breadth(json: &[u8]) -> Result<()> {
    // The rough count includes marks inside strings, but is many times faster than the exact one.
    let count = |mark| memchr::memchr_iter(mark, json).count();
    let rough = || count(b',') + count(b'[') + count(b'{');
    if json.len() <= MAX_VALUES || rough() <= MAX_VALUES || values(json) <= MAX_VALUES {
        return Ok(());
    }
    Err(invalid_response(&format!("more than {MAX_VALUES} JSON values"))
        .with_code("response_too_large")
        .with_hint("Ask for fewer rows at a time"))
}

/// Every value but the outermost follows a comma or an opening bracket. Stops past the cap.
fn values(json: &[u8]) -> usize {
    let (mut count, mut is_in_string, mut bytes) = (0, false, json.iter());
    while count <= MAX_VALUES
        && let Some(byte) = bytes.next()
    {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}
