//! Telling the link that a mail is about from those in its footer.

use std::cmp::Reverse;

use indexmap::IndexMap;
use url::{Position, Url};

use super::{MAX_EXTRACTS, Pattern, html::Anchor};
use crate::{email::ExtractedLink, placeholders::shorten};

const MAX_LABEL_CHARS: usize = 200;

pub(super) static BARE_URL: Pattern = pattern!(r"(?i-u:https?)://[^\s<>\x22。，、（）]+");

// The rest are matched against text in lower case.
static ACTION: Pattern = pattern!(
    r"confirm|verif|activat|reset|magic|log[-_ ]?in|sign[-_ ]?in|invit|accept|approve|validat|",
    r"onboard|set[-_ ]?up|password|token|auth",
);
/// These carry a token too, and a test must never follow one by mistake.
static OPT_OUT: Pattern = pattern!(
    r"unsubscribe|opt[-_ ]?out|preferences|",
    r"manage[-_ ](?:your )?(?:email|notification|subscription)",
);
static FOOTER: Pattern = pattern!(r"privacy|terms|legal|help|support|/track/|/open/|/pixel");
static SOCIAL_HOST: Pattern = pattern!(
    r"^(?:www\.)?(?:facebook|twitter|x|linkedin|instagram|youtube|tiktok|github|discord|medium)",
    r"\.com$",
);
static SECRET: Pattern = pattern!(r"[?&#][a-z_]*(?:token|code|key)=|[a-z0-9]{20}|[0-9a-f-]{36}");

/// Anchors and then bare URLs, with those that act on an account first.
pub(super) fn find(anchors: &[Anchor], texts: [&str; 2]) -> Vec<ExtractedLink> {
    let bare = texts.iter().flat_map(|text| BARE_URL.find_iter(text));
    // Templates often escape a link in the plain part as they do in the HTML.
    let bare = bare.map(|url| (without_punctuation(url.as_str()).replace("&amp;", "&"), ""));
    let anchors = anchors.iter().map(|anchor| (anchor.href.clone(), anchor.label.as_str()));
    let mut labels = IndexMap::new();
    for (written, label) in anchors.chain(bare) {
        if let Some(url) =
            Url::parse(&written).ok().filter(|it| matches!(it.scheme(), "http" | "https"))
        {
            let known = labels.entry(url).or_insert(label);
            *known = if known.is_empty() { label } else { *known };
        }
    }
    let mut links: Vec<_> =
        labels.into_iter().filter_map(|(url, label)| judge(url, label)).collect();
    links.sort_by_key(|(link, is_personal)| Reverse((link.action, *is_personal)));
    links.into_iter().map(|(link, _)| link).take(MAX_EXTRACTS).collect()
}

/// The link unless it is noise, and whether it is an action that carries a secret.
fn judge(url: Url, label: &str) -> Option<(ExtractedLink, bool)> {
    let label = shorten(label, MAX_LABEL_CHARS);
    let words = format!("{url} {label}").to_lowercase();
    let action = ACTION.is_match(&words);
    let is_personal = action && SECRET.is_match(&url[Position::BeforePath..].to_lowercase());
    let is_footer = FOOTER.is_match(&words) || SOCIAL_HOST.is_match(url.host_str()?);
    if OPT_OUT.is_match(&words) || (is_footer && !is_personal) {
        return None;
    }
    let label = (!label.is_empty()).then(|| label.into_owned());
    Some((ExtractedLink { url: url.into(), label, action }, is_personal))
}

/// Ends a URL at a bracket that it did not open, and before the punctuation of its sentence.
fn without_punctuation(url: &str) -> &str {
    let mut open = 0;
    let unopened = url.find(|character| {
        open +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        open < 0
    });
    url[..unopened.unwrap_or(url.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*'])
}
