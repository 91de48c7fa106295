//! Telling the link that a mail is about from those in its header and footer.

use std::cmp::Reverse;

use indexmap::IndexMap;
use url::{Position, Url};

use super::{MAX_EXTRACTS, Pattern, html::Anchor, last, last_sentence};
use crate::{email::ExtractedLink, placeholders::shorten};

const MAX_LABEL_CHARS: usize = 200;
/// How many characters before a link may say what it does.
const LEAD_CHARS: usize = 120;
/// The shortest run of letters and digits that counts as a token.
const TOKEN_LENGTH: usize = 10;

pub(super) static BARE_URL: Pattern = pattern!(r"(?i-u:https?)://[^\s<>\x22。，、（）「」【】]+");

// The rest are matched against text in lower case.
static ACTION: Pattern = pattern!(
    r"conf[ie]rm|v[eé]rif|a[ckt]?tiv(?:at|e[er]|ar|ier|a )|reset|magic|log[-_ ]?in|sign[-_ ]?in|",
    r"invit|accept|approve|validat|onboard|set[-_ ]?up|passwor[dt]|token|auth(?:[^o]|ori[sz]|$)|",
    r"(?-u:\b)join(?-u:\b)|bestätig|anmeld|réinitialis|mot de passe|se connecter|restablec|",
    r"contraseña|iniciar sesi|redefin|senha|reimposta|bevestig|wachtwoord|inloggen|bekräfta|",
    r"potwierd|hasł|doğrula|подтвер|парол|войти|активир|確認|認証|再設定|ログイン|验证|驗證|激活|",
    r"重置|登录|인증|비밀번호|로그인",
);
/// A button that only says to go on. It is an action if its link has a token.
static ONWARD: Pattern = pattern!(
    r"^(?:get started|let.s (?:go|get started)|continue(?: to|\W*$)|proceed|finish|complete )",
);
/// These carry a token too, and a test must never follow one by mistake.
static OPT_OUT: Pattern = pattern!(
    r"unsubscribe|opt[-_ ]?out|preferences|manage[-_ ](?:your )?(?:email|notification|subscription)|",
    r"a[bf]melden|abbestell|désabonn|désinscri|de baja|descadastr|disiscri|uitschrijv|отписа|",
    r"配信停止|退订|수신 ?거부",
);
/// The other answer to what the mail asks.
static REFUSAL: Pattern =
    pattern!(r"(?-u:\b)(?:not|didn.t|wasn.t|deny|decline|reject|cancel|revoke|report)(?-u:\b)");
/// Those words of refusal that also count in a path, or in the words before a bare link.
static UNDOING: Pattern = pattern!(r"(?-u:\b)(?:deny|decline|reject|cancel|revoke)(?-u:\b)");
static FOOTER: Pattern = pattern!(r"privacy|terms|legal|help|support");
static TRACKER: Pattern = pattern!(r"/track/|/open/|/pixel");
static SOCIAL_HOST: Pattern = pattern!(
    r"^(?:www\.)?(?:facebook|twitter|x|linkedin|instagram|youtube|tiktok|github|discord|medium)",
    r"\.com$",
);
static SECRET: Pattern = pattern!(r"[?&#][a-z_]*(?:token|code|key)=|[a-z0-9]{20}|[0-9a-f-]{36}");

/// What the mail says of a link.
#[derive(Clone, Copy)]
struct Wording<'a> {
    label: &'a str,
    lead: &'a str,
    is_image: bool,
}

/// The signs that the mail is about a link, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    action: bool,
    is_no_refusal: bool,
    is_personal: bool,
    echoes_subject: bool,
    /// By its own URL or label, and not only by the words before it.
    names_action: bool,
    is_past_home_page: bool,
    /// Behind a click tracker, little else tells a button from the logo.
    is_text: bool,
}

