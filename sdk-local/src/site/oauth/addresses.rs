//! Where a code may be sent, and from where a client's description may be fetched.

use url::{Host, Url};

use crate::app::App;

const MAX_URL: usize = 2048;
const EDITOR_SCHEMES: [&str; 8] =
    ["cursor", "vscode", "vscode-insiders", "vscodium", "windsurf", "claude", "zed", "kiro"];

/// This server's origins and the hosted service's. Anyone can read what a capture URL receives,
/// and make it answer as they like, so no client may live there.
pub(super) struct OwnOrigins(Vec<Url>);

impl OwnOrigins {
    pub(super) fn of(app: &App) -> Self {
        Self::new(&app.base_url, &app.webhook_url)
    }

    pub(super) fn new(base_url: &str, webhook_url: &str) -> Self {
        let origins = [base_url, webhook_url, webhooks_cc::DEFAULT_BASE_URL];
        Self(origins.iter().filter_map(|origin| origin.parse().ok()).collect())
    }

    fn has_host(&self, url: &Url) -> bool {
        self.0.iter().filter_map(Url::host_str).any(|own| is_under(url, own))
    }

    fn has_port(&self, url: &Url) -> bool {
        url.port().is_some() && self.0.iter().any(|own| own.port() == url.port())
    }

    /// The URI, if a code may be sent there.
    pub(super) fn redirect_uri(&self, text: &str) -> Option<Url> {
        let url = parse_plain(text)?;
        let is_allowed = match url.scheme() {
            "https" => !self.has_host(&url),
            "http" => is_loopback(&url) && !self.has_port(&url),
            scheme => scheme.contains('.') || EDITOR_SCHEMES.contains(&scheme),
        };
        is_allowed.then_some(url)
    }

    /// The URL, if this client id may be fetched.
    pub(super) fn document_url(&self, text: &str) -> Option<Url> {
        let url = parse_plain(text)?;
        // The parser resolves dot segments, so they are looked for in the text.
        let path = text.split('?').next()?.to_ascii_lowercase().replace("%2e", ".");
        let is_allowed = url.scheme() == "https"
            && url.path() != "/"
            && !path.split('/').any(|segment| matches!(segment, "." | ".."))
            && matches!(url.host()?, Host::Domain(_))
            && !is_under(&url, "localhost")
            && !self.has_host(&url);
        is_allowed.then_some(url)
    }
}

/// An absolute URL with no user, no fragment and nothing that the parser would silently repair.
fn parse_plain(text: &str) -> Option<Url> {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '#' | '\\');
    let url = Url::parse(text).ok().filter(|_| text.len() <= MAX_URL && !text.contains(is_odd))?;
    (url.username().is_empty() && url.password().is_none()).then_some(url)
}

fn is_under(url: &Url, domain: &str) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// Whether a request names a registered URI. A native app gets whichever loopback port is free.
pub(super) fn is_same_redirect(registered: &str, requested: &str) -> bool {
    let without_port = |text: &str| {
        let mut url = Url::parse(text).ok().filter(is_loopback)?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == requested
        || without_port(registered).is_some_and(|url| Some(url) == without_port(requested))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own() -> OwnOrigins {
        OwnOrigins::new("http://127.0.0.1:4000", "http://127.0.0.1:4001")
    }

    fn assert_sorts(test: impl Fn(&str) -> bool, allowed: &str, refused: &str) {
        allowed.split_whitespace().for_each(|text| assert!(test(text), "refuses {text}"));
        refused.split_whitespace().for_each(|text| assert!(!test(text), "allows {text}"));
    }

    #[test]
    fn codes_go_to_https_loopback_and_apps() {
        assert_sorts(
            |text| own().redirect_uri(text).is_some(),
            "https://client.example/cb?x=1 https://notwebhooks.cc/cb http://localhost/cb
             http://127.0.0.1:5000/cb http://[::1]:5000/ cursor://anysphere.cursor-mcp/cb
             vscode-insiders://x/y com.example.app:/cb",
            r"/cb http://client.example/cb http://localhost.example/cb https://client.example/cb#
             https://user@client.example/cb https://go.webhooks.cc/w/abc https://WEBHOOKS.cc./x
             http://localhost:4001/w/abc http://127.0.0.1:4000/ javascript:void(0) data:text/html,x
             file:///tmp/x myapp://cb https://client.example\cb",
        );
        assert!(own().redirect_uri("https://client.example/a\tb").is_none());
        assert!(own().redirect_uri(&format!("https://a.example/{}", "x".repeat(2048))).is_none());
    }

    #[test]
    fn only_a_loopback_port_may_differ() {
        assert_sorts(
            |text| is_same_redirect("http://localhost:1234/cb?a=1", text),
            "http://localhost:1234/cb?a=1 http://localhost:9/cb?a=1 http://localhost/cb?a=1",
            "http://127.0.0.1:1234/cb?a=1 http://localhost:1234/cb http://localhost:1234/cb/?a=1",
        );
        assert!(!is_same_redirect("https://a.example/cb", "https://a.example:8443/cb"));
        assert!(!is_same_redirect("https://a.example/cb", "https://A.example/cb"));
    }

    #[test]
    fn documents_come_from_named_public_hosts() {
        assert_sorts(
            |text| own().document_url(text).is_some(),
            "https://client.example/id.json https://client.example:8443/.well-known/id?v=/../",
            "http://client.example/id https://client.example https://client.example/
             https://u:p@client.example/id https://client.example/id#a
             https://client.example/a/../id
             https://client.example/./id https://client.example/a/%2E%2e/id https://192.0.2.1/id
             https://0xc0000201/id https://[2001:db8::1]/id https://localhost/id
             https://a.localhost./id https://webhooks.cc/id https://go.webhooks.cc/w/abc",
        );
    }
}
