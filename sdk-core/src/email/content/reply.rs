//! Parting a reply from what it quotes.

use serde::Serialize;

use super::Pattern;

/// "On (date), (someone) wrote:" in the languages of the common mail programs.
static ATTRIBUTION: Pattern = pattern!(
    r"^(?:On|Am|Le|El|Op|Il|Em|Den|På|(?:man|mån|tir|tis|ons|tor|tors|fre|lør|lör|søn|sön)\.?) .*",
    r"(?:wrote|schrieb|a écrit|escribió|schreef|ha scritto|escreveu|skrev)(?: .*)?\s?:$",
);
static RULE: Pattern = pattern!(
    r"(?i-u)^(?:-{2,} *(?:original|forwarded) message *-{2,}|begin forwarded message:|_{20,})$",
);
static DEVICE_LINE: Pattern = pattern!(
    r"^(?:Sent from (?:my|Mail for|Outlook|Yahoo|Gmail)|Get Outlook for|Von meinem .* gesendet|",
    r"Envoyé de mon|Enviado (?:desde mi|do meu)|Sendt fra min|Skickat från min|Inviato da)",
);

/// The three parts of a plain-text mail.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ParsedReply {
    /// What the sender wrote, without the quote and the signature.
    pub text: String,
    /// The quote, from the line that introduces it.
    pub quoted: Option<String>,
    /// The signature.
    pub signature: Option<String>,
}

/// The new text of a reply; `None` when nothing is quoted or nothing stands above the quote.
pub fn reply_text(text: &str) -> Option<String> {
    let reply = parse_reply(text);
    (reply.quoted.is_some() && !reply.text.is_empty()).then_some(reply.text)
}

/// Splits plain text into the sender's own words, the quote below them and the signature.
pub fn parse_reply(text: &str) -> ParsedReply {
    let lines: Vec<_> = text.lines().collect();
    let is_quoted = |line: &&&str| line.trim().is_empty() || line.trim_start().starts_with('>');
    let closing_run = lines.len() - lines.iter().rev().take_while(is_quoted).count();
    let quote_start =
        (0..closing_run).find(|at| starts_quote(&lines[*at..])).unwrap_or(closing_run);
    let (own, quoted) = lines.split_at(quote_start);
    let last_line = own.iter().rposition(|line| !line.trim().is_empty());
    let (end, signature) = match own.iter().rposition(|line| line.trim_end() == "--") {
        Some(dashes) => (dashes, &own[dashes + 1..]),
        None => {
            let device = last_line
                .filter(|at| own[*at].len() <= 80 && DEVICE_LINE.is_match(own[*at].trim()));
            let end = device.unwrap_or(own.len());
            (end, &own[end..])
        }
    };
    let joined =
        |lines: &[&str]| Some(lines.join("\n").trim().to_owned()).filter(|it| !it.is_empty());
    ParsedReply {
        text: joined(&own[..end]).unwrap_or_default(),
        quoted: joined(quoted),
        signature: joined(signature),
    }
}

fn starts_quote(lines: &[&str]) -> bool {
    let line = |at: usize| lines.get(at).map_or("", |line| line.trim());
    let has_label = |at: usize, label: &str| line(at).trim_start_matches('*').starts_with(label);
    // A wrapped attribution, unless the second line is a whole one: the first may be prose.
    let is_wrapped = || {
        line(1).ends_with(':')
            && !ATTRIBUTION.is_match(line(1))
            && ATTRIBUTION.is_match(&format!("{} {}", line(0), line(1)))
    };
    RULE.is_match(line(0))
        || ATTRIBUTION.is_match(line(0))
        || is_wrapped()
        || (has_label(0, "From:")
            && (1..=3).any(|at| has_label(at, "Sent:") || has_label(at, "Date:")))
}
