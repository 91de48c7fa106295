//! The email addresses that people can have.

/// The domain of endpoints' own addresses, at which no person reads mail.
pub(crate) const MAIL_DOMAIN: &str = "mailhooks.cc";

/// Trims and lowercases one address of the HTML grammar, with a dotted domain.
pub(crate) fn normalize_email(text: &str) -> Option<String> {
    let email = text.trim().to_ascii_lowercase();
    let (local, domain) = email.split_once('@')?;
    let is_local = |c: char| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(c);
    let is_valid = email.len() <= 254
        && !local.is_empty()
        && local.chars().all(is_local)
        && domain.contains('.')
        && domain.split('.').all(is_label)
        && !format!(".{domain}").ends_with(&format!(".{MAIL_DOMAIN}"));
    is_valid.then_some(email)
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && label.trim_matches('-') == label
}
