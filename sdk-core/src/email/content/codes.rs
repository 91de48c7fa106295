//! Telling one-time codes from the other numbers in a mail, by the words around them.

use std::{cell::LazyCell, ops::Deref};

use indexmap::IndexSet;
use regex::Captures;

use super::{MAX_EXTRACTS, Pattern, html::cells, last, last_sentence, links::BARE_URL};

/// How far from a candidate a keyword counts, in characters.
const NEAR: usize = 48;
/// The same for a sentence that ends in a colon before the candidate, and for the lines above.
const FAR: usize = 200;
/// How many lines may part a keyword from a code that stands alone.
const LINES_ABOVE: usize = 3;

/// A whole run of digit groups, so that no part of a phone or card number is seen alone, or a word
/// in capitals and digits.
static CANDIDATE: Pattern =
    pattern!(r"(?-u)\b[0-9]+(?:[ -][0-9]+)*\b|\b[A-Z0-9]{3,8}(?:-[A-Z0-9]{3,4})?\b");
/// Full-width digits, and hyphens that are not ASCII.
static LOOKALIKE: Pattern = pattern!(r"[０-９\u{2010}\u{2011}]");
/// A sender's initial before the digits, as in G-482913, which is not typed.
static INITIALLED: Pattern = pattern!(r"(?-u)(^|[\s:*])[A-Z]-([0-9]{6,8})\b");
/// What a mail says in place of a code.
static STATE: Pattern = pattern!(
    r"^(?:[A-Z]*[AEIOU][A-Z]*(?:ED|ING)|(?:IN)?(?:VALID|ACTIVE)|UNKNOWN|ERROR|EMPTY|HIDDEN|READY|",
    r"BELOW|FALSE)$",
);

// The rest are matched against text in lower case.
static CODE_WORD: Pattern = pattern!(
    r"(?-u:\b)(?:[a-zä]*codes?|otp|pin|token|c[oó]digo|codice|[a-z]*k[oó]d(?:e|en|u|unuz)?|",
    r"[a-z]*koodi(?:si)?|one[- ]time password)(?-u:\b)|(?-u:\b)mã |код|κωδικ|رمز|קוד|कोड|รหัส|",
    r"验证码|校验码|驗證碼|コード|認証番号|코드|인증 ?번호",
);
static TOPIC_WORD: Pattern = pattern!(
    r"(?-u)\b(?:verif(?:y|ication)|one[- ]time|security|confirmation|2fa|two[- ]factor|",
    r"log[- ]?in|sign[- ]in|(?:confirm|activate) your (?:account|e-?mail|identity))\b",
);
/// Here "account" is what the code is for, and no label.
static ACCOUNT_TO_VERIFY: Pattern = pattern!(r"(?:verify|confirm|activate) your account[ :*]*$");
static PURPOSE_THEN_INSTRUCTION: Pattern = pattern!(r"(?-u:\b)to [a-z].* (?:enter|type) \*?$");
static LINK_TO_CODE: Pattern =
    pattern!(r"^(?: ?(?:is|ist|est|es|lautet|是|は))?[ :：=*\x22'\[(-]*$");
static INSTRUCTION: Pattern = pattern!(r"(?-u:\b)(?:enter|use|type) \*?$");
static NAMED_AFTER: Pattern = pattern!(r"^\*? (?:is|as) (?:your|the) ");
/// Stale codes and those of other kinds, which are blanked out before keywords are looked for.
static OTHER_CODE: Pattern = pattern!(
    r"(?-u:\b)(?:zip|post|postal|area|country|error|status|promo|promotion|discount|coupon|",
    r"tracking|sort|product|qr|bar|uni|en|de|gutschein|rabatt|kortings|fehler)[- ]?codes?(?-u:\b)|",
    r"(?-u:\b)(?:previous|old|expired) (?:verification |security |login )?code(?-u:\b)|",
    r"(?-u:\b)(?:lines of code|(?:code|c[oó]digo|codice|kod) (?:de )?",
    r"(?:postal|pocztowy|promo|descuento|desconto|sconto|réduction|suivi|erro)[a-z]*)|промокод",
);
/// A label that makes the next number something else. Group 1 is a colon or verb after it.
static OTHER_LABEL: Pattern = pattern!(
    r"(?:(?-u:\b)(?:order|invoice|receipt|reference|ticket|case|account|customer|member|",
    r"booking|transaction|tracking|id|phone|mobile|call|call us|text|dial|fax|suite|box|",
    r"total|amount|price|balance|ending|copyright|usd|eur|gbp|(?:ref|tel|ext)\.?)|[©$€£¥#§])",
    r"(?: (?:number|confirmation|no\.?|nr\.?|id|at|on|in|with|of))?( ?:| is)?[ *]*$",
);
static UNIT: Pattern = pattern!(
    r"^ ?(?:[€£¥]|(?:usd|eur|gbp|kr|dollars|euros|points|credits|seconds|minutes|hours|days|",
    r"users|times|ms|[kmg]b|lines|items)(?-u:\b))",
);

