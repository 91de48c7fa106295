//! The addresses at which endpoints take mail.

use crate::{DEFAULT_EMAIL_DOMAIN, Error, Result};

const MAX_LOCAL_PART: usize = 64;
const MAX_SLUG: usize = 50;

/// A recipient that names an endpoint.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CaptureAddress {
    /// The endpoint's slug, in lower case.
    pub slug: String,
    /// What follows the first `+`, in its own case.
    pub tag: Option<String>,
    /// The whole address, as a capture's `path` shows it.
    pub address: String,
}

/// `slug@domain`, or `slug+tag@domain`. The domain defaults to the hosted service's.
pub fn email_address(slug: &str, tag: Option<&str>, domain: Option<&str>) -> Result<String> {
    if !is_slug(slug) {
        return Err(Error::invalid_input("A slug is 1 to 50 letters, digits, _ or -"));
    }
    if tag.is_some_and(|tag| !is_valid_email_tag(tag, Some(slug))) {
        return Err(Error::invalid_input("Invalid email tag").with_code("invalid_tag").with_hint(
            r#"Use printable ASCII without space or "\<>@(),;:[], and keep slug+tag to 64 characters"#,
        ));
    }
    let domain = domain.unwrap_or(DEFAULT_EMAIL_DOMAIN);
    if domain.is_empty() || !domain.bytes().all(is_address_byte) {
        return Err(Error::invalid_input("The email domain must be a host name"));
    }
    let plus = if tag.is_some() { "+" } else { "" };
    Ok(format!("{}{plus}{}@{domain}", slug.to_ascii_lowercase(), tag.unwrap_or_default()))
}

/// Whether `tag` can follow `slug+` in an address. Without a slug, the shortest is assumed.
pub fn is_valid_email_tag(tag: &str, slug: Option<&str>) -> bool {
    let length = slug.map_or(1, str::len) + 1 + tag.len();
    !tag.is_empty() && length <= MAX_LOCAL_PART && tag.bytes().all(is_address_byte)
}

/// Reads an SMTP recipient, or gives `None` unless it could name an endpoint at exactly `domain`.
pub fn parse_capture_address(recipient: &str, domain: &str) -> Option<CaptureAddress> {
    let recipient = recipient.trim();
    let bare = recipient.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let (local, host) = bare.unwrap_or(recipient).rsplit_once('@')?;
    if !host.strip_suffix('.').unwrap_or(host).eq_ignore_ascii_case(domain) {
        return None;
    }
    let (slug, tag) = local.split_once('+').unwrap_or((local, ""));
    let tag = Some(tag).filter(|tag| !tag.is_empty());
    let address = email_address(slug, tag, Some(&domain.to_ascii_lowercase())).ok()?;
    Some(CaptureAddress { slug: slug.to_ascii_lowercase(), tag: tag.map(str::to_owned), address })
}

fn is_slug(slug: &str) -> bool {
    (1..=MAX_SLUG).contains(&slug.len())
        && slug.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn is_address_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !br#""\<>@(),;:[]"#.contains(&byte)
}
