//! Doc comments in Go's manner: they start with the name, and have no Markdown.

const WIDTH: usize = 96;
/// Names in doc comments that Go spells in its own way.
const RESPELLED: [(&str, &str); 3] = [
    ("`advance_clock`", "AdvanceClock"),
    ("`endpoint_url`", "endpointURL"),
    ("`get_access_token`", "a token source"),
];

/// The comment of a function: "Lists…" or "The id…" becomes a sentence about `name`.
pub fn function(name: &str, doc: &str) -> String {
    let first = doc.split([' ', ',']).next().unwrap_or_default();
    let verb = match first {
        "Whether" => "reports ",
        _ if first.ends_with('s') && first != "This" => "",
        _ => "returns ",
    };
    plain(&format!("{name} {verb}{}", lowered(doc)))
}

/// The comment of a type or a constant.
pub fn noun(name: &str, doc: &str) -> String {
    let verb = match doc.split(' ').next().unwrap_or_default() {
        "Reads" | "Verifies" | "Signs" | "Checks" | "Builds" => "",
        "What" | "When" | "Where" | "Which" | "How" | "Why" | "Who" | "Whether" => "says ",
        plural if plural.ends_with('s') => "holds ",
        _ => "is ",
    };
    plain(&format!("{name} {verb}{}", lowered(doc)))
}

/// The comment of a functional option.
pub fn setting(name: &str, doc: &str) -> String {
    let is_function = doc.starts_with("Runs") || doc.starts_with("Supplies");
    let verb = if is_function { "sets a function that" } else { "sets" };
    plain(&format!("{name} {verb} {}", lowered(doc)))
}

/// Any text as `//` lines.
pub fn plain(doc: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let doc = RESPELLED.iter().fold(doc.to_owned(), |doc, (rust, go)| doc.replace(rust, go));
    for paragraph in doc.replace('`', "").split("\n\n").filter(|text| !text.is_empty()) {
        lines.extend((!lines.is_empty()).then(|| "//".to_owned()));
        let mut line = "//".to_owned();
        for word in paragraph.split_whitespace() {
            if line.len() + word.len() >= WIDTH {
                lines.push(std::mem::replace(&mut line, "//".to_owned()));
            }
            line = format!("{line} {word}");
        }
        lines.push(line);
    }
    lines.join("\n")
}

fn lowered(doc: &str) -> String {
    let is_acronym = doc.chars().nth(1).is_some_and(char::is_uppercase);
    match doc.split_at_checked(1) {
        Some((first, rest)) if !is_acronym => first.to_lowercase() + rest,
        _ => doc.to_owned(),
    }
}
