//! Conversions between numbers and text.

/// Removes the white space that JavaScript's `trim` removes: U+FEFF counts and U+0085 does not.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}'))
}

/// Reads text as JavaScript's `Number` does, giving `None` unless the result is finite.
/// Blank text is zero, and `0x`, `0o` and `0b` prefixes are understood.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = trim(text);
    let radix = match text.as_bytes() {
        [] => return Some(0.0),
        [b'0', b'x' | b'X', _, ..] => 16,
        [b'0', b'o' | b'O', _, ..] => 8,
        [b'0', b'b' | b'B', _, ..] => 2,
        // Rust's grammar adds only `inf` and `nan`, which are not finite.
        _ => return text.parse().ok().filter(|number: &f64| number.is_finite()),
    };
    text[2..]
        .chars()
        .try_fold(0.0, |sum, digit| {
            Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?))
        })
        .filter(|number: &f64| number.is_finite())
}

/// Prints a number as `JSON.stringify` does: the shortest digits, no `.0`, an exponent only from
/// 1e21 up and below 1e-6, and `null` when it is not finite.
pub fn number_text(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        1e-6..1e21 => number.to_string(),
        ..1e-6 => format!("{number:e}"),
        ..f64::INFINITY => format!("{number:e}").replace('e', "e+"),
        _ => "null".to_owned(),
    }
}