/// How sure the words make us. Only the surest codes in a mail are kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It has no digit, so it may be a word, but it stands alone where a code was announced.
    Lettered,
    /// A word such as "verify" is near.
    Topic,
    /// A word such as "code" is near, or the candidate stands alone under some keyword.
    Near,
    /// A sentence about a code leads up to it: "your code for today is 123456".
    Stated,
    /// The text says that this is the code.
    Named,
}

/// The codes in the subject and the bodies, which are two forms of one message.
pub(super) fn find<'a>(subject: &str, bodies: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut found = Vec::new();
    for body in bodies {
        scan(&BARE_URL.replace_all(&format!("{subject}\n{body}"), "\u{fffc}"), &mut found);
        if found.iter().any(|(evidence, _)| *evidence == Evidence::Named) {
            break;
        }
    }
    let surest = found.iter().map(|(evidence, _)| *evidence).max();
    let codes = found.into_iter().filter(|(evidence, _)| Some(*evidence) == surest);
    codes.map(|(_, code)| code).collect::<IndexSet<_>>().into_iter().take(MAX_EXTRACTS).collect()
}

fn scan(text: &str, found: &mut Vec<(Evidence, String)>) {
    let mut above: Vec<LazyCell<String, _>> = Vec::new();
    let is_decoration =
        |character: char| !character.is_alphanumeric() && !"#$€£¥%+".contains(character);
    for line in reading_order(text) {
        let content = line.trim_matches(is_decoration);
        let count = found.len();
        for run in CANDIDATE.find_iter(&line) {
            for (start, written) in split_run(run.start(), run.as_str()) {
                let evidence = match (&line[..start], above.last()) {
                    (_, previous) if is_word(written) => previous
                        .filter(|_| written == content && !STATE.is_match(written))
                        .filter(|it| announces_code(it))
                        .map(|_| Evidence::Lettered),
                    _ if run.as_str() == content => judge_alone(&above),
                    // The sentence was wrapped just before the candidate.
                    ("", Some(previous)) if leads_up(previous) => {
                        judge_in_line(&format!("{} ", **previous), written, &line[written.len()..])
                    }
                    (before, _) => judge_in_line(before, written, &line[start + written.len()..]),
                };
                let evidence =
                    evidence.filter(|it| *it == Evidence::Named || !is_doubtful(written));
                found.extend(evidence.map(|it| (it, written.replace([' ', '-'], ""))));
            }
        }
        // A list of codes stays under its heading, however long it is.
        let is_listed_code = found.len() > count && !content.contains(char::is_lowercase);
        if !content.is_empty() && !is_listed_code {
            // Few lines are ever looked back at.
            above.push(LazyCell::new(move || words(last(&line, FAR))));
        }
    }
}

/// One line for each cell of a table, after the heading of its column if it has one. Cells that
/// each hold a piece of a code stay together, as do lines of one digit each.
fn reading_order(text: &str) -> Vec<String> {
    let has_digit = |cell: &String| cell.contains(char::is_numeric);
    let is_piece = |cell: &String| cell.len() <= 3 && has_digit(cell);
    let (mut lines, mut previous) = (Vec::new(), Vec::new());
    let text = LOOKALIKE.replace_all(text, |found: &Captures| match found[0].as_bytes() {
        // The last byte of a full-width digit counts up from 0x90.
        [0xef, _, last] => (last - 0x90).to_string(),
        _ => "-".to_owned(),
    });
    for line in INITIALLED.replace_all(&text, "$1$2").lines() {
        let cells = cells(line);
        let row = cells.chunk_by(|left, right| is_piece(left) && is_piece(right));
        let row: Vec<_> = row.map(|pieces| pieces.join(" ")).collect();
        let has_headings = row.len() > 1
            && row.len() == previous.len()
            && has_digit(&row[0])
            && !previous.iter().any(has_digit);
        for (column, cell) in row.iter().enumerate() {
            lines.extend(previous.get(column).filter(|_| has_headings).cloned());
            lines.push(cell.clone());
        }
        previous = row;
    }
    let is_digit = |line: &String| matches!(line.as_bytes(), [b'0'..=b'9']);
    let runs = lines.chunk_by(|upper, lower| is_digit(upper) && is_digit(lower));
    runs.map(|digits| digits.join(" ")).collect()
}

