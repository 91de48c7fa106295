//! Why a value could not be read, in words that need no knowledge of Rust.

/// Serde's message without its position, which is in text that the user never saw, and without
/// a misplaced value, which may be a secret.
pub fn cause_of(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let text = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let Some((found, expected)) = text.rsplit_once(", expected ") else { return text.to_owned() };
    if let Some(found) = found.strip_prefix("invalid type: ") {
        format!("expected {}, but got {}", expected_in_words(expected), found_in_words(found))
    } else if found.starts_with("invalid value: integer") {
        format!("expected {}, but got one out of range", expected_in_words(expected))
    } else {
        text.to_owned()
    }
}

fn expected_in_words(expected: &str) -> &str {
    match expected {
        "a string" | "path string" => "text",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "a map" => "an object",
        "f32" | "f64" => "a number",
        "i32" | "i64" => "a whole number",
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "u64" | "usize" => "a whole number of 0 or more",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

fn found_in_words(found: &str) -> &str {
    match found.split(' ').next().unwrap_or_default() {
        "string" => "text",
        "map" => "an object",
        "sequence" => "a list",
        "null" | "unit" => "nothing",
        "boolean" => "a boolean",
        "integer" => "a number",
        "floating" => "a number with a decimal point",
        _ => found,
    }
}
