//! Styled text and tables. Anyone can send a webhook, so its text must never drive the terminal.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

/// One line of text, with its control characters spelled out.
pub struct Cell {
    text: String,
    style: Style,
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}{1}{0:#}", self.style, self.text)
    }
}

fn styled(text: impl Display, style: Style) -> Cell {
    Cell { text: escape(&text.to_string(), &[]), style }
}

pub fn plain(text: impl Display) -> Cell {
    styled(text, Style::new())
}

pub fn bold(text: impl Display) -> Cell {
    styled(text, Style::new().bold())
}

pub fn dim(text: impl Display) -> Cell {
    styled(text, Style::new().dimmed())
}

pub fn good(text: impl Display) -> Cell {
    styled(text, AnsiColor::Green.on_default())
}

pub fn bad(text: impl Display) -> Cell {
    styled(text, AnsiColor::Red.on_default().bold())
}

/// Text of several lines, with the other control characters spelled out.
pub fn printable(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || reorders_text) && !kept.contains(&character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Rows under a header, or `when_empty`.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    when_empty: &str,
) -> String {
    let rows: Vec<_> = [header.map(dim)].into_iter().chain(rows).collect();
    if rows.len() == 1 { when_empty.to_owned() } else { align(&rows) }
}

/// Labels and their values, leaving out those that have none.
pub fn fields<'a>(pairs: impl IntoIterator<Item = (&'a str, Option<Cell>)>) -> String {
    let rows = pairs.into_iter().filter_map(|(label, value)| Some([dim(label), value?]));
    align(&rows.collect::<Vec<_>>())
}

fn align<const N: usize>(rows: &[[Cell; N]]) -> String {
    // One huge cell overflows its own row instead of widening them all.
    const WIDEST: usize = 80;
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].text.width());
        widths.filter(|&width| width <= WIDEST).max().unwrap_or(0)
    });
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| {
            format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.text.width())))
        });
        cells.collect::<String>().trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}