/// The codes that a run may be: itself, or the long numbers in a row of them.
fn split_run(start: usize, run: &str) -> Vec<(usize, &str)> {
    let lengths: Vec<_> = run.split([' ', '-']).map(str::len).collect();
    let has_letter = run.contains(char::is_alphabetic);
    let is_code = match lengths[..] {
        [length] if has_letter => length >= 5,
        [4..=8] | [3, 3] | [4, 4] => true,
        [2, 2, 2] => !run.contains('-'),
        _ => (4..=8).contains(&lengths.len()) && lengths.iter().all(|length| *length == 1),
    };
    if is_code {
        return vec![(start, run)];
    }
    let placed = run.split(' ').scan(start, |next, part| {
        *next += part.len() + 1;
        Some((*next - part.len() - 1, part))
    });
    let is_long = |part: &str| (6..=8).contains(&part.len()) && !part.contains('-');
    placed.filter(|(_, part)| !has_letter && is_long(part)).collect()
}

fn is_word(written: &str) -> bool {
    written.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn announces_code(before: &str) -> bool {
    leads_up(before) && CODE_WORD.is_match(last_sentence(before))
}

/// Years, and short or hyphenated mixes of letters and digits, are codes only when the text says so.
fn is_doubtful(written: &str) -> bool {
    let is_year = |part: &str| part.len() == 4 && ("1900".."2100").contains(&part);
    written.split([' ', '-']).all(is_year)
        || (written.contains(char::is_alphabetic)
            && (written.contains('-') || (written.len() == 5 && !is_word(written))))
}

fn judge_alone(above: &[impl Deref<Target = String>]) -> Option<Evidence> {
    let previous = above.last()?;
    if is_labelled_otherwise(previous, true) {
        None
    } else if CODE_WORD.is_match(previous) {
        Some(Evidence::Named)
    } else {
        let mut nearest = above.iter().rev().take(LINES_ABOVE).chain(above.first());
        nearest
            .any(|line| CODE_WORD.is_match(line) || TOPIC_WORD.is_match(line))
            .then_some(Evidence::Near)
    }
}

fn judge_in_line(before: &str, written: &str, after: &str) -> Option<Evidence> {
    if continues_a_value(before, after) {
        return None;
    }
    let (far, after) = (words(last(before, FAR)), words(&after[..after.floor_char_boundary(NEAR)]));
    if is_labelled_otherwise(&far, false) || UNIT.is_match(&after) {
        return None;
    }
    let near = last(&far, NEAR);
    let code_word = CODE_WORD.find_iter(near).last();
    if code_word.is_some_and(|word| LINK_TO_CODE.is_match(&near[word.end()..]))
        || (NAMED_AFTER.is_match(&after) && CODE_WORD.is_match(&after))
    {
        return Some(Evidence::Named);
    }
    if far.ends_with(|it: char| ":./-".contains(it)) {
        return None;
    }
    if announces_code(&far) {
        return Some(Evidence::Stated);
    }
    let is_to_be_typed =
        INSTRUCTION.is_match(near) && after.trim_start_matches('*').starts_with(" to ");
    // "To save 20%, enter SAVE20" has the same form, so letters rule it out.
    let has_purpose = !written.contains(char::is_alphabetic)
        && PURPOSE_THEN_INSTRUCTION.is_match(last_sentence(&far));
    if is_to_be_typed || has_purpose || CODE_WORD.is_match(last_sentence(near)) {
        return Some(Evidence::Near);
    }
    // Too many things have four digits for a loose keyword to be enough.
    let has_keyword = |text: &str| CODE_WORD.is_match(text) || TOPIC_WORD.is_match(text);
    ((written.len() > 4 || leads_up(near)) && (has_keyword(near) || has_keyword(&after)))
        .then_some(Evidence::Topic)
}

fn leads_up(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '*']);
    before.ends_with(':') || before.ends_with(" is")
}

/// Whether the candidate is part of an amount, time, date, phone number, path or address.
fn continues_a_value(before: &str, after: &str) -> bool {
    matches!(before.as_bytes(), [.., b'@' | b'+'] | [.., b'0'..=b'9', b',' | b'.' | b':' | b'/'])
        || matches!(before.as_bytes(), [.., b'0'..=b'9', b')', b' '])
        || matches!(
            after.as_bytes(),
            [b'%' | b'@' | b'/', ..] | [b'.' | b',' | b':', b'0'..=b'9', ..]
        )
        || matches!(after.as_bytes(), [b'-', next, ..] if next.is_ascii_alphanumeric())
}

/// In "your code for order 1234" the number is the order's. In "the code for your order: 1234", or
/// on the line below, it is the code.
fn is_labelled_otherwise(before: &str, line_ends: bool) -> bool {
    if line_ends && ACCOUNT_TO_VERIFY.is_match(before) {
        return false;
    }
    OTHER_LABEL.captures(last(before, NEAR)).is_some_and(|label| {
        let is_set_off = line_ends || label.get(1).is_some();
        !is_set_off || !CODE_WORD.is_match(last_sentence(before))
    })
}

/// Text in lower case, with codes of other kinds turned into a label.
fn words(text: &str) -> String {
    OTHER_CODE.replace_all(&text.to_lowercase(), "§").into_owned()
}