/// Anchors and then bare URLs, the likeliest first.
pub(super) fn find(subject: &str, anchors: &[Anchor], texts: [&str; 2]) -> Vec<ExtractedLink> {
    let anchors = anchors.iter().map(|Anchor { href, label, alt, lead }| {
        let is_image = label.is_empty();
        (href.clone(), Wording { label: if is_image { alt } else { label }, lead, is_image })
    });
    let mut wordings = IndexMap::new();
    for (written, wording) in anchors.chain(texts.into_iter().flat_map(bare_links)) {
        if let Some(url) =
            Url::parse(&written).ok().filter(|it| matches!(it.scheme(), "http" | "https"))
        {
            let known = wordings.entry(url).or_insert(wording);
            if (known.is_image || known.label.is_empty()) && !wording.label.is_empty() {
                *known = wording;
            }
        }
    }
    let subject = shorten(subject, MAX_LABEL_CHARS).to_lowercase();
    let topics = ACTION.find_iter(&subject).chain(UNDOING.find_iter(&subject));
    let topics: Vec<_> = topics.map(|word| word.as_str()).collect();
    let mut links: Vec<_> =
        wordings.into_iter().filter_map(|(url, wording)| judge(url, wording, &topics)).collect();
    links.sort_by_key(|(_, rank)| Reverse(*rank));
    links.into_iter().map(|(link, _)| link).take(MAX_EXTRACTS).collect()
}

fn bare_links(text: &str) -> impl Iterator<Item = (String, Wording<'_>)> {
    BARE_URL.find_iter(text).scan(0, move |previous_end, url| {
        let lead = &text[std::mem::replace(previous_end, url.end())..url.start()];
        let lead = last(lead.trim_end(), LEAD_CHARS);
        let paragraph = ["\n\n", "\n\r\n"].iter().filter_map(|gap| lead.rfind(gap)).max();
        // Templates often escape a link in the plain part as they do in the HTML.
        let url = without_punctuation(url.as_str()).replace("&amp;", "&");
        Some((url, Wording { label: "", lead: &lead[paragraph.unwrap_or(0)..], is_image: false }))
    })
}

/// The link unless it is noise. `topics` are the words of action in the subject.
fn judge(url: Url, wording: Wording, topics: &[&str]) -> Option<(ExtractedLink, Rank)> {
    let label = shorten(wording.label, MAX_LABEL_CHARS);
    let lead = last(wording.lead.trim_end(), LEAD_CHARS).to_lowercase();
    let (said, whole) = (label.to_lowercase(), format!("{url} {label}").to_lowercase());
    let rest = &url[Position::BeforePath..];
    let (names_action, is_past_home_page) = (ACTION.is_match(&whole), rest != "/");
    let action = names_action
        || (is_past_home_page && ACTION.is_match(&lead))
        || (ONWARD.is_match(&said) && has_secret(rest));
    let is_personal = action && has_secret(rest);

    let place = format!("{} {said}", &url[..Position::AfterPath]).to_lowercase();
    let is_footer = FOOTER.is_match(&place) || SOCIAL_HOST.is_match(url.host_str()?);
    let is_noise = (is_footer && !(is_personal && names_action))
        || (TRACKER.is_match(&place) && !action)
        || OPT_OUT.is_match(&whole);
    let introduction = lead.lines().last().filter(|_| label.is_empty()).map_or("", last_sentence);
    let undoes = [&url.path().to_lowercase(), introduction]
        .iter()
        .any(|text| UNDOING.find(text).is_some_and(|word| !topics.contains(&word.as_str())));
    let rank = Rank {
        action,
        is_no_refusal: !REFUSAL.is_match(&said) && !undoes,
        is_personal,
        echoes_subject: topics.iter().any(|word| whole.contains(word) || lead.contains(word)),
        names_action,
        is_past_home_page,
        is_text: !wording.is_image,
    };
    let label = (!label.is_empty()).then(|| label.into_owned());
    (!is_noise).then(|| (ExtractedLink { url: url.into(), label, action }, rank))
}

fn has_secret(path_and_query: &str) -> bool {
    let is_token = |run: &str| {
        run.len() >= TOKEN_LENGTH
            && run.contains(char::is_numeric)
            && run.contains(char::is_alphabetic)
    };
    SECRET.is_match(&path_and_query.to_lowercase())
        || path_and_query.split(|it: char| !it.is_alphanumeric()).any(is_token)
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
