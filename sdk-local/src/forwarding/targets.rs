//! The URLs to which the server delivers: those that the hosted service takes, and loopback.

use url::{Host, Url};

/// A URL of bad form passes here, and is refused with the other settings.
pub(super) fn is_allowed(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return true };
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain("localhost")) | None => true,
        Some(Host::Domain(name)) => name.ends_with(".localhost") || url.scheme() == "https",
    }
}

#[cfg(test)]
mod tests {
    use super::is_allowed;

    #[test]
    fn only_loopback_and_named_https_hosts_are_allowed() {
        let allowed = "http://localhost:3000/ http://app.localhost http://127.0.0.2:1 \
            http://[::1]/ https://example.com/hooks";
        let refused = "http://example.com http://localhost.example.com https://192.0.2.1 \
            http://3221225985/ https://[2001:db8::1]/ http://0.0.0.0";
        assert!(allowed.split(' ').all(is_allowed));
        assert!(!refused.split(' ').any(is_allowed));
    }
}
