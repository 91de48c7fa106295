//! The text and links of an HTML mail. No tree is built, so nesting costs nothing.

use std::convert::Infallible;

use html5gum::{
    Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};

const UNSEEN: [&str; 5] = ["script", "style", "title", "noscript", "template"];
const BLOCKS: [&str; 16] = [
    "br",
    "p",
    "div",
    "tr",
    "li",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "table",
    "section",
    "pre",
    "blockquote",
    "hr",
];

/// What mailers pad a preview with, or put inside a code to stop it from becoming a link.
const INVISIBLE: [char; 6] = ['\u{ad}', '\u{34f}', '\u{200b}', '\u{200c}', '\u{2060}', '\u{feff}'];

/// The text that HTML shows: one line for each block, with entities decoded and no empty lines.
pub fn html_to_text(html: &str) -> String {
    Document::parse(html).text.replace('\t', " ")
}

#[derive(Default)]
pub(super) struct Anchor {
    pub(super) href: String,
    pub(super) label: String,
    /// The description of its image.
    pub(super) alt: String,
    /// What stands before it in its block, back to the link before.
    pub(super) lead: String,
}

pub(super) struct Document {
    /// The lines, with a tab between the cells of a table.
    pub(super) text: String,
    pub(super) anchors: Vec<Anchor>,
}

impl Document {
    pub(super) fn parse(html: &str) -> Self {
        let mut reader = Reader::default();
        let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
            reader.take(event);
            None::<Infallible>
        });
        emitter.naively_switch_states(true);
        let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
        reader.close_anchor();
        let mut text = String::with_capacity(reader.text.len());
        for line in reader.text.split('\n') {
            let mut gap = '\n';
            for cell in line.split('\t') {
                for word in cell.split_whitespace() {
                    text.extend((!text.is_empty()).then_some(gap));
                    text += word;
                    gap = ' ';
                }
                gap = if gap == ' ' { '\t' } else { gap };
            }
        }
        Self { text, anchors: reader.anchors }
    }
}

#[derive(Default)]
struct Reader {
    text: String,
    anchors: Vec<Anchor>,
    /// The open link, and where its label starts in `text`.
    anchor: Option<(Anchor, usize)>,
    /// Where in `text` the last block or link ended.
    lead_start: usize,
    unseen: bool,
    preformatted: bool,
    /// The name of the start tag that is being read.
    name: String,
    /// The first of its attributes that matters, and whether that is being read.
    attribute: Option<String>,
    is_in_attribute: bool,
}

impl Reader {
    fn take(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.name.replace_range(.., &String::from_utf8_lossy(name));
                self.attribute = None;
            }
            CallbackEvent::AttributeName { name } => {
                let matters =
                    matches!((self.name.as_str(), name), ("a", b"href") | ("img", b"alt"));
                self.is_in_attribute = matters && self.attribute.is_none();
                if self.is_in_attribute {
                    self.attribute = Some(String::new());
                }
            }
            CallbackEvent::AttributeValue { value } if self.is_in_attribute => {
                self.attribute = Some(String::from_utf8_lossy(value).into());
            }
            CallbackEvent::CloseStartTag { .. } => {
                let (name, attribute) = (std::mem::take(&mut self.name), self.attribute.take());
                self.tag(&name, true, attribute);
                self.name = name;
            }
            CallbackEvent::EndTag { name } => self.tag(&String::from_utf8_lossy(name), false, None),
            CallbackEvent::String { value } => self.text(&String::from_utf8_lossy(value)),
            _ => {}
        }
    }

    /// `attribute` is a link's `href`, or an image's `alt`.
    fn tag(&mut self, name: &str, opens: bool, attribute: Option<String>) {
        let gap = match name {
            "td" | "th" => '\t',
            _ if BLOCKS.contains(&name) => '\n',
            _ => ' ',
        };
        self.text.push(gap);
        if gap != ' ' && name != "br" {
            self.lead_start = self.text.len();
        }
        match name {
            "a" => {
                self.close_anchor();
                self.anchor = attribute.map(|href| {
                    let lead = self.text[self.lead_start..].to_owned();
                    (Anchor { href, lead, ..Anchor::default() }, self.text.len())
                });
            }
            "img" => {
                if let Some(((anchor, _), alt)) = self.anchor.as_mut().zip(attribute) {
                    anchor.alt = collapse(&alt);
                }
            }
            "pre" => self.preformatted = opens,
            _ if UNSEEN.contains(&name) => self.unseen = opens,
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        let shown = text.chars().filter(|it| !self.unseen && !INVISIBLE.contains(it));
        let is_space = |it: char| it.is_whitespace() && !self.preformatted;
        self.text.extend(shown.map(|it| if is_space(it) { ' ' } else { it }));
    }

    fn close_anchor(&mut self) {
        if let Some((anchor, start)) = self.anchor.take() {
            self.anchors.push(Anchor { label: collapse(&self.text[start..]), ..anchor });
            self.lead_start = self.text.len();
        }
    }
}

/// The cells of a line that have any text.
pub(super) fn cells(line: &str) -> Vec<String> {
    line.split('\t').map(collapse).filter(|cell| !cell.is_empty()).collect()
}

fn collapse(text: &str) -> String {
    let mut collapsed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        collapsed.extend([if collapsed.is_empty() { "" } else { " " }, word]);
    }
    collapsed
}
